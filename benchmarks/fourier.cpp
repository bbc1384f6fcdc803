// Fourier transforms. A row's size is the number of points in its whole batch.

#include <fftw3.h>
#include <fmt/ranges.h>

#include "fourier_peers.hpp"
#include "work.hpp"

namespace bench {
namespace {

using cuda::Grids;

tr::Shape shape_of(const Grids& grids) {
  tr::Shape shape = grids.count;
  for (const int extent : grids.extents) shape.push_back(extent);
  return shape;
}

std::vector<int> grid_axes(const Grids& grids) {
  std::vector<int> axes;
  for (int axis = 1; axis <= grids.extents.size(); ++axis) axes.push_back(axis);
  return axes;
}

tr::Array random_signal(tr::Shape shape, tr::DType dtype, uint64_t seed) {
  if (dtype.kind() != tr::Kind::complex) return (random_array(shape, dtype, seed) - 0.5).evaluate();
  shape.back() *= 2;
  return random_signal(shape, dtype == tr::complex64 ? tr::float32 : tr::float64, seed).view(dtype);
}

/// Ours and the peer's must both agree with a result that was made beforehand.
std::function<bool(const Arrays&)> agrees_with(const tr::Array& expected) {
  const double tolerance = expected.dtype() == tr::complex64 ? 3e-6 : 1e-14;
  return [=](const Arrays& out) {
    return tr::norm(out[0] - expected).item<double>() < tolerance * tr::norm(expected).item<double>();
  };
}

/// FFTW with as many threads as we have, and a plan that it measured for some seconds.
std::function<void()> fftw(const Grids& grids, const tr::Array& values, const tr::Array& bins) {
  require(fftwf_init_threads() != 0, "FFTW's start");
  fftwf_plan_with_nthreads(tr::Device::current().capabilities().compute_units);
  fftwf_set_timelimit(3);
  // Planning overwrites the arrays.
  const tr::Array saved = values.copy();
  const auto points = static_cast<int>(values.size() / grids.count);
  const std::shared_ptr<fftwf_plan_s> plan(
      fftwf_plan_many_dft(static_cast<int>(grids.extents.size()), grids.extents.data(), grids.count,
                          pointer_to<fftwf_complex>(values), nullptr, 1, points, pointer_to<fftwf_complex>(bins),
                          nullptr, 1, points, FFTW_FORWARD, FFTW_MEASURE),
      fftwf_destroy_plan);
  values.assign(saved);
  tr::synchronize();
  return [plan] { fftwf_execute(plan.get()); };
}

template <class Sample, class Bin>
Work forward_transform(const Grids& grids) {
  const tr::fft::OptionsN options{.axes = grid_axes(grids)};
  constexpr bool is_real = std::is_floating_point_v<Sample>;
  const tr::Array values = random_signal(shape_of(grids), tr::dtype_of<Sample>(), 1);
  const tr::Array bins = is_real ? tr::fft::rfftn(values, options) : tr::fft::fftn(values, options);
  Work work{.inputs = {values}, .outputs = {tr::zeros_like(bins)}, .is_right = agrees_with(bins)};
  work.ours = [=](const Arrays& in, Arrays& out) {
    is_real ? tr::fft::rfftn(in[0], out[0], options) : tr::fft::fftn(in[0], out[0], options);
  };
  if constexpr (std::is_same_v<Sample, std::complex<float>>) {
    const auto prepare = [=](const Arrays& in, const Arrays& out) { return fftw(grids, in[0], out[0]); };
    work.peers.push_back({.name = "FFTW", .field = Field::cpu, .prepare = prepare});
  }
  if constexpr (cuda::is_built) {
    const auto cufft = [=](const Arrays& in, const Arrays& out) {
      return cuda::fft(grids, pointer_to<Sample>(in[0]), pointer_to<Bin>(out[0]));
    };
    work.peers.push_back({.name = "cuFFT", .field = Field::cuda, .prepare = cufft});
  }
  return work;
}

Work filtering(const Grids& grids) {
  const std::vector<int> axes = grid_axes(grids);
  const tr::Array values = random_signal(shape_of(grids), tr::complex64, 1);
  const tr::Array response = random_signal(shape_of({1, grids.extents}), tr::complex64, 2);
  Work work{.inputs = {values, response},
            .outputs = {tr::zeros_like(values)},
            .is_right = agrees_with(tr::fft::filter(values, response, axes))};
  work.ours = [=](const Arrays& in, Arrays& out) { tr::fft::filter(in[0], in[1], out[0], axes); };
  if constexpr (cuda::is_built) {
    const auto cufft = [=](const Arrays& in, const Arrays& out) {
      using Bin = std::complex<float>;
      return cuda::filter(grids, pointer_to<Bin>(in[0]), pointer_to<Bin>(in[1]), pointer_to<Bin>(out[0]));
    };
    work.peers.push_back({.name = "cuFFT and a kernel", .field = Field::cuda, .prepare = cufft});
  }
  return work;
}

void measure_fourier(Run& run) {
  const auto measure = [&](const char* name, int64_t size, Work (*make)(const Grids&),
                           const std::vector<std::vector<int>>& shapes) {
    for (const std::vector<int>& extents : shapes) {
      const int64_t points = tr::element_count(shape_of({1, extents}));
      if (points > size) continue;
      run.measure(fmt::format("{}, {}", name, fmt::join(extents, " x ")), {size / points * points}, [&](int64_t) {
        return make({static_cast<int>(size / points), extents});
      });
    }
  };
  using Single = std::complex<float>;
  using Double = std::complex<double>;
  const int64_t size = large_size() / 2;
  const std::vector<int> cube = {256, 256, 256};
  measure("fft c64", size, forward_transform<Single, Single>,
          {{256},
           {1024},
           {4096},
           {16384},
           {1000},
           {1009},
           {1 << 20},
           {4096, 4096},
           cube,
           {512, 512, 512},
           {100, 100, 100}});
  for (const int64_t small : {1 << 20, 1 << 16}) measure("fft c64", small, forward_transform<Single, Single>, {{1024}});
  measure("fft filter c64", size, filtering, {{1024}, cube});
  measure("fft real f32", size, forward_transform<float, Single>, {{1024}, cube});
  if (tr::Device::current().capabilities().has_float64)
    measure("fft c128", size / 2, forward_transform<Double, Double>, {{1024}, {4096}, cube});
}

const Suite fourier_suite("fourier", measure_fourier);

}  // namespace
}  // namespace bench

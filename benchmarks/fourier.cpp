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
    return tr::linalg::vector_norm(out[0] - expected).item<double>() <
           tolerance * tr::linalg::vector_norm(expected).item<double>();
  };
}

/// FFTW's functions for one precision.
template <class Real>
constexpr auto fftw_functions() {
  if constexpr (std::is_same_v<Real, float>) {
    return std::make_tuple(fftwf_init_threads, fftwf_plan_with_nthreads, fftwf_plan_many_dft, fftwf_plan_many_dft_r2c,
                           fftwf_execute, fftwf_destroy_plan);
  } else {
    return std::make_tuple(fftw_init_threads, fftw_plan_with_nthreads, fftw_plan_many_dft, fftw_plan_many_dft_r2c,
                           fftw_execute, fftw_destroy_plan);
  }
}

/// FFTW with as many threads as we have, and a measured plan.
template <class Sample, class Real>
std::function<void()> fftw(const Grids& grids, const tr::Array& values, const tr::Array& bins) {
  const auto [start, use_threads, plan_complex, plan_real, execute, destroy] = fftw_functions<Real>();
  require(start() != 0, "FFTW's start");
  use_threads(tr::Device::current().capabilities().compute_units);
  // Planning overwrites the arrays.
  const tr::Array saved = values.copy();
  const auto plan_with = [&](auto make, auto* samples, auto... flags) {
    return make(static_cast<int>(grids.extents.size()), grids.extents.data(), grids.count, samples, nullptr, 1,
                static_cast<int>(values.size() / grids.count), pointer_to<Real[2]>(bins), nullptr, 1,
                static_cast<int>(bins.size() / grids.count), flags...);
  };
  auto* made = std::is_same_v<Sample, Real>
                   ? plan_with(plan_real, pointer_to<Real>(values), FFTW_MEASURE)
                   : plan_with(plan_complex, pointer_to<Real[2]>(values), FFTW_FORWARD, FFTW_MEASURE);
  const std::shared_ptr<std::remove_pointer_t<decltype(made)>> plan(made, destroy);
  values.assign(saved);
  tr::synchronize();
  return [plan, run = execute] { run(plan.get()); };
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
  const auto prepare = [=](const Arrays& in, const Arrays& out) {
    return fftw<Sample, typename Bin::value_type>(grids, in[0], out[0]);
  };
  work.peers.push_back({.name = "FFTW", .field = Field::cpu, .prepare = prepare});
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

/// The time to the first result for shapes that no other row has, and so that no cache has seen.
void measure_new_shapes(Report& report) {
  for (const tr::Shape& shape : {tr::Shape{3003}, tr::Shape{4999}, tr::Shape{168, 134, 40}, tr::Shape{1000003}}) {
    const std::string name = fmt::format("fft, new shape {}", fmt::join(shape, " x "));
    if (!report.wants(name)) continue;
    const tr::Array values = random_signal(shape, tr::complex64, 1), bins = tr::empty_like(values);
    const double ms = milliseconds_of([&] { tr::fft::fftn(values, bins), tr::synchronize(); });
    require(agrees_with(values)({tr::fft::ifftn(bins)}), name);
    report.add({name, values.size(), ms});
  }
}

void measure_fourier(Run& run) {
  measure_new_shapes(run.report);
  const auto measure = [&](const char* name, int64_t size, Work (*make)(const Grids&),
                           const std::vector<std::vector<int>>& shapes) {
    for (const std::vector<int>& extents : shapes) {
      const int64_t points = tr::element_count(shape_of({1, extents}));
      const int64_t count = std::max<int64_t>(size / points, 1);
      if (points > 2 * size) continue;
      run.measure(fmt::format("{}, {}", name, fmt::join(extents, " x ")), {count * points}, [&](int64_t) {
        return make({static_cast<int>(count), extents});
      });
    }
  };
  using Single = std::complex<float>;
  using Double = std::complex<double>;
  const int64_t size = large_size() / 2;
  const std::vector<int> cube = is_on("cpu") ? std::vector{128, 128, 128} : std::vector{256, 256, 256};
  measure("fft c64", size, forward_transform<Single, Single>,
          {{16},
           {64},
           {100},
           {256},
           {1024},
           {4096},
           {16384},
           {1000},
           {1009},
           {1 << 20},
           {4096, 4096},
           {256, 256, 256},
           {512, 512, 512},
           {100, 100, 100}});
  for (const int64_t small : {1 << 20, 1 << 16}) measure("fft c64", small, forward_transform<Single, Single>, {{1024}});
  measure("fft filter c64", size, filtering, {{1024}, cube});
  measure("fft real f32", size, forward_transform<float, Single>, {{100}, {1000}, {1024}, {8192}, {32768}, cube});
  if (!tr::Device::current().capabilities().has_float64) return;
  measure("fft c128", size / 2, forward_transform<Double, Double>, {{100}, {1024}, {4096}, cube});
  measure("fft real f64", size / 2, forward_transform<double, Double>, {{1024}, cube});
}

const Suite fourier_suite("fourier", measure_fourier);

}  // namespace
}  // namespace bench

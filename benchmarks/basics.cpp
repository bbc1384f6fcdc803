// Elementwise work, sums and scans, from arrays that fit the cache to arrays that are far larger.

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_scan.h>

#include <cmath>

#include "basics_peers.hpp"
#include "work.hpp"

namespace bench {
namespace {

constexpr float factor = 1.5F;

std::vector<Peer> python_peers(const std::string& work) {
  return {{"NumPy", Field::cpu, "basics.numpy_" + work}, {"PyOpenCL", Field::opencl_cpu, "basics.pyopencl_" + work}};
}

Work axpy(int64_t size, bool as_snippet) {
  const tr::Array x = random_array(size, tr::float32, 1), y = random_array(size, tr::float32, 2);
  const tr::Elementwise snippet("float a, const float *x, const float *y, float *z", "z[i] = a * x[i] + y[i]");
  Work work{.inputs = {x, y}, .outputs = {tr::zeros(size, tr::float32)}, .peers = python_peers("axpy")};
  work.ours = [=](const Arrays& in, Arrays& out) {
    if (as_snippet) return snippet(factor, in[0], in[1], out[0]);
    out[0].assign(factor * in[0] + in[1]);
  };
  work.is_right = [=](const Arrays& out) { return is_near(out[0], factor * x + y, 1e-6); };
  if constexpr (cuda::is_built) {
    const auto cub = [=](const Arrays& in, const Arrays& out) {
      return cuda::axpy(factor, pointer_to<float>(in[0]), pointer_to<float>(in[1]), pointer_to<float>(out[0]), size);
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

Work total(int64_t size) {
  const tr::Array x = random_array(size, tr::float32, 3);
  Work work{.inputs = {x}, .outputs = {tr::zeros({}, tr::float32)}, .peers = python_peers("sum")};
  work.ours = [](const Arrays& in, Arrays& out) { out[0] = tr::sum(in[0]); };
  work.is_right = [=](const Arrays& out) { return std::abs(out[0].item<double>() / exact_sum(x) - 1) < 1e-5; };
  if constexpr (cuda::is_built) {
    const auto cub = [=](const Arrays& in, const Arrays& out) {
      return cuda::sum(pointer_to<float>(in[0]), pointer_to<float>(out[0]), size);
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

template <class T>
void scan_with_tbb(const T* x, T* out, int64_t size) {
  const auto body = [=](const tbb::blocked_range<int64_t>& range, T running, bool is_final) {
    if (is_final) {
      for (int64_t i = range.begin(), end = range.end(); i < end; ++i) out[i] = running += x[i];
    } else {
      for (int64_t i = range.begin(), end = range.end(); i < end; ++i) running += x[i];
    }
    return running;
  };
  tbb::parallel_scan(tbb::blocked_range<int64_t>(0, size, 16384), T(), body, std::plus<T>());
}

template <class T>
Work scan(int64_t size) {
  const tr::Array x = random_array(size, tr::dtype_of<T>(), 4);
  Work work{.inputs = {x}, .outputs = {tr::zeros(size, x.dtype())}, .peers = python_peers("scan")};
  work.ours = [](const Arrays& in, Arrays& out) { tr::scan(in[0], tr::Operator::plus(), out[0]); };
  work.is_right = [=](const Arrays& out) {
    return holds_for_all(
        size, [&](tr::Value i) { return out[0][i] == x[i] + tr::where(i == 0, 0, out[0][tr::maximum(i - 1, 0)]); });
  };
  const auto tbb = [=](const Arrays& in, const Arrays& out) {
    return [=, from = pointer_to<T>(in[0]), to = pointer_to<T>(out[0])] { scan_with_tbb(from, to, size); };
  };
  work.peers.push_back({.name = "oneTBB", .field = Field::cpu, .prepare = tbb});
  if constexpr (cuda::is_built) {
    const auto cub = [=](const Arrays& in, const Arrays& out) {
      return cuda::scan(pointer_to<T>(in[0]), pointer_to<T>(out[0]), size);
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

void measure_basics(Run& run) {
  const tbb::global_control same_threads(tbb::global_control::max_allowed_parallelism,
                                         tr::Device::current().capabilities().compute_units);
  run.measure("a*x+y f32", usual_sizes(), [](int64_t size) { return axpy(size, false); });
  run.measure("a*x+y f32, snippet", usual_sizes(), [](int64_t size) { return axpy(size, true); });
  run.measure("sum f32", usual_sizes(), total);
  run.measure("scan u32", usual_sizes(), scan<uint32_t>);
  run.measure("scan u64", usual_sizes(), scan<uint64_t>);
}

const Suite basics_suite("basics", measure_basics);

}  // namespace
}  // namespace bench

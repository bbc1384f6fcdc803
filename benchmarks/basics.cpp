#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_scan.h>

#include <cmath>

#include "cuda_peers.hpp"
#include "suites.hpp"

namespace bench {
namespace {

constexpr float factor = 1.5F;

/// Seeded numbers: reals in [0, 1), or integers of any bits. They are made on the device, by SplitMix64's mixer.
tr::Array random_array(int64_t size, tr::DType dtype, uint64_t seed) {
  return tr::evaluate(tr::Source(size, [&](tr::Value i) {
    tr::Value bits = (tr::cast(i, tr::uint64) + (seed << 40)) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return dtype.is_integer() ? tr::cast(bits ^ bits >> 31, dtype) : tr::cast(bits >> 40, dtype) * 0x1p-24;
  }));
}

/// One piece of work, which can be set up on any device.
struct Work {
  std::string name;
  /// Its name in peers.py.
  std::string kind;
  std::vector<tr::Array> inputs;
  tr::Shape output_shape;
  /// Writes `output`, or rebinds it.
  std::function<void(const std::vector<tr::Array>& inputs, tr::Array& output)> ours;
  /// Checks an output against a plain loop on the host.
  std::function<bool(const tr::Array& output)> is_right;
  /// Peers in C++, which write the output's memory.
  std::function<std::function<void()>(const std::vector<tr::Array>&inputs, const tr::Array&output)> cub, tbb;
};

/// A contender with its own copies of the data.
struct Entry {
  Entry(const Work& work, tr::Device device) : output(tr::zeros(work.output_shape, work.inputs[0].dtype(), device)) {
    for (const tr::Array& input : work.inputs) inputs.push_back(input.to(device).copy());
  }

  std::vector<tr::Array> inputs;
  tr::Array output;
};

bool has_cuda() {
  const std::vector<tr::Device> devices = tr::Device::all();
  return devices[0].id().starts_with("cuda");
}

void measure(Report& report, const PythonPeers& python, const Work& work) {
  const tr::Device device = tr::Device::current();
  const bool is_gpu = device.capabilities().prefers_tiles;
  const bool faces_our_cuda = is_on("opencl") && is_gpu && has_cuda();
  Entry own(work, device), other(work, faces_our_cuda ? tr::Device("cuda") : device);

  std::vector<Contender> contenders = {{"Treadle", [&] { work.ours(own.inputs, own.output); }, tr::synchronize}};
  if (faces_our_cuda) {
    contenders.push_back({"Treadle on CUDA", [&] { work.ours(other.inputs, other.output); },
                          [&] { tr::Queue::current(other.output.device()).synchronize(); }});
  } else if (is_on("cpu") && work.tbb) {
    contenders.push_back({"oneTBB", work.tbb(other.inputs, other.output)});
  }
  if constexpr (cuda::is_built) {
    if (device.id() == "cuda:0") contenders.push_back({"CUB", work.cub(other.inputs, other.output), cuda::finish});
  }
  const std::vector<double> times = time_in_turns(contenders);
  require(work.is_right(own.output), "Treadle's " + work.name);

  const int64_t size = work.inputs[0].size();
  const std::string peer = is_on("cpu") ? "NumPy" : "PyOpenCL";
  const double peer_ms = is_gpu ? 0 : python.time(peer, work.kind, work.inputs);
  if (peer_ms > 0 || contenders.size() == 1) report.add(work.name, size, times[0], peer, peer_ms);
  if (contenders.size() > 1) {
    require(work.is_right(other.output), contenders[1].name + "'s " + work.name);
    report.add(work.name, size, times[0], contenders[1].name, times[1]);
  }
}

Work axpy(int64_t size, bool as_snippet) {
  const tr::Array x = random_array(size, tr::float32, 1), y = random_array(size, tr::float32, 2);
  const tr::Elementwise snippet("float a, const float *x, const float *y, float *z", "z[i] = a * x[i] + y[i]");
  Work work{"", "axpy", {x, y}, size};
  work.ours = [=](const std::vector<tr::Array>& in, tr::Array& z) {
    if (as_snippet) return snippet(factor, in[0], in[1], z);
    z.assign(factor * in[0] + in[1]);
  };
  work.is_right = [=](const tr::Array& output) {
    const std::vector<float> xs = x.to_vector<float>(), ys = y.to_vector<float>(), zs = output.to_vector<float>();
    int64_t right = 0;
    for (int64_t i = 0; i < size; ++i) right += std::abs(factor * xs[i] + ys[i] - zs[i]) < 1e-6F;
    return right == size;
  };
  if constexpr (cuda::is_built) {
    work.cub = [=](const std::vector<tr::Array>& in, const tr::Array& z) {
      return cuda::axpy(factor, pointer_to<float>(in[0]), pointer_to<float>(in[1]), pointer_to<float>(z), size);
    };
  }
  return work;
}

Work sum(int64_t size) {
  const tr::Array x = random_array(size, tr::float32, 3);
  Work work{"", "sum", {x}, {}};
  work.ours = [](const std::vector<tr::Array>& in, tr::Array& total) { total = tr::sum(in[0]); };
  work.is_right = [=](const tr::Array& output) {
    double total = 0;
    for (const float value : x.to_vector<float>()) total += value;
    return std::abs(output.item<double>() / total - 1) < 1e-5;
  };
  if constexpr (cuda::is_built) {
    work.cub = [=](const std::vector<tr::Array>& in, const tr::Array& total) {
      return cuda::sum(pointer_to<float>(in[0]), pointer_to<float>(total), size);
    };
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
  Work work{"", "scan", {x}, size};
  work.ours = [](const std::vector<tr::Array>& in, tr::Array& out) { tr::scan(in[0], tr::Operator::plus(), out); };
  work.is_right = [=](const tr::Array& output) {
    std::vector<T> sums = x.to_vector<T>();
    for (int64_t i = 1; i < size; ++i) sums[i] += sums[i - 1];
    return output.to_vector<T>() == sums;
  };
  work.tbb = [=](const std::vector<tr::Array>& in, const tr::Array& out) {
    return [=, from = pointer_to<T>(in[0]), to = pointer_to<T>(out)] { scan_with_tbb(from, to, size); };
  };
  if constexpr (cuda::is_built) {
    work.cub = [=](const std::vector<tr::Array>& in, const tr::Array& out) {
      return cuda::scan(pointer_to<T>(in[0]), pointer_to<T>(out), size);
    };
  }
  return work;
}

}  // namespace

void measure_throughput(Report& report, const PythonPeers& python) {
  const tr::Capabilities& device = tr::Device::current().capabilities();
  const tbb::global_control same_threads(tbb::global_control::max_allowed_parallelism, device.compute_units);
  int64_t largest = device.prefers_tiles ? 1 << 28 : 1 << 24;
  // The largest row holds the data five times over, as 8-byte items.
  while (largest * 64 > device.memory_bytes || largest * 8 > device.max_buffer_bytes) largest /= 2;
  if (is_on("sim")) largest = 1 << 20;

  const std::pair<std::string, std::function<Work(int64_t)>> rows[] = {
      {"a*x+y f32", [](int64_t size) { return axpy(size, false); }},
      {"a*x+y f32, snippet", [](int64_t size) { return axpy(size, true); }},
      {"sum f32", sum},
      {"scan u32", scan<uint32_t>},
      {"scan u64", scan<uint64_t>},
  };
  for (const auto& [name, make] : rows) {
    if (!report.wants(name)) continue;
    for (const int64_t size : {largest, largest / 5 * 3 + 7, int64_t{1} << 20, int64_t{1} << 16}) {
      Work work = make(size);
      work.name = name;
      measure(report, python, work);
    }
  }
}

}  // namespace bench

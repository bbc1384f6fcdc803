// What a warm small call and a first call cost.

#include <fmt/core.h>

#include <random>

#include "basics_peers.hpp"
#include "work.hpp"

namespace bench {
namespace {

/// The host's time for one call, in batches so short that the queue never fills and makes it wait.
std::vector<double> time_enqueueing(const std::vector<Contender>& contenders) {
  constexpr int rounds = 201, calls = 100;
  std::vector<std::vector<double>> samples(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t k = 0; k < contenders.size(); ++k) {
      samples[k].push_back(milliseconds_of([&] {
                             for (int call = 0; call < calls; ++call) contenders[k].run();
                           }) /
                           calls);
      contenders[k].finish();
    }
  }
  std::vector<double> medians(contenders.size());
  std::transform(samples.begin(), samples.end(), medians.begin(), median);
  return medians;
}

void measure_small_calls(Report& report) {
  constexpr int64_t size = 256;
  const tr::Array x = tr::full(size, 1, tr::float32), y = tr::zeros(size, tr::float32);
  const tr::Array peer_x = x.copy(), peer_y = y.copy();
  const tr::Elementwise snippet("float a, const float *x, float *y", "y[i] += a * x[i]");
  const tr::Kernel kernel = [](tr::Value a, tr::View x, tr::View y) { y[tr::index()] += a * x[tr::index()]; };
  std::vector<Contender> contenders = {
      {"small call, snippet", [&] { snippet(0.5F, x, y); }, tr::synchronize},
      {"small call, Kernel", [&] { kernel.over(size)(0.5F, x, y); }, tr::synchronize},
      {"small call, expression", [&] { y.assign(0.5F * x + y); }, tr::synchronize},
      {"small call, sum", [&] { tr::sum(x); }, tr::synchronize},
      {"small call, scan", [&] { tr::scan(x, tr::Operator::plus(), y); }, tr::synchronize},
      {"small call, new lambda", [&] { tr::for_each(size, [&](tr::Value i) { y[i] += 0.5F * x[i]; }); },
       tr::synchronize},
  };
  const size_t ours = contenders.size();
  if constexpr (cuda::is_built) {
    if (tr::Device::current().id() == "cuda:0") {
      contenders.push_back({"cuLaunchKernel",
                            cuda::bare_launch(pointer_to<float>(peer_x), pointer_to<float>(peer_y), size),
                            cuda::finish});
    }
  }
  const std::vector<double> times = time_enqueueing(contenders);
  for (size_t k = 0; k < ours; ++k) {
    report.add({contenders[k].name, size, times[k], contenders.back().name, times.size() > ours ? times.back() : 0});
  }
}

/// Each sample defines code that no cache has seen, calls it and waits for the result.
void measure_first_calls(Report& report, const PythonPeers& python) {
  constexpr int64_t size = 1 << 20;
  const tr::Array x = tr::full(size, 1, tr::uint32), y = tr::empty(size, tr::uint32);
  const tr::Declaration parameters = "const uint *x, uint *y";
  const std::pair<std::string, std::function<tr::Array(const std::string&)>> kinds[] = {
      {"elementwise",
       [&](const std::string& value) {
         tr::Elementwise(parameters, "y[i] = " + value)(x, y);
         return y.select(0);
       }},
      {"reduction",
       [&](const std::string& value) {
         return tr::Reduction({.dtype = tr::uint32, .parameters = parameters, .map = value, .combine = "a | b"})(x, y);
       }},
      {"scan",
       [&](const std::string& value) {
         tr::Scan({.dtype = tr::uint32, .parameters = parameters, .input = value, .output = "y[i] = item"})(x, y);
         return y.select(0);
       }},
  };
  std::random_device entropy;
  for (const auto& kind : kinds) {
    std::vector<double> samples(5);
    for (double& sample : samples) {
      const uint32_t factor = entropy();
      uint32_t result = 0;
      sample = milliseconds_of([&] { result = kind.second(fmt::format("x[i] * {}u", factor)).item<uint32_t>(); });
      require(result == factor, "the first " + kind.first);
    }
    const bool has_peer = is_on("cuda") && kind.first != "scan";
    report.add({"first call, " + kind.first, size, median(samples), "CuPy",
                has_peer ? python.time("latency.cupy_" + kind.first, {}) : 0});
  }
}

void measure_latency(Run& run) {
  if (run.report.wants("small call")) measure_small_calls(run.report);
  if (run.report.wants("first call")) measure_first_calls(run.report, run.python);
}

const Suite latency_suite("latency", measure_latency);

}  // namespace
}  // namespace bench

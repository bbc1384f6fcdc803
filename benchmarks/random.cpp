// Filling arrays with random numbers.

#include <cmath>

#include "random_peers.hpp"
#include "work.hpp"

namespace bench {
namespace {

/// A distribution, and what its values must show.
struct Law {
  std::string name;
  tr::random::Distribution distribution;
  double mean, variance;
};

/// Compares the moments of an array's last elements with those of a law.
template <class T>
bool has_moments(const tr::Array& array, const Law& law) {
  const std::vector<T> values = array.slice({.start = -65536}).template to_vector<T>();
  double mean = 0, variance = 0;
  for (const T value : values) {
    const double score = (value - law.mean) / std::sqrt(law.variance);
    mean += score / values.size();
    variance += score * score / values.size();
  }
  return std::abs(mean) < 0.03 && std::abs(variance - 1) < 0.06;
}

template <class T>
void measure_law(Run& run, const Law& law, const std::string& suffix, const std::vector<int64_t>& sizes,
                 tr::random::Engine engine = {}) {
  run.measure("random " + law.name + " " + suffix, sizes, [=](int64_t size) {
    const int64_t count = size + size % 2;
    const tr::Array out = tr::empty(count, tr::dtype_of<T>());
    // NumPy is shown the output, for its size and type.
    Work work{.inputs = {out}, .outputs = {out}, .peers = {{"NumPy (PCG64)", Field::cpu, "draws.numpy_" + law.name}}};
    work.ours = [law, generator = tr::random::Generator(tr::random::State{engine})](
                    const Arrays&, Arrays& outputs) mutable { generator.fill(law.distribution, outputs[0]); };
    work.is_right = [=](const Arrays& outputs) { return has_moments<T>(outputs[0], law); };
    if constexpr (cuda::is_built && std::is_floating_point_v<T>) {
      const auto curand = [=](const Arrays&, const Arrays& outputs) {
        T* values = pointer_to<T>(outputs[0]);
        return law.name == "uniform" ? cuda::uniform(values, count) : cuda::normal(values, count);
      };
      if (law.name == "uniform" || law.name == "normal")
        work.peers.push_back({.name = "cuRAND", .field = Field::cuda, .prepare = curand});
    }
    return work;
  });
}

void measure_random(Run& run) {
  const Law uniform = {"uniform", tr::random::Uniform{}, 0.5, 1.0 / 12},
            normal = {"normal", tr::random::Normal{}, 0, 1};
  for (const Law& law : {uniform, normal}) {
    measure_law<float>(run, law, "f32", usual_sizes());
    if (tr::Device::current().capabilities().has_float64) measure_law<double>(run, law, "f64", usual_sizes());
  }
  const std::vector<int64_t> large = {large_size()};
  measure_law<int32_t>(run, {"integers", tr::random::Integers{0, 1000}, 499.5, 83333.25}, "i32", large);
  measure_law<int64_t>(run, {"integers", tr::random::Integers{0, 1000}, 499.5, 83333.25}, "i64", large);
  measure_law<float>(run, {"vonmises", tr::random::VonMises{0, 4}, 0, 0.2982}, "f32", large);
  measure_law<float>(run, {"gamma", tr::random::Gamma{3}, 3, 3}, "f32", large);
  measure_law<float>(run, uniform, "f32, Threefry", large, tr::random::Engine::threefry4x32);
  measure_law<float>(run, uniform, "f32, RANLUX", large, tr::random::Engine::ranlux4);
}

const Suite random_suite("random", measure_random);

}  // namespace
}  // namespace bench

// Expressions that an eager library computes in several passes. Each result is a new array, as the peers' is.

#include <cmath>

#include "work.hpp"

namespace bench {
namespace {

using Floats = std::vector<float>;

Work fused(int64_t size, const std::string& name, const std::function<tr::Array(tr::Array, tr::Array)>& compute,
           const std::function<bool(const Floats& a, const Floats& b, const Floats& result)>& is_right) {
  const tr::Array a = random_array(size, tr::float32, 1), b = random_array(size, tr::float32, 2);
  return {.inputs = {a, b},
          .outputs = {tr::empty(0, tr::float32)},
          .ours = [=](const Arrays& in, Arrays& out) { out[0] = compute(in[0], in[1]).evaluate(); },
          .is_right =
              [=](const Arrays& out) {
                return is_right(a.to_vector<float>(), b.to_vector<float>(), out[0].to_vector<float>());
              },
          .peers = {{"NumPy", Field::cpu, "fusion.numpy_" + name}, {"PyTorch", Field::cuda, "fusion.torch_" + name}}};
}

Work combination(int64_t size) {
  const auto is_right = [=](const Floats& a, const Floats& b, const Floats& result) {
    int64_t right = 0;
    for (int64_t i = 0; i < size; ++i) right += std::abs(5 * a[i] + 6 * b[i] - result[i]) < 2e-6F;
    return right == size;
  };
  return fused(
      size, "combination", [](const tr::Array& a, const tr::Array& b) { return 5 * a + 6 * b; }, is_right);
}

Work distance(int64_t size) {
  const auto is_right = [=](const Floats& a, const Floats& b, const Floats& result) {
    double total = 0;
    for (int64_t i = 0; i < size; ++i) total += (a[i] - b[i]) * (a[i] - b[i]);
    return std::abs(result[0] / total - 1) < 1e-5;
  };
  return fused(
      size, "distance", [](const tr::Array& a, const tr::Array& b) { return tr::sum(tr::pow(a - b, 2)); }, is_right);
}

Work running_dot(int64_t size) {
  const auto is_right = [=](const Floats& a, const Floats& b, const Floats& result) {
    double total = 0;
    int64_t right = 0;
    for (int64_t i = 0; i < size; ++i) {
      total += a[i] * b[i];
      right += std::abs(result[i] - total) <= 1e-4 * total;
    }
    return right == size;
  };
  return fused(
      size, "running_dot", [](const tr::Array& a, const tr::Array& b) { return tr::cumsum(a * b); }, is_right);
}

void measure_fusion(Run& run) {
  run.measure("fused 5*a+6*b", {large_size()}, combination);
  run.measure("fused sum((a-b)**2)", {large_size()}, distance);
  run.measure("fused cumsum(a*b)", {large_size()}, running_dot);
}

const Suite fusion_suite("fusion", measure_fusion);

}  // namespace
}  // namespace bench

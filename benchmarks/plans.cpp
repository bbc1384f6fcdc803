// Replaying a plan of small kernels, beside calling them.

#include "work.hpp"

namespace bench {
namespace {

/// Twenty kernels, each of which takes the scalar and needs the one before it.
void take_steps(const tr::Array& x, const tr::Array& v, const tr::Scalar& one) {
  for (int round = 0; round < 10; ++round) {
    x.assign(x + one * v);
    v.assign(one * x - v);
  }
}

/// What `take_steps` leaves in `x`, if both start as ones and it runs once.
bool has_taken_steps(const tr::Array& x) {
  uint32_t position = 1, velocity = 1;
  for (int round = 0; round < 10; ++round) position += velocity, velocity = position - velocity;
  return are_equal(x, tr::full(x.shape(), position, tr::uint32));
}

/// With `varies`, each replay has another scalar than the last, so all of a graph's kernels need an update.
Work replay_work(int64_t size, bool varies) {
  const tr::Array x = tr::full(size, 1, tr::uint32), v = x.copy();
  const tr::Plan plan(take_steps, x, v, uint32_t{1});
  const auto next = [varies, count = std::make_shared<uint32_t>(1)] { return *count += varies ? 1 : 0; };
  Work work{.inputs = {}, .outputs = {x, v}};
  work.ours = [=](const Arrays&, Arrays& outputs) { plan(outputs[0], outputs[1], next()); };
  work.is_right = [=](const Arrays& outputs) {
    for (const tr::Array& output : outputs) output.assign(1);
    plan(outputs[0], outputs[1], 1);
    return has_taken_steps(outputs[0]);
  };
  const auto direct = [=](const Arrays&, const Arrays& outputs) -> std::function<void()> {
    return [=] { take_steps(outputs[0], outputs[1], next()); };
  };
  for (const Field field : {Field::cuda, Field::cpu, Field::opencl_cpu})
    work.peers.push_back({.name = "direct calls", .field = field, .prepare = direct});
  return work;
}

void measure_plans(Run& run) {
  run.measure("plan of 20 kernels", {256, 4096}, [](int64_t size) { return replay_work(size, false); });
  run.measure("plan of 20 kernels, new scalars", {256, 4096}, [](int64_t size) { return replay_work(size, true); });
}

const Suite plans_suite("plans", measure_plans);

}  // namespace
}  // namespace bench

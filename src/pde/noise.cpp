#include "pde/noise.hpp"

#include <cmath>
#include <numbers>

#include "random/sampling.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail::waves {

Increments::Increments(Call& call, const Model& model, int level)
    : real_(model.mesh.real),
      is_complex_(model.noise.is_complex),
      is_on_base_level_(level == 0),
      parts_(model.noise.sources.value_or(0) * (is_complex_ ? 2 : 1)),
      seed_(call.scalar(Scalar::of(model.noise.seed.value_or(0)))),
      position_(call.integer(model.noise.position)),
      first_trajectory_(call.integer(model.noise.first_trajectory)),
      level_(call.integer(level, int32)) {
  const double variance = model.step / model.mesh.cell_volume() / (is_complex_ ? 2 : 1);
  deviation_ = call.scalar(Scalar(std::sqrt(variance)).astype(real_));
  call.mix(parts_ << 2 | is_complex_ << 1 | is_on_base_level_);
}

std::vector<Value> Increments::normals(const Value& trajectory, const Value& cell, const Value& position,
                                       const Value& node) const {
  const auto word = [](const Operand& value) { return cast(value, uint32); };
  const int pairs = (parts_ + 1) / 2;
  // No Generator sets the top bit, so the same seed can serve for an initial state.
  const Value last = word(node) << 8 | word(position >> 32) | 0x80000000U;
  const Value standard[] = {cast(0, real_), cast(0, real_), cast(1, real_)};
  std::vector<Value> values;
  for (int pair = 0; pair < pairs; ++pair) {
    const Words bits = philox({word(cell) * pairs + pair, word(trajectory + first_trajectory_()), word(position), last},
                              {word(seed_()), word(seed_() >> 32)});
    // Both precisions have the same leading bits, and so the same path.
    const Words taken = real_ == float32 ? Words{bits[0], bits[1]} : Words{bits[2], bits[0], bits[3], bits[1]};
    std::ranges::copy(sample(Family::normal, real_, standard, taken, true).values, std::back_inserter(values));
  }
  values.resize(parts_);
  return values;
}

std::vector<Value> Increments::on_another_level(const Value& trajectory, const Value& cell, const Value& step) const {
  const Value is_doubled = level_() < 0, level = maximum(level_(), 0);
  const Value position = position_() + where(is_doubled, 2 * step, step >> level);
  // The node of this very step; its leading bits are those of its ancestors.
  const Value leaf = 1 << level | (cast(step, int32) & ((1 << level) - 1));
  std::vector<Var> sums;
  for (const Value& whole : normals(trajectory, cell, position, 0)) sums.emplace_back(whole);
  Var spread = cast(0.5, real_);
  for_(Loop::rolled, abs(level_()), 0, -1, [&](Value below) {
    const std::vector<Value> more =
        normals(trajectory, cell, position + is_doubled, where(is_doubled, 0, leaf >> below));
    const Value weight = where((leaf >> (below - 1) & 1) == 0, spread, -spread);
    for (int k = 0; k < parts_; ++k) sums[k] = where(is_doubled, sums[k] + more[k], sums[k] / 2 + weight * more[k]);
    spread *= 1 / std::numbers::sqrt2;
  });
  return {sums.begin(), sums.end()};
}

Value Increments::operator()(const Value& trajectory, const Value& cell, const Value& step) const {
  const std::vector<Value> parts =
      is_on_base_level_ ? normals(trajectory, cell, position_() + step, 0) : on_another_level(trajectory, cell, step);
  std::vector<Operand> sources;
  for (int k = 0; k < parts_; k += is_complex_ ? 2 : 1) {
    const Value first = parts[k] * deviation_();
    sources.emplace_back(is_complex_ ? complex(first, parts[k + 1] * deviation_()) : first);
  }
  return tuple(sources);
}

}  // namespace treadle::detail::waves

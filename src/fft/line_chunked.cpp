// The line transform on CPUs. A tile lies in the cache with a SIMD lane for each line, and with the real and imaginary
// parts in separate vectors, so butterflies need no shuffles.

#include "fft/line.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/group.hpp"

namespace treadle::detail::fourier {
namespace {

class LaneTile {
 public:
  explicit LaneTile(const LinePlan& plan)
      : lanes_(plan.lines),
        vectors_(local_array(DType::vector(part_of(plan.dtype), lanes_), 2 * plan.length)),
        parts_(vectors_.reinterpret(part_of(plan.dtype))) {}

  Point get(const Value& position) const { return {vectors_[2 * position], vectors_[2 * position + 1]}; }
  void set(const Value& position, const Point& point) const {
    vectors_[2 * position] = point.re;
    vectors_[2 * position + 1] = point.im;
  }
  Point get(const Value& position, const Value& line) const {
    const Value first = position * (2 * lanes_) + line;
    return {parts_[first], parts_[first + lanes_]};
  }
  void set(const Value& position, const Value& line, const Point& point) const {
    const Value first = position * (2 * lanes_) + line;
    parts_[first] = point.re;
    parts_[first + lanes_] = point.im;
  }

 private:
  int lanes_;
  View vectors_, parts_;
};

}  // namespace

void LineTransform::trace_chunked(const Value& present, const HooksOfLine& hooks) const {
  const auto length = static_cast<int>(plan_.length);
  const LaneTile first_tile(plan_), second_tile(plan_);
  const LaneTile *tile = &first_tile, *other = &second_tile;

  /// Visits the points in the order that they have in memory.
  const auto sweep = [&](bool lies_across, const std::function<void(const Hooks&, const Comb&, const Value&)>& visit) {
    if (lies_across) {
      for_(Loop::rolled, length, [&](Value j) {
        for_(present, [&](Value line) { visit(hooks(line), {j, length, 1}, line); });
      });
    } else {
      for_(Loop::rolled, present, [&](Value line) {
        const Hooks own = hooks(line);
        for_(length, [&](Value j) { visit(own, {j, length, 1}, line); });
      });
    }
  };
  const auto run = [&](const std::vector<Stage>& stages) {
    for (const Stage& stage : stages) {
      for_(Loop::rolled, stage.count, [&](Value j) {
        const auto [block, phase] = divide_by_constant(j, stage.done);
        Points points;
        for (int q = 0; q < stage.radix; ++q) points.push_back(tile->get(j + q * stage.count));
        points = apply(stage, phase, points);
        const Value first = block * (stage.done * stage.radix) + phase;
        for (int q = 0; q < stage.radix; ++q) other->set(first + q * stage.done, points[q]);
      });
      std::swap(tile, other);
    }
  };

  // Stale bits in spare lanes could be subnormal numbers, which are slow.
  if_(present < plan_.lines, [&] {
    const Value zeros = Var(DType::vector(part_of(plan_.dtype), plan_.lines));
    for_(length, [&](Value j) { tile->set(j, {zeros, zeros}); });
  });
  sweep(plan_.samples_lie_across,
        [&](const Hooks& own, const Comb& at, const Value& line) { tile->set(at.first, line, own.load(at)[0]); });
  run(out_);
  if (plan_.is_round_trip) {
    sweep(plan_.bins_lie_across, [&](const Hooks& own, const Comb& at, const Value& line) {
      Points points = {tile->get(at.first, line)};
      own.middle(at, points);
      tile->set(at.first, line, points[0]);
    });
    run(back_);
  }
  sweep(plan_.is_round_trip ? plan_.samples_lie_across : plan_.bins_lie_across,
        [&](const Hooks& own, const Comb& at, const Value& line) {
          Points points = {tile->get(at.first, line)};
          own.store(at, points);
        });
}

}  // namespace treadle::detail::fourier

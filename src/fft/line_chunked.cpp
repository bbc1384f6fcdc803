// The line transform on CPUs. A tile lies in the cache with a SIMD lane for each line, and with the real and imaginary
// parts apart, so butterflies need no shuffles. They work in place, which lets the compiler vectorise the loops over
// lanes, and leaves the bins with their digits reversed.

#include "fft/line.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/group.hpp"

namespace treadle::detail::fourier {
namespace {

/// A tile's points, from some position on.
class Lanes {
 public:
  explicit Lanes(const LinePlan& plan)
      : count_(plan.lines), parts_(local_array(part_of(plan.dtype), 2 * plan.length * count_)) {}

  Lanes from(const Value& position) const {
    return {count_, View(parts_[cast(position, int64) * (2 * count_)].address(), {parts_.size()})};
  }
  Point get(int position, const Value& line) const {
    return {parts_[line + 2 * position * count_], parts_[line + (2 * position + 1) * count_]};
  }
  void set(int position, const Value& line, const Point& point) const {
    parts_[line + 2 * position * count_] = point.re;
    parts_[line + (2 * position + 1) * count_] = point.im;
  }

 private:
  Lanes(int count, View parts) : count_(count), parts_(std::move(parts)) {}

  int count_;
  View parts_;
};

/// Where a bin lies after these stages have run from the last to the first.
Value place_of_bin(const std::vector<Stage>& stages, const Value& bin) {
  Value rest = bin, place = 0;
  for (size_t k = stages.size(); k-- > 0;) {
    const auto [quotient, digit] = divide_by_constant(rest, stages[k].radix);
    place = place + digit * stages[k].done, rest = quotient;
  }
  return place;
}

}  // namespace

void LineTransform::trace_chunked(const Value& present, const HooksOfLine& hooks) const {
  const auto length = static_cast<int>(plan_.length);
  const Lanes tile(plan_);

  using Visit = std::function<void(const Hooks&, const Comb&, const Lanes&, const Value& line)>;
  const auto sweep = [&](bool is_spectrum, const Visit& visit) {
    const auto place_of = [&](const Value& j) { return is_spectrum ? place_of_bin(out_, j) : j; };
    if (is_spectrum ? plan_.bins_lie_across : plan_.samples_lie_across) {
      return for_(Loop::rolled, length, [&](Value j) {
        const Lanes here = tile.from(place_of(j));
        for_(Loop::rolled, present, [&](Value line) { visit(hooks(line), {j, length, 1}, here, line); });
      });
    }
    // Dense lines take turns at short stretches, since lines of 2^k points would evict each other from the cache.
    constexpr int stretch = 32;
    for_(Loop::rolled, 0, length, stretch, [&](Value first) {
      const Value count = length % stretch == 0 ? Value(stretch) : minimum(length - first, stretch);
      const Var places = Var::uninitialized(DType::array(int32, stretch));
      if (is_spectrum) for_(count, [&](Value k) { places[k] = place_of(first + k); });
      for_(Loop::rolled, present, [&](Value line) {
        const Hooks own = hooks(line);
        for_(Loop::rolled, count, [&](Value k) {
          visit(own, {first + k, length, 1}, tile.from(is_spectrum ? Value(places[k]) : first + k), line);
        });
      });
    });
  };
  // The way to the spectrum is the transpose of the way back: it has the stages in reverse, and twiddles last.
  const auto run = [&](const Stage& stage, bool twiddles_first) {
    for_(Loop::rolled, stage.count, [&](Value j) {
      const auto [block, phase] = divide_by_constant(j, stage.done);
      const Lanes here = tile.from(block * (stage.done * stage.radix) + phase);
      Points factors;
      for (int q = 1; q < stage.radix && stage.done > 1; ++q) factors.push_back(twiddle_of(stage, phase, q));
      for_(Loop::rolled, plan_.lines, [&](Value line) {
        Points points;
        for (int q = 0; q < stage.radix; ++q) points.push_back(here.get(q * stage.done, line));
        if (!twiddles_first) points = butterfly(points);
        for (size_t q = 0; q < factors.size(); ++q) points[q + 1] = points[q + 1] * factors[q];
        if (twiddles_first) points = butterfly(points);
        for (int q = 0; q < stage.radix; ++q) here.set(q * stage.done, line, points[q]);
      });
    });
  };

  // Stale bits in spare lanes could be subnormal numbers, which are slow.
  if_(present < plan_.lines, [&] {
    for_(Loop::rolled, length, [&](Value j) {
      for_(Loop::rolled, plan_.lines, [&](Value line) { tile.from(j).set(0, line, {0, 0}); });
    });
  });
  sweep(false, [](const Hooks& own, const Comb& at, const Lanes& here, const Value& line) {
    here.set(0, line, own.load(at)[0]);
  });
  for (size_t k = out_.size(); k-- > 0;) run(out_[k], false);
  if (plan_.is_round_trip) {
    sweep(true, [](const Hooks& own, const Comb& at, const Lanes& here, const Value& line) {
      Points points = {here.get(0, line)};
      own.middle(at, points);
      here.set(0, line, points[0]);
    });
    for (const Stage& stage : out_) run(stage, true);
  }
  sweep(!plan_.is_round_trip, [](const Hooks& own, const Comb& at, const Lanes& here, const Value& line) {
    Points points = {here.get(0, line)};
    own.store(at, points);
  });
}

}  // namespace treadle::detail::fourier

#include "fft/sheet.hpp"

#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "lang/simd.hpp"
#include "treadle/lang/group.hpp"

namespace treadle::detail::fourier {

void for_rolled(const Operand& count, const LoopBody& body) { for_(Loop::rolled, cast(count, int64), body); }

void for_hooks(const LinePlan& plan, const Operand& count, const LoopBody& body) {
  for_(plan.has_plain_hooks ? simd_loop(plan.lanes) : Loop::rolled, cast(count, int64), body);
}

Strip Strip::from(const Operand& row) const {
  return {View(parts_[cast(row, int64) * (2 * lanes_)].address(), {parts_.size()}), lanes_};
}

void Strip::set(int row, const Value& lane, const Point& point) const {
  parts_[re(row) + lane] = point.re;
  parts_[im(row) + lane] = point.im;
}

void Strip::copy_row_to(const Strip& target) const {
  for_lanes(lanes_, [&](Value lane) { target.set(0, lane, get(0, lane)); });
}

void Strip::clear(const Operand& rows) const {
  for_rolled(cast(rows, int64) * (2 * lanes_), [&](Value k) { parts_[k] = 0; });
}

void Strip::transpose_to(const Strip& target) const {
  for_rolled(2, [&](Value part) {
    transpose_square(target.parts_[part * lanes_], 2 * lanes_, parts_[part * lanes_], 2 * lanes_, lanes_);
  });
}

Points Row::get(const Value& lane) const {
  Points points;
  for (const Strip& field : fields) points.push_back(field.get(0, lane));
  return points;
}

void Row::set(const Value& lane, const Points& points) const {
  for (size_t f = 0; f < fields.size(); ++f) fields[f].set(0, lane, points[f]);
}

Sheet::Sheet(const LinePlan& plan, int64_t rows, int64_t columns)
    : lanes_(plan.lanes),
      fields_(plan.fields),
      pitch_(rows + 1),
      parts_(local_array(divide_up(columns, lanes_) * fields_ * pitch_ * 2 * lanes_, real_type(plan.dtype))) {}

Strip Sheet::strip(const Value& number, const Operand& field) const {
  return Strip(parts_, lanes_).from((number * fields_ + field) * pitch_);
}

Row Sheet::row(const Value& strip_number, const Operand& row) const {
  Row found;
  for (int f = 0; f < fields_; ++f) found.fields.push_back(strip(strip_number, f).from(row));
  return found;
}

void Sheet::clear(const Value& strip_number) const { strip(strip_number, 0).clear(fields_ * pitch_); }

Prefetcher::Prefetcher(const LinePlan& plan, const HooksOfLine& hooks, int64_t stages)
    : plan_(plan), hooks_(hooks), stages_(stages * plan.transforms * plan.fields), next_(int64) {}

void Prefetcher::advance(int radix) {
  const auto per_cache_line = static_cast<int>(64 / plan_.dtype.size());
  const auto fetch = [&](const Value& number, bool lies_across, const auto hook) {
    const int64_t run = divide_up(lies_across ? plan_.lines : plan_.length, per_cache_line);
    const auto [slow, fast] = divide_by_constant(number, run);
    const Hooks own = hooks_(lies_across ? fast * per_cache_line : slow);
    if (own.*hook) (own.*hook)(lies_across ? slow : fast * per_cache_line);
  };
  const int64_t total = divide_up(plan_.lines * plan_.length, per_cache_line);
  const Value first = next_;
  next_ = minimum(first + divide_up(int64_t{radix} * plan_.lanes, stages_ * per_cache_line), total);
  for_(Loop::rolled, first, next_, [&](Value number) {
    fetch(number, plan_.samples_lie_across, &Hooks::prefetch_load);
    fetch(number, plan_.transforms % 2 == 1 ? plan_.bins_lie_across : plan_.samples_lie_across, &Hooks::prefetch_store);
  });
}

Value ColumnTransform::reversed(const Value& position) const {
  Value rest = position, row = 0;
  for (size_t k = stages_.size(); k-- > 1;) {
    const auto [quotient, digit] = divide_by_constant(rest, stages_[k].radix);
    row = row + digit * stages_[k].done, rest = quotient;
  }
  return row + rest;
}

void ColumnTransform::to_reversed(const Strip& strip, const Strip* factors) const {
  run(strip, stages_.size() - 1, true, factors);
}

void ColumnTransform::from_reversed(const Strip& strip, const Strip* factors) const {
  run(strip, stages_.size() - 1, false, factors);
}

void ColumnTransform::run(const Strip& block, size_t last, bool is_to_reversed, const Strip* factors) const {
  const Stage& stage = stages_[last];
  if (is_to_reversed) run_stage(block, stage, true, factors);
  if (last > 0)
    for_rolled(stage.radix, [&](Value q) { run(block.from(q * stage.done), last - 1, is_to_reversed, nullptr); });
  if (!is_to_reversed) run_stage(block, stage, false, factors);
}

// Each way is the transpose of the other: it has the stages in reverse, and the steps of each.
void ColumnTransform::run_stage(const Strip& block, const Stage& stage, bool is_to_reversed,
                                const Strip* factors) const {
  for_rolled(stage.done, [&](Value phase) {
    const Strip here = block.from(phase), own_factors = factors != nullptr ? factors->from(phase) : here;
    Points twiddles;
    for (int q = 1; q < stage.radix && stage.done > 1; ++q) twiddles.push_back(twiddles_[stage.twiddle_at(phase, q)]);
    for_lanes(lanes_, [&](Value lane) {
      Points points;
      const auto multiply = [&](bool is_reversed_side) {
        for (int q = 1; q <= twiddles.size() && is_reversed_side; ++q) points[q] = points[q] * twiddles[q - 1];
        for (int q = 0; q < stage.radix && !is_reversed_side && factors != nullptr; ++q)
          points[q] = points[q] * own_factors.get(q * stage.done, lane);
      };
      for (int q = 0; q < stage.radix; ++q) points.push_back(here.get(q * stage.done, lane));
      multiply(!is_to_reversed);
      points = butterfly(points);
      multiply(is_to_reversed);
      for (int q = 0; q < stage.radix; ++q) here.set(q * stage.done, lane, points[q]);
    });
    prefetcher_.advance(stage.radix);
  });
}

void visit(const LinePlan& plan, int done, const Hooks& hooks, const Value& position, const Row& row,
           const Value& lane) {
  const Comb comb{position, static_cast<int>(plan.length), 1};
  Points points = done == 0 ? hooks.load(comb) : row.get(lane);
  if (done == plan.transforms) return hooks.store(comb, points);
  if (done > 0) hooks.middle(done, comb, points);
  row.set(lane, points);
}

Value in_block(const Value& number, int block, int64_t count) {
  return count % block == 0 ? Value(block) : minimum(count - number * block, block);
}

}  // namespace treadle::detail::fourier

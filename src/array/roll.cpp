#include "array/call.hpp"
#include "array/divisor.hpp"
#include "array/expression.hpp"
#include "array/fusion.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/array/manipulation.hpp"

namespace treadle {
namespace detail {
namespace {

/// The roll of one axis, in flat indices: each run of `period` elements turns by `shift`, which is less.
struct Turn {
  int64_t period, shift;
  /// It is 0 for a roll of the flat array too. Either way there is just one run.
  int axis;
};
using Turns = SmallVector<Turn, 3>;

Turns turns_for(const Shape& shape, const Shape& shifts, const Axes& axes) {
  const size_t named = axes.is_all() ? 1 : axes.list().size(), count = shifts.size() == 1 ? named : shifts.size();
  if (named != 1 && named != count) {
    fail<ValueError>("roll: it got {} shifts for {} axes; give one shift, or one for each", shifts.size(), named);
  }
  const Shape extents = axes.is_all() ? Shape(element_count(shape)) : shape;
  SmallVector<std::optional<int64_t>, 4> totals;
  totals.resize(extents.size());
  for (size_t k = 0; k < count; ++k) {
    const int axis = axes.is_all() ? 0 : checked_axis(axes.list()[k % named], shape, "roll");
    const int64_t extent = std::max<int64_t>(extents[axis], 1), shift = shifts[k % shifts.size()] % extent;
    const int64_t total = (totals[axis].value_or(0) + (shift > 0 ? shift - extent : shift)) % extent;
    totals[axis] = total < 0 ? total + extent : total;
  }
  const Strides strides = row_major_strides(extents);
  Turns turns;
  for (int axis = 0; axis < extents.size(); ++axis) {
    if (const std::optional<int64_t> total = totals[axis]) {
      turns.push_back({std::max<int64_t>(extents[axis], 1) * strides[axis], *total * strides[axis], axis});
    }
  }
  return turns;
}

/// Each turn has up to four integers, and the operand's own index space up to three for each axis.
Weight own_weight(const Turns& turns, const Shape& shape) {
  return {.nodes = 1, .scalar_bytes = static_cast<int64_t>(32 * turns.size() + 24 * shape.size())};
}

/// Rolls by copying the two pieces of each rolled axis.
void copy_pieces(const Array& from, const Array& to, std::span<const Turn> turns) {
  if (from.size() == 0) return;
  if (turns.empty()) return to.assign(from);
  const auto [period, shift, axis] = turns[0];
  const int64_t extent = from.shape(axis), steps = shift / (period / extent);
  copy_pieces(from.slice({0, extent - steps}, axis), to.slice({steps}, axis), turns.subspan(1));
  copy_pieces(from.slice({extent - steps}, axis), to.slice({0, steps}, axis), turns.subspan(1));
}

class Rolled final : public Expression {
 public:
  Rolled(Turns turns, const Outline& outline, Operands&& operands)
      : Expression(operands[0]->dtype, outline, std::move(operands)), turns_(std::move(turns)) {}

  void bind(Call& call, const Binding& binding) const override {
    // Where it is broadcast, the call's flat index is not its own.
    if (binding.in_space && size != call.size()) {
      return call.use_code(evaluate(Source(borrow(*this))).code()).bind(call, binding);
    }
    call.use_code(borrow(*this));
    for (const Turn& turn : turns_) {
      call.mix(tag_of(*this) + (turn.axis == 0));
      call.use_integer(turn.shift);
      call.use_integer(turn.period);
      if (turn.axis != 0) Divisor::bind(call, turn.period);
    }
    call.use_over(*operands[0], {}, shape);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    if (const Code& code = cursor.code(); &code != this) return code.emit(cursor, index, inputs);
    Value from = index.flat;
    for (const Turn& turn : turns_) {
      const Value shift = cursor.scalar(), period = cursor.scalar();
      const Value place = turn.axis == 0 ? index.flat : Divisor::divide(cursor, index.flat, period).remainder;
      from = from + where(place < shift, period - shift, -shift);
    }
    return cursor.emit_at(*operands[0], from);
  }

  /// A CPU cannot vectorise the fused form, so it copies a large array with long runs in pieces.
  bool take_shortcut(const Array& target) const override {
    constexpr int64_t least_size = 16384, least_period = 64;
    if (size < least_size || turns_.size() > 3 || turns_.empty() || turns_.back().period < least_period) return false;
    if (operands[0]->form != Form::stored || target.shape() != shape) return false;
    if (target.device().capabilities().prefers_tiles) return false;
    Array from(operands[0]), to = target;
    const Turn& first = turns_[0];
    if (first.axis == 0 && turns_.size() == 1 && from.is_contiguous() && to.is_contiguous()) {
      from = ravel(from), to = ravel(to);
    } else if (first.shift % (first.period / shape[first.axis]) != 0) {
      // Only a roll of the flat array moves part of a row.
      return false;
    }
    if (stored(from.code())->may_overlap(*stored(to.code()))) from = from.copy();
    copy_pieces(from, to, turns_);
    return true;
  }

 private:
  Turns turns_;
};

}  // namespace
}  // namespace detail

Array roll(Array array, const Shape& shifts, const Axes& axes) {
  detail::Turns turns = detail::turns_for(array.shape(), shifts, axes);
  const detail::Weight own = detail::own_weight(turns, array.shape());
  detail::Operands operands = {std::move(array).code()};
  const detail::Outline outline = detail::gather("roll", operands, own);
  return detail::defer(std::make_shared<const detail::Rolled>(std::move(turns), outline, std::move(operands)));
}

Source roll(const Source& source, const Shape& shifts, const Axes& axes) {
  detail::Turns turns = detail::turns_for(source.shape(), shifts, axes);
  detail::Operands operands = {source.code()};
  const detail::Outline outline{source.shape(), source.size(),
                                detail::total_weight(operands, detail::own_weight(turns, source.shape()))};
  return Source(std::make_shared<const detail::Rolled>(std::move(turns), outline, std::move(operands)));
}

}  // namespace treadle

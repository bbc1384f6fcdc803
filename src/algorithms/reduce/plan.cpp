#include "algorithms/reduce/plan.hpp"

#include "algorithms/reduce/lines.hpp"
#include "algorithms/reduce/whole.hpp"
#include "array/expression.hpp"
#include "core/fail.hpp"
#include "treadle/runtime/queue.hpp"

namespace treadle::detail {
namespace {

/// The reduced extent that the next pass takes. Only the last keeps the order, but the longest leaves least to store.
size_t next_extent(const Shape& extents, bool is_commutative) {
  size_t next = extents.size() - 2;
  for (size_t k = 1; is_commutative && k < extents.size(); k += 2) {
    if (extents[k] > extents[next]) next = k;
  }
  return next;
}

}  // namespace

ReducePlan::ReducePlan(std::string_view label, CodePointer values, const Axes& axes, Order order)
    : label_(label), values_(std::move(values)) {
  if (axes.is_all() && !axes.keeps_dims() && is_in_memory_order(*values_)) {
    length_ = values_->size;
    return;
  }
  const Shape shape = values_->shape;
  AxisList chosen = checked_axes(axes, shape, label), walk = memory_order(*values_), result_axes;
  std::sort(chosen.begin(), chosen.end());
  for (int axis = 0; axis < shape.size(); ++axis) {
    const bool is_reduced = contains(chosen, axis), stays = !is_reduced || axes.keeps_dims();
    (is_reduced ? length_ : results_) *= shape[axis];
    result_axes.push_back(stays ? static_cast<int>(result_shape_.size()) : -1);
    if (stays) result_shape_.push_back(is_reduced ? 1 : shape[axis]);
  }
  for (int place = 0; place < walk.size(); ++place) {
    int& axis = walk[place];
    if (contains(chosen, axis)) {
      if (order == Order::kept) axis = chosen[reduced_.size()];
      reduced_.push_back(place);
    }
    if (result_axes[axis] >= 0) result_order_.push_back(result_axes[axis]);
  }
  values_ = transposed(std::move(values_), shape, walk);
}

void ReducePlan::map(Formula formula) { values_ = applied(std::move(formula), values_->shape, {values_}); }

void ReducePlan::convert(DType dtype) {
  if (dtype != values_->dtype) values_ = converted(std::move(values_), dtype);
}

Lines ReducePlan::lines() const {
  if (results_ == 1 || reduced_.empty()) return {results_, length_, 1};
  return Lines::along(values_->shape, reduced_[0], reduced_.back() + 1);
}

void ReducePlan::require_values() const {
  if (length_ > 0) return;
  fail<ValueError>("{}: the shape {} has no elements along the axes to reduce, and there is no neutral value", label_,
                   values_->shape);
}

Array ReducePlan::run(const Operator& op, const Formula* finish) const {
  Array result;
  const auto allocate = [&](Device device) {
    const DType dtype = finish != nullptr ? finish->dtype : values_->dtype;
    result = results_ == 1 ? empty(result_shape_, dtype, device)
                           : empty_in_order(result_shape_, result_order_, dtype, device);
    CodePointer sink = borrow(*result.code());
    if (results_ != 1) sink = transposed(std::move(sink), result_shape_, result_order_);
    return finish != nullptr ? applied_before(*finish, std::move(sink)) : sink;
  };
  run_passes(op, std::cref(allocate));
  return result;
}

void ReducePlan::run_into(const Operator& op, const CodePointer& sink) const {
  if (results_ == 1 && sink->size != 1) {
    fail<ValueError>("{}: the result has one element, and cannot go to the shape {}", label_, sink->shape);
  }
  if (results_ != 1 && sink->has_shape && !(sink->shape == result_shape_)) {
    fail<ValueError>("{}: the results have the shape {}, and cannot go to the shape {}", label_, result_shape_,
                     sink->shape);
  }
  // Passes choose their device before they bind the Sink, so a Source that reads no array must find this one current.
  std::optional<Use> use;
  if (sink->form == Code::Form::stored && device_of(*sink) != Device::current())
    use.emplace(Queue::current(device_of(*sink)));
  run_passes(op,
             [&](Device) { return results_ == 1 ? borrow(*sink) : transposed(sink, result_shape_, result_order_); });
}

Shape ReducePlan::alternating_extents() const {
  if (values_->size == 0 || length_ == 1) return {results_, length_, 1};
  Shape extents = {1};
  for (int axis = 0; axis < values_->shape.size(); ++axis) {
    if (values_->shape[axis] == 1) continue;
    if (contains(reduced_, axis) != (extents.size() % 2 == 0)) extents.push_back(1);
    extents.back() *= values_->shape[axis];
  }
  if (extents.size() % 2 == 0) extents.push_back(1);
  return extents;
}

void ReducePlan::run_passes(const Operator& op, const Target& target) const {
  const DType dtype = values_->dtype;
  if (results_ == 1) {
    Call call(label_, values_->shape);
    const Port in = call.source(*values_);
    const BoundOperator bound(call, op, dtype);
    const CodePointer sink = target(call.device());
    return run_reduction(call, in, bound,
                         call.bind(*sink, {.is_sink = true, .in_space = false, .inputs = {&dtype, 1}}));
  }

  Shape extents = alternating_extents();
  for (CodePointer values = values_; extents.size() > 1;) {
    Call call(label_, values->shape);
    const Port in = call.source(*values);
    const BoundOperator bound(call, op, dtype);
    const size_t next = next_extent(extents, bound.is_commutative);
    const Lines lines = Lines::along(extents, next, next + 1);
    CodePointer sink;
    reduce_lines(call, in, bound, lines, [&](int64_t pieces) {
      extents[next] = pieces;
      if (pieces == 1) {
        extents[next - 1] *= extents[next + 1];
        std::copy(extents.begin() + next + 2, extents.end(), extents.begin() + next);
        extents.resize(extents.size() - 2);
      }
      const bool is_last = extents.size() == 1;
      sink = is_last ? target(call.device()) : empty(lines.count() * pieces, dtype, call.device()).code();
      return call.sink(*sink, {dtype}, is_last ? permuted(result_shape_, result_order_) : sink->shape);
    });
    values = std::move(sink);
  }
}

}  // namespace treadle::detail

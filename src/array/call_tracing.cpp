// What a Call offers to the kernels that it traces.

#include "array/call.hpp"
#include "core/layout.hpp"
#include "lang/access.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::detail {

Value Port::operator()(const Index& index, std::span<const Value> inputs) const {
  Cursor cursor(*call, first_use);
  return code->emit(cursor, index, inputs);
}

View Call::view_of(int position) const {
  const ArraySlot& slot = arrays_[position];
  const auto rank = static_cast<int>(slot.array != nullptr ? slot.array->shape.size() : 1);
  const auto extents = tracing_->scalars.begin() + slot.first_scalar, strides = extents + rank;
  return {tracing_->pointers[position], {extents, strides}, {strides, strides + (slot.is_strided ? rank : 0)}};
}

Value Call::element_address(int position, const Index& index) const {
  const ArraySlot& slot = arrays_[position];
  if (slot.access.pass != Pass::element) return view_of(position)[index.flat].address();
  Value offset = slot.is_strided ? Value() : index.flat;
  for (int axis = 0; axis < rank_; ++axis) {
    if ((slot.moving_axes >> axis & 1) == 0) continue;
    const Value coordinate = rank_ == 1 ? index.flat : index.coordinates[axis];
    const bool is_unit = slot.ends_dense && axis == rank_ - 1;
    const Value step = is_unit ? coordinate : coordinate * tracing_->scalars[slot.first_scalar + axis];
    offset = offset.dtype() ? offset + step : step;
  }
  return offset_address(tracing_->pointers[position], offset.dtype() ? offset : 0, false, Location());
}

Index Call::index(const Value& flat) const {
  Index index{cast(flat, int64)};
  if (rank_ == 1) return index;
  index.coordinates.resize(rank_);
  Value rest = cast(flat, is_narrow_ ? int32 : int64);
  for (int axis = rank_ - 1; axis > 0; --axis) {
    const Value* extent = &tracing_->scalars[first_extent_ + (axis - 1) * (is_narrow_ ? 3 : 1)];
    const auto by_multiplying = [&, dividend = cast(rest, uint32)] {
      const Value high = cast((cast(dividend, uint64) * extent[1]) >> 32, uint32);
      return cast((high + dividend) >> extent[2], int32);
    };
    const Value quotient = is_narrow_ ? by_multiplying() : rest / extent[0];
    index.coordinates[axis] = rest - quotient * extent[0];
    rest = quotient;
  }
  index.coordinates[0] = rest;
  return index;
}

void Call::for_each_index(const Value& begin, const Value& end, const std::function<void(const Index&)>& body) const {
  if (rank_ == 1) return for_(begin, end, [&](Value flat) { body(index(flat)); });
  // Only the start of each row needs divisions.
  const Value row_length = tracing_->scalars[first_extent_ + (rank_ - 2) * (is_narrow_ ? 3 : 1)];
  Var next = begin;
  while_([&] { return next < end; },
         [&] {
           Index first = index(next);
           for (Value& coordinate : first.coordinates) coordinate = cast(coordinate, int64);
           const Value length = minimum(row_length - first.coordinates.back(), end - first.flat);
           for_(length, [&](Value step) {
             Index moved = first;
             moved.flat = first.flat + step;
             moved.coordinates.back() = first.coordinates.back() + step;
             body(moved);
           });
           next += length;
         });
}

void Call::prefetch_inputs(const Value& first, int64_t items, const Value& worker, int workers, int line_bytes) const {
  for (int position = 0; position < arrays_.size(); ++position) {
    const ArraySlot& slot = arrays_[position];
    if (!slot.access.is_read || slot.access.pass != Pass::element || slot.is_strided) continue;
    const auto per_line = static_cast<int>(std::max<int64_t>(line_bytes / slot.dtype.size(), 1));
    const View array(tracing_->pointers[position], {count()});
    for_(worker * per_line, static_cast<int>(items), workers * per_line, [&](Value k) { prefetch(array[first + k]); });
  }
}

}  // namespace treadle::detail

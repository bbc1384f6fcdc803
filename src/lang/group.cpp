#include "treadle/lang/group.hpp"

#include "core/layout.hpp"
#include "lang/access.hpp"

namespace treadle {

using detail::GridFrame;
using detail::misuse;
using detail::Op;
using detail::Trace;

namespace {

constexpr int64_t max_local_elements = 1 << 24;

GridFrame& frame_for(std::string_view what, Location where) { return Trace::current(where).kernel_frame(what, where); }

int checked_axis(const GridFrame& frame, int axis, Location where) {
  const auto rank = static_cast<int>(frame.group_shape.size());
  if (axis < -rank || axis >= rank) misuse(where, "there is no axis {} in a grid of {} axes", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

Value total_or_axis(const GridFrame& frame, const std::vector<Value>& extents, int axis, Location where) {
  if (axis != whole_grid) return extents[checked_axis(frame, axis, where)];
  Value total = extents[0];
  for (size_t k = 1; k < extents.size(); ++k) total = total * extents[k];
  return total;
}

Value intrinsic(const char* name, DType result, std::initializer_list<Value> arguments, Location where) {
  return Trace::current(where).add({.op = Op::intrinsic, .type = result, .text = name}, arguments, where);
}

Value exchange(const char* name, const Operand& value, const Operand& argument) {
  const Location where = value.where;
  const Value whole = Trace::current(where).materialize(value.value, where);
  const Value selector = detail::convert(detail::as_index(argument), int32, where);
  if (subgroup_size(where) == 1) return whole;
  std::vector<Value> words = detail::to_words(whole, where);
  for (Value& word : words) word = intrinsic(name, uint32, {word, selector, lane(where)}, where);
  return detail::from_words(whole.dtype(), words, where);
}

}  // namespace

Value index(int axis, Location where) {
  const GridFrame& frame = frame_for("index()", where);
  if (axis != whole_grid) return frame.index[checked_axis(frame, axis, where)];
  Value flat = frame.index[0];
  for (size_t k = 1; k < frame.index.size(); ++k) flat = flat * frame.size[k] + frame.index[k];
  return flat;
}

Value grid_size(int axis, Location where) {
  const GridFrame& frame = frame_for("grid_size()", where);
  return total_or_axis(frame, frame.size, axis, where);
}

Value local_index(int axis, Location where) {
  const GridFrame& frame = frame_for("local_index()", where);
  return axis == whole_grid ? frame.flat_local_index : frame.local_index[checked_axis(frame, axis, where)];
}

int group_size(int axis, Location where) {
  const GridFrame& frame = frame_for("group_size()", where);
  return static_cast<int>(axis == whole_grid ? element_count(frame.group_shape)
                                             : frame.group_shape[checked_axis(frame, axis, where)]);
}

Value group_index(int axis, Location where) {
  const GridFrame& frame = frame_for("group_index()", where);
  return axis == whole_grid ? frame.flat_group_index : frame.group_index[checked_axis(frame, axis, where)];
}

Value group_count(int axis, Location where) {
  const GridFrame& frame = frame_for("group_count()", where);
  return total_or_axis(frame, frame.group_count, axis, where);
}

View local_array(const Shape& shape, DType dtype, Location where) {
  GridFrame& frame = frame_for("local_array()", where);
  const int64_t count = element_count(shape);
  if (!dtype || count < 1 || count > max_local_elements) {
    misuse(where, "local_array: {} of {}; it needs a type and 1 to {} elements", shape, dtype, max_local_elements);
  }
  const int64_t start = detail::round_up(frame.local_bytes, std::max<int64_t>(dtype.alignment(), 16));
  frame.local_bytes = start + count * dtype.size();
  const Value offset = frame.local_start ? *frame.local_start + start : detail::constant(int32, start, where);
  std::vector<Value> extents;
  for (const int64_t extent : shape) extents.push_back(detail::constant(int32, extent, where));
  return {detail::address_as(detail::offset_address(frame.local_memory, offset, false, where), dtype, where),
          std::move(extents)};
}

void barrier(Location where) {
  if (group_size(whole_grid, where) > 1) intrinsic("tr_barrier", DType(), {}, where);
}

int subgroup_size(Location where) { return frame_for("a subgroup operation", where).subgroup_size; }

Value lane(Location where) { return local_index(whole_grid, where) & (subgroup_size(where) - 1); }

Value subgroup_index(Location where) { return local_index(whole_grid, where) >> __builtin_ctz(subgroup_size(where)); }

Value shuffle(const Operand& value, const Operand& from_lane) { return exchange("tr_shuffle_from", value, from_lane); }

Value shuffle_up(const Operand& value, const Operand& by) { return exchange("tr_shuffle_up", value, by); }

Value shuffle_down(const Operand& value, const Operand& by) { return exchange("tr_shuffle_down", value, by); }

Value shuffle_xor(const Operand& value, const Operand& mask) { return exchange("tr_shuffle_xor", value, mask); }

Value ballot(const Operand& condition) {
  const int lanes = subgroup_size(condition.where);
  const Value vote = detail::as_condition(condition);
  if (lanes == 1) return cast(vote, uint32);
  return intrinsic("tr_ballot", lanes > 32 ? uint64 : uint32, {vote}, condition.where);
}

Value subgroup_any(const Operand& condition) { return ballot(condition) != 0; }

Value subgroup_all(const Operand& condition) {
  return ballot({!detail::as_condition(condition), condition.where}) == 0;
}

void subgroup_barrier(Location where) {
  if (subgroup_size(where) > 1) intrinsic("tr_subgroup_barrier", DType(), {}, where);
}

}  // namespace treadle

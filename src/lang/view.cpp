#include "treadle/lang/view.hpp"

#include "lang/access.hpp"

namespace treadle {

using detail::misuse;
using detail::Op;
using detail::Space;
using detail::Trace;

namespace {

int checked_axis(int axis, int ndim, Location where) {
  if (axis < -ndim || axis >= ndim) misuse(where, "there is no axis {} in an array of {} axes", axis, ndim);
  return axis < 0 ? axis + ndim : axis;
}

Value product(std::span<const Value> extents, Location where) {
  if (extents.empty()) return detail::constant(int64, 1, where);
  return extents.size() == 1 ? extents[0] : Operand(extents[0], where) * product(extents.subspan(1), where);
}

Value signed_index(const Operand& index) {
  const Value value = detail::as_index(index);
  return value.dtype() == int32 ? value : detail::convert(value, int64, index.where);
}

}  // namespace

Value View::size(Location where) const { return product(shape_, where); }

Value View::shape(int axis, Location where) const { return shape_[checked_axis(axis, ndim(), where)]; }

Value View::stride(int axis, Location where) const {
  axis = checked_axis(axis, ndim(), where);
  return is_contiguous() ? product(std::span(shape_).subspan(axis + 1), where) : strides_[axis];
}

Ref View::operator[](const Operand& flat) const {
  const Location where = flat.where;
  const bool is_own = Trace::current(where).is_own_index(flat.value);
  const Value index = signed_index(flat);
  if (is_contiguous()) return element(index, {index}, {size(where)}, is_own, where);

  Value rest = index, offset;
  for (int axis = ndim() - 1; axis >= 0; --axis) {
    const Value quotient = axis > 0 ? Operand(rest, where) / shape_[axis] : Value();
    const Value step = (axis > 0 ? rest - quotient * shape_[axis] : rest) * strides_[axis];
    offset = offset.dtype() ? offset + step : step;
    rest = quotient;
  }
  return element(offset, {index}, {size(where)}, is_own, where);
}

Ref View::at(const std::vector<Operand>& indices, Location where) const {
  if (indices.size() != ndim()) {
    misuse(where, "{} indices for an array of {} axes; give one for each, or use [] with a flat index", indices.size(),
           ndim());
  }
  if (ndim() <= 1) return (*this)[indices.empty() ? Operand(0, where) : indices[0]];
  std::vector<Value> positions;
  Value offset;
  for (int axis = 0; axis < ndim(); ++axis) {
    positions.push_back(signed_index(indices[axis]));
    const Value step = is_contiguous() ? positions[axis] : positions[axis] * strides_[axis];
    offset = axis == 0 ? step : (is_contiguous() ? offset * shape_[axis] : offset) + step;
  }
  return element(offset, positions, shape_, false, where);
}

Ref View::element(const Value& offset, const std::vector<Value>& indices, const std::vector<Value>& extents,
                  bool is_own, Location where) const {
  Trace& trace = Trace::current(where);
  Value checked_offset = offset;
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    checked_offset = trace.add({Op::checked, offset.dtype()}, {checked_offset, indices[axis], extents[axis]}, where);
  }
  const Value address = detail::offset_address(address_, checked_offset, is_own, where);

  const std::optional<detail::GridFrame>& frame = trace.root().frame;
  if (!frame || !frame->is_inside || trace.node_of(address, where).space != Space::device_memory) {
    return {detail::load(address, where), address, where};
  }
  // Work-items outside the grid may help their group to load, but read zeros past the array's ends.
  Value in_bounds = detail::constant(bool_, true, where);
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    in_bounds = in_bounds & (indices[axis] >= 0) & (indices[axis] < extents[axis]);
  }
  const Value zero = trace.constant(Scalar(dtype(), nullptr));
  return {trace.add({Op::load, dtype()}, {address, *frame->is_inside | in_bounds, zero}, where), address, where};
}

View View::reinterpret(DType dtype, Location where) const {
  if (!dtype || !is_contiguous()) misuse(where, "reinterpret: it needs a type and a contiguous array");
  const Value bytes = size(where) * detail::constant(int32, address_.dtype().size(), where);
  return {detail::address_as(address_, dtype, where), {bytes / detail::constant(int32, dtype.size(), where)}};
}

void prefetch(Ref&& element) {
  const Location where = element.location();
  Trace& trace = Trace::current(where);
  if (trace.node_of(element.address(), where).space != Space::device_memory) {
    misuse(where, "prefetch: it needs an element of an array in device memory");
  }
  trace.add({.op = Op::intrinsic, .text = "tr_prefetch"}, {element.address()}, where);
}

}  // namespace treadle

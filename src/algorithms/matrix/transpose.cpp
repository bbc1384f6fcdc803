#include "algorithms/axes/order.hpp"
#include "array/transfer.hpp"
#include "array/views.hpp"
#include "treadle/algorithms/matrix.hpp"
#include "treadle/array/elementwise.hpp"

namespace treadle {

void transpose_copy(Source values, const std::vector<int>& axes, const Sink& result) {
  const detail::CodePointer source = std::move(values).code();
  const detail::AxisList order = detail::checked_permutation(axes, source->shape);
  const Shape shape = detail::permuted(source->shape, order);
  detail::Call call("transpose", shape);
  const detail::Transfer transfer{call.source(*source, source->shape), call.sink(*result.code(), {source->dtype})};
  if (call.size() == 0) return;

  detail::AxisList destinations = detail::all_axes_of(shape);
  for (int axis = 0; axis < order.size(); ++axis) destinations[order[axis]] = axis;
  detail::Footprint footprint(shape);
  footprint.add(transfer.in, source->shape, destinations);
  footprint.add(transfer.out, shape, detail::all_axes_of(shape));
  detail::follow(detail::Route(footprint, transfer), footprint, transfer);
}

Array transpose_copy(Source values, const std::vector<int>& axes) {
  const Shape shape = detail::permuted(values.shape(), detail::checked_permutation(axes, values.shape()));
  Array result = empty(shape, values.dtype(), detail::device_for(*values.code()));
  transpose_copy(std::move(values), axes, result);
  return result;
}

}  // namespace treadle

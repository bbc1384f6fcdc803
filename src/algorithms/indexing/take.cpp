// Indexing by one array of indices: flat, along an axis, or one for each element.

#include "algorithms/indexing/positions.hpp"
#include "array/expression.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "treadle/algorithms/indexing.hpp"

namespace treadle {
namespace detail {
namespace {

PositionsPointer flat_positions(std::string_view operation, const Code& elements, CodePointer indices, Device device) {
  Positions::Walk walk;
  for (const int64_t extent : indices->shape) walk.add_axis(extent, 0);
  walk.indexed.push_back({std::move(indices), elements.size, 1});
  return std::make_shared<const Positions>(operation, device, std::move(walk));
}

PositionsPointer flat_positions(std::string_view operation, const Code& elements, CodePointer indices) {
  require_indices(operation, *indices);
  const Device device = device_for(operation, elements, *indices);
  return flat_positions(operation, elements, std::move(indices), device);
}

PositionsPointer axis_positions(std::string_view operation, const Code& elements, CodePointer indices, int axis) {
  require_indices(operation, *indices);
  const Shape& shape = elements.shape;
  axis = checked_axis(axis, shape, operation);
  const Device device = device_for(operation, elements, *indices);
  const Strides steps = row_major_strides(shape);
  const auto rank = static_cast<int>(shape.size());

  Positions::Walk walk;
  for (int k = 0; k < axis; ++k) walk.add_axis(shape[k], steps[k]);
  for (const int64_t extent : indices->shape) walk.add_axis(extent, 0);
  for (int k = axis + 1; k < rank; ++k) walk.add_axis(shape[k], steps[k]);
  walk.indexed.push_back(
      {spread_over(std::move(indices), walk.shape, device, rank - 1 - axis), shape[axis], steps[axis]});
  return std::make_shared<const Positions>(operation, device, std::move(walk));
}

PositionsPointer positions_along(std::string_view operation, const Code& elements, CodePointer indices, int axis) {
  require_indices(operation, *indices);
  const Shape& shape = elements.shape;
  axis = checked_axis(axis, shape, operation);
  Shape others = shape;
  others[axis] = 1;
  const std::optional<Shape> common = broadcast_shapes(others, indices->shape);
  if (!common || indices->shape.size() != shape.size()) {
    fail<ValueError>("{}: the shapes {} and {} must have the same rank, and broadcast together except along axis {}",
                     operation, shape, indices->shape, axis);
  }
  const Device device = device_for(operation, elements, *indices);
  const Strides steps = row_major_strides(shape);

  Positions::Walk walk{*common, broadcast_strides(others, steps, *common)};
  walk.steps[axis] = 0;
  walk.indexed.push_back({spread_over(std::move(indices), walk.shape, device), shape[axis], steps[axis]});
  return std::make_shared<const Positions>(operation, device, std::move(walk));
}

/// The values in row-major order, repeated or cut off to fill a shape.
Source cycled(Source values, const Shape& shape, Device device) {
  const int64_t count = values.size();
  if (values.shape() == shape || values.shape().empty()) return values;
  if (count == 0 && element_count(shape) > 0) {
    fail<ValueError>("put: values of shape {} cannot fill indices of shape {}", values.shape(), shape);
  }
  const Source repeating(shape, [&](Value i) { return i % count; });
  const CodePointer code = std::move(values).code();
  return gathered(code, flat_positions("put", *code, repeating.code(), device));
}

}  // namespace
}  // namespace detail

using detail::CodePointer;

Array take(Source values, Source indices) {
  const CodePointer code = std::move(values).code();
  return detail::read_at(code, detail::flat_positions("take", *code, std::move(indices).code()));
}

Array take(Source values, Source indices, int axis) {
  const CodePointer code = std::move(values).code();
  return detail::read_at(code, detail::axis_positions("take", *code, std::move(indices).code(), axis));
}

Array take_along_axis(Source values, Source indices, int axis) {
  const CodePointer code = std::move(values).code();
  return detail::read_at(code, detail::positions_along("take_along_axis", *code, std::move(indices).code(), axis));
}

Source gather(const Source& values, const Source& indices) {
  return detail::gathered(values.code(), detail::flat_positions("gather", *values.code(), indices.code()));
}

Source gather(const Source& values, const Source& indices, int axis) {
  return detail::gathered(values.code(), detail::axis_positions("gather", *values.code(), indices.code(), axis));
}

void put(const Array& array, Source indices, Source values) {
  const auto positions = detail::flat_positions("put", *array.code(), std::move(indices).code());
  detail::write_at(array, positions, detail::cycled(std::move(values), positions->shape, array.device()));
}

void put_along_axis(const Array& array, Source indices, Source values, int axis) {
  detail::write_at(array, detail::positions_along("put_along_axis", *array.code(), std::move(indices).code(), axis),
                   std::move(values));
}

Sink scatter(const Array& array, const Source& indices) {
  return detail::scattered(array, detail::flat_positions("scatter", *array.code(), indices.code()));
}

Sink scatter(const Array& array, const Source& indices, int axis) {
  return detail::scattered(array, detail::axis_positions("scatter", *array.code(), indices.code(), axis));
}

}  // namespace treadle

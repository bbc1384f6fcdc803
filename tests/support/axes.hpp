#pragma once

#include <numeric>

#include "support/inputs.hpp"

// Host references and shapes for work along axes.
namespace treadle::test {

/// The flat indices that some axes reach, flattened in the order given.
inline std::vector<int64_t> indices_along(const Shape& shape, const std::vector<int>& axes) {
  std::vector<int64_t> indices = {0};
  for (const int axis : axes) {
    const int64_t step = std::accumulate(shape.begin() + axis + 1, shape.end(), int64_t{1}, std::multiplies());
    std::vector<int64_t> longer;
    for (const int64_t index : indices) {
      for (int64_t k = 0, extent = shape[axis]; k < extent; ++k) longer.push_back(index + k * step);
    }
    indices = std::move(longer);
  }
  return indices;
}

/// The flat index at which each line along some axes starts.
inline std::vector<int64_t> line_starts(const Shape& shape, const std::vector<int>& axes) {
  std::vector<int> others;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (std::find(axes.begin(), axes.end(), axis) == axes.end()) others.push_back(axis);
  }
  return indices_along(shape, others);
}

template <class T, class Combine = std::plus<T>>
std::vector<T> reduced_along(const std::vector<T>& values, const Shape& shape, std::vector<int> axes, T neutral = T(),
                             Combine combine = {}) {
  std::sort(axes.begin(), axes.end());
  const std::vector<int64_t> steps = indices_along(shape, axes);
  std::vector<T> totals;
  for (const int64_t start : line_starts(shape, axes)) {
    T& total = totals.emplace_back(neutral);
    for (const int64_t step : steps) total = combine(total, values[start + step]);
  }
  return totals;
}

/// With a neutral value, the scan is exclusive.
template <class T, class Combine = std::plus<T>>
std::vector<T> scanned_along(std::vector<T> values, const Shape& shape, const std::vector<int>& axes,
                             Combine combine = {}, std::optional<std::type_identity_t<T>> neutral = {}) {
  values.resize(element_count(shape));
  const std::vector<int64_t> steps = indices_along(shape, axes);
  for (const int64_t start : line_starts(shape, axes)) {
    std::optional<T> total;
    for (const int64_t step : steps) {
      const T before = total.value_or(neutral.value_or(T()));
      total = total ? combine(*total, values[start + step]) : values[start + step];
      values[start + step] = neutral ? before : *total;
    }
  }
  return values;
}

/// Calls `check` with shapes whose middle axis is short and long, beside narrow and wide ones, around each edge at
/// which a schedule changes.
inline void for_each_line_shape(int64_t limit, const std::function<void(const Shape&)>& check) {
  std::vector<Shape> shapes = {{0, 5, 3},     {3, 0, 1},     {2, 0, 5},    {3, 5, 0},    {1, 1, 1},     {300, 1, 1},
                               {1, 1, 300},   {1, 3, 700},   {2, 9, 4097}, {1, 70, 257}, {2, 130, 65},  {1, 125, 128},
                               {1, 124, 129}, {1, 257, 64},  {3, 300, 33}, {90, 7, 5},   {5, 1000, 3},  {1, 9001, 2},
                               {1, 600, 32},  {2, 16385, 1}, {3, 3072, 1}, {1, 4, 4099}, {3, 12, 1400}, {4, 11, 35000}};
  for (const int length : {2, 3, 4, 5, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 1023, 2049, 3073}) {
    shapes.push_back({std::min(7000 / length + 1, 601), length, 1});
  }
  for (const int outer : {1, 3}) {
    for (const int inner : {1, 3, 70, 5000}) {
      if (outer * inner * 20 < limit) shapes.push_back({outer, limit / outer / inner, inner});
    }
  }
  for (const Shape& shape : shapes) {
    if (testing::Test::HasFailure()) return;
    SCOPED_TRACE("shape " + to_string(shape));
    if (element_count(shape) <= limit) check(shape);
  }
}

template <class T>
Array shaped(const std::vector<T>& values, const Shape& shape) {
  return asarray(values.data(), shape, dtype_of<T>());
}

/// A view of up to four axes, each of them stepped or reversed or neither, in any order.
inline Array random_view(const Array& elements, std::mt19937& random) {
  Shape shape;
  for (auto rank = 1 + random() % 4; rank > 0; --rank) shape.push_back(1 + static_cast<int>(random() % 9));
  Array view = first(elements, element_count(shape)).reshape(shape);
  std::vector<int> order(shape.size());
  for (int axis = 0; axis < shape.size(); ++axis) {
    order[axis] = axis;
    if (random() % 6 == 0) view = view.slice({.step = random() % 2 == 0 ? 2 : -1}, axis);
  }
  std::shuffle(order.begin(), order.end(), random);
  return view.transpose(order);
}

/// Some axes of an array, in any order.
inline std::vector<int> random_axes(const Array& array, std::mt19937& random) {
  std::vector<int> axes(array.ndim());
  std::iota(axes.begin(), axes.end(), 0);
  std::shuffle(axes.begin(), axes.end(), random);
  axes.resize(1 + random() % axes.size());
  return axes;
}

}  // namespace treadle::test

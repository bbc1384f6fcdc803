#pragma once

#include <numeric>

#include "support/inputs.hpp"

// Dense arrays on the host, with the plainest transpose and matrix product.
namespace treadle::test {

template <class T>
struct Host {
  /// Seeded small integers, whose products and sums are exact in every type.
  static Host random(const Shape& shape, unsigned seed) {
    const std::vector<int> parts = random_numbers<int>(2 * element_count(shape), -4, 5, seed);
    Host host{shape, std::vector<T>(parts.size() / 2)};
    for (size_t k = 0; k < host.values.size(); ++k) {
      if constexpr (std::is_arithmetic_v<T>) {
        host.values[k] = static_cast<T>(parts[k]);
      } else {
        host.values[k] = T(parts[2 * k], parts[2 * k + 1]);
      }
    }
    return host;
  }
  /// 0, 1, 2, ...
  static Host counting(const Shape& shape) {
    Host host{shape, std::vector<T>(element_count(shape))};
    std::iota(host.values.begin(), host.values.end(), T());
    return host;
  }

  Array array() const { return asarray(values.data(), shape, dtype_of<T>()); }

  Host transposed(const std::vector<int>& axes) const {
    std::vector<int64_t> strides(shape.size(), 1), steps;
    for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
    Host result{{}, values};
    for (const int axis : axes) result.shape.push_back(shape[axis]), steps.push_back(strides[axis]);
    for (int64_t flat = 0; flat < values.size(); ++flat) {
      int64_t from = 0, rest = flat;
      for (size_t axis = axes.size(); axis-- > 0; rest /= result.shape[axis])
        from += rest % result.shape[axis] * steps[axis];
      result.values[flat] = values[from];
    }
    return result;
  }

  Shape shape;
  std::vector<T> values;
};

/// The order that swaps the last two of `rank` axes.
inline std::vector<int> last_two_swapped(size_t rank) {
  std::vector<int> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  if (rank > 1) std::swap(axes[rank - 1], axes[rank - 2]);
  return axes;
}

/// NumPy's matmul.
template <class A, class B, class T = decltype(A() * B())>
Host<T> product_of(const Host<A>& a, const Host<B>& b) {
  const auto from_back = [](const Shape& shape, size_t k) {
    return k < shape.size() ? shape[shape.size() - 1 - k] : 1;
  };
  const int64_t rows = from_back(a.shape, 1), terms = a.shape.back(), columns = b.shape.size() > 1 ? b.shape.back() : 1;
  Host<T> result;
  // Where each matrix of the batch starts, in each operand.
  std::vector<std::pair<int64_t, int64_t>> starts = {{0, 0}};
  for (size_t k = std::max(a.shape.size(), b.shape.size()); k-- > 2;) {
    const int64_t a_count = from_back(a.shape, k), b_count = from_back(b.shape, k);
    result.shape.push_back(a_count == 1 ? b_count : a_count);
    for (const auto& [a_start, b_start] : std::exchange(starts, {})) {
      for (int64_t n = 0; n < result.shape.back(); ++n)
        starts.emplace_back(a_start * a_count + n % a_count, b_start * b_count + n % b_count);
    }
  }
  if (a.shape.size() > 1) result.shape.push_back(rows);
  if (b.shape.size() > 1) result.shape.push_back(columns);

  result.values.resize(element_count(result.shape));
  T* sum = result.values.data();
  for (const auto& [a_start, b_start] : starts) {
    const A* left = a.values.data() + a_start * rows * terms;
    const B* right = b.values.data() + b_start * terms * columns;
    for (int64_t element = 0; element < rows * columns; ++element, ++sum) {
      const int64_t i = element / columns, j = element % columns;
      for (int64_t k = 0; k < terms; ++k) *sum += left[i * terms + k] * right[k * columns + j];
    }
  }
  return result;
}

template <class T>
testing::AssertionResult equals(const Array& array, const Host<T>& expected) {
  if (!(array.shape() == expected.shape))
    return testing::AssertionFailure() << "the shape is " << to_string(array.shape()) << ", not "
                                       << to_string(expected.shape);
  return holds(array, expected.values) << " in the shape " << to_string(expected.shape);
}

}  // namespace treadle::test

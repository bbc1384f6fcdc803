#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/data.hpp"

namespace treadle::test {

/// Checks many traced values in one kernel, since compiling kernels is what takes the time. Each work-item is a row.
class Probe {
 public:
  using Column = std::function<Scalar(int row)>;

  /// Traces `body`, runs it on `rows` work-items, and compares all that it expects.
  static void run(int rows, const std::function<void(Probe&)>& body, const Shape& group = {});

  /// A value that the device's compiler cannot foresee.
  Value input(const Column& column);
  Value input(const Scalar& value) {
    return input([&](int) { return value; });
  }

  /// Expects this type and these values. With no `ulps`, the sign of zero counts too.
  void expect(const std::string& label, const Operand& actual, const Column& expected, double ulps = 0);
  void expect(const Operand& actual, const Scalar& expected) {
    expect("", actual, [&](int) { return expected; });
  }

 private:
  struct Expectation {
    std::string label;
    Location where;
    int64_t offset;
    std::vector<Scalar> rows;
    double ulps;
  };

  explicit Probe(int rows) : rows_(rows) {}

  int rows_;
  const View *inputs_ = nullptr, *outputs_ = nullptr;
  std::vector<uint8_t> input_bytes_;
  int64_t output_bytes_ = 0;
  std::vector<Expectation> expectations_;
};

/// An array made without a kernel.
template <class T>
Array filled(const Shape& shape, T value) {
  return asarray(std::vector<T>(element_count(shape), value).data(), shape, dtype_of<T>());
}

/// 0, 1, 2, ... made without a kernel.
template <class T>
Array counting(const Shape& shape) {
  std::vector<T> numbers(element_count(shape));
  for (size_t k = 0; k < numbers.size(); ++k) numbers[k] = static_cast<T>(k);
  return asarray(numbers.data(), shape, dtype_of<T>());
}

}  // namespace treadle::test

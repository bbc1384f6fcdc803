#pragma once

#include "array/call.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "treadle/lang.hpp"

namespace treadle::tree {

using detail::fail;

/// One launch with a work-item for each index. It is traced only for new types and widths, where a lambda given to
/// for_each would be traced on every call. So options are arguments, and an array that is not wanted is empty.
class Step {
 public:
  using Number = detail::Call::ScalarArgument;

  /// A contiguous array as an argument. It is read while tracing.
  struct Table {
    Ref operator[](const Operand& flat) const { return argument()[flat]; }
    Ref operator()(const Operand& row, const Operand& column) const {
      return argument()[cast(row, int64) * width + column];
    }
    Value size() const { return argument().size(); }

    detail::Call::ArrayArgument argument;
    int width;
  };

  /// `name` is a string literal. Kernels are specialised on `dimensions`.
  Step(const char* name, int64_t count, int dimensions = 0) : name_(name), call_(name, count) { call_.mix(dimensions); }

  /// The rows of an array of two axes must be short, since their width is compiled in.
  Table table(const Array& array, std::string_view name);
  Number integer(int64_t value, DType dtype = int64) { return call_.integer(value, dtype); }
  Number real(double value, DType dtype) { return call_.scalar(Scalar(value).astype(dtype)); }

  /// Runs `body(i)` for each int64 index.
  template <class Body>
  void run(const Body& body) {
    constexpr int group = 128;
    const int threads = std::min(group, call_.device().capabilities().max_group_size);
    call_.launch({name_, detail::divide_up(call_.size(), threads), threads},
                 [&] { if_(index() < call_.count(), [&] { body(index()); }); });
  }

 private:
  const char* name_;
  std::vector<detail::StoredPointer> arrays_;
  detail::Call call_;
};

/// The element of an array that may be empty, or else `otherwise`.
Value element_or(const View& array, const Value& position, int otherwise);

/// The memory of an array that has just been made. Filling and copying it need no kernel.
Buffer& memory_of(const Array& array);

/// Replaces int64 counts by the sums before each, and waits for the last of these.
int64_t scan_to_total(const Array& counts);

}  // namespace treadle::tree

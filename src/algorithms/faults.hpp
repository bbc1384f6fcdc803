#pragma once

#include "array/call.hpp"
#include "runtime/fault_log.hpp"

namespace treadle::detail {

/// Lets a call's kernels report bad indices. The queue's next synchronisation raises one of them as an IndexError.
///
///     const Faults faults(call, "the key {} is not below the {} groups; give more groups");
///     call.launch(grid, [&] { ... if_(faults.check(key, groups()), [&] { ... }); ... });
///
/// Reporting stops nothing: the kernel must itself keep away from the memory, and so must the kernels after it.
class Faults {
 public:
  static constexpr const char* bad_index =
      "the index {0} is out of bounds for a length of {1}; it must be at least -{1} and below {1}";

  /// Make it after binding an array, which settles the device. `problem` is a string literal with one `{}` for the
  /// value and then one for the bound. The message starts with `operation`, or else with the call's label.
  explicit Faults(Call& call, const char* problem = bad_index, std::string_view operation = {},
                  FaultKind kind = FaultKind::index);

  /// For a Code: `bind` calls the first, and `emit` the second.
  static void bind(Call& call, const char* problem, std::string_view operation, FaultKind kind = FaultKind::index);
  explicit Faults(Cursor& cursor);

  // While tracing. Any work-item may call these, any number of times, with integers of any type.

  void report(const Value& value, const Value& bound) const;
  /// Whether `0 <= value < bound`. If not, it is reported.
  Value check(const Value& value, const Value& bound) const;

  struct Position {
    /// An int64 that means nothing unless it is valid.
    Value at;
    Value is_valid;
  };
  /// Where an index points along an axis, counting from the end if it is negative. If nowhere, it is reported.
  Position locate(const Value& index, const Value& extent) const;

 private:
  std::function<View()> record_;
  std::function<Value()> code_;
};

/// Whether `0 <= value < bound`, for an integer of any type and a bound that is not negative.
Value is_below(const Value& value, const Value& bound);

}  // namespace treadle::detail

#pragma once

#include "array/call.hpp"

namespace treadle::detail {

/// A positive argument of a call, by which its kernels divide with one multiplication.
class Divisor {
 public:
  struct Division {
    Value quotient, remainder;
  };

  /// Dividends lie between 0 and `largest`.
  Divisor(Call& call, int64_t divisor, int64_t largest);

  // While tracing.
  /// An int32 if both numbers fit one, else an int64; and so are the results.
  Value operator()() const { return divisor_(); }
  Division divide(const Value& dividend) const;

  /// For a Code that has the divisor as an int64: `bind` calls the first, and `emit` the second.
  static void bind(Call& call, int64_t divisor);
  static Division divide(Cursor& cursor, const Value& dividend, const Value& divisor);

 private:
  Call::ScalarArgument divisor_{}, multiplier_{}, shift_{};
};

}  // namespace treadle::detail

#pragma once

#include "array/call.hpp"

namespace treadle::detail {

/// A positive argument of a call, by which its kernels divide cheaply.
class Divisor {
 public:
  /// Dividends lie between 0 and `largest`.
  Divisor(Call& call, int64_t divisor, int64_t largest);

  // While tracing.
  /// An int32 if both numbers fit one, else an int64; and so are the results.
  Value operator()() const { return divisor_(); }
  struct Division {
    Value quotient, remainder;
  };
  Division divide(const Value& dividend) const;

 private:
  bool is_narrow_;
  Call::ScalarArgument divisor_, multiplier_{}, shift_{};
};

}  // namespace treadle::detail

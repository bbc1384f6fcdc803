#include "algorithms/axes/divisor.hpp"

#include <bit>

#include "array/settings.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::detail {

Divisor::Divisor(Call& call, int64_t divisor, int64_t largest)
    : is_narrow_(std::max(divisor, largest) <= INT32_MAX && !settings().wide_indices),
      divisor_(call.integer(divisor, is_narrow_ ? int32 : int64)) {
  if (!is_narrow_) return;
  // The multiplier is 2^(31 + shift) / divisor, rounded up (Granlund and Montgomery, 1994).
  const int shift = static_cast<int>(std::bit_width(static_cast<uint64_t>(divisor - 1)));
  multiplier_ = call.integer(((int64_t{1} << (31 + shift)) - 1) / divisor + 1, uint32);
  shift_ = call.integer(shift, uint32);
}

Divisor::Division Divisor::divide(const Value& dividend) const {
  const Value divisor = divisor_(), whole = cast(dividend, divisor.dtype());
  const Value quotient =
      is_narrow_ ? cast(mul_hi(2U * cast(whole, uint32), multiplier_()) >> (shift_() & 31U), int32) : whole / divisor;
  return {quotient, whole - quotient * divisor};
}

}  // namespace treadle::detail

#pragma once

#include <bit>

#include "array/call.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::detail {

/// Divides 64-bit indices by a run-time number with one multiplication (Granlund and Montgomery, 1994).
class Divider {
 public:
  /// For Code::bind. `number` must be positive.
  static void bind(Call& call, int64_t number) {
    __extension__ using Wide = unsigned __int128;
    const auto divisor = static_cast<uint64_t>(number);
    const int shift = static_cast<int>(std::bit_width(divisor - 1));
    call.use_integer(static_cast<int64_t>((Wide((uint64_t{1} << shift) - divisor) << 64) / divisor + 1));
    call.use_integer(shift);
  }

  explicit Divider(Cursor& cursor) : multiplier_(cursor.scalar()), shift_(cursor.scalar()) {}

  /// `index` must not be negative.
  Value divide(const Value& index) const {
    const Value dividend = cast(index, uint64);
    return cast((mul_hi(dividend, cast(multiplier_, uint64)) + dividend) >> (shift_ & 63), int64);
  }

 private:
  Value multiplier_, shift_;
};

}  // namespace treadle::detail

// For a dividend n below 2^b, n / d is n * m >> (b + s), where 2^s is d rounded up to a power of two and m is
// 2^(b + s) / d rounded up (Granlund and Montgomery, 1994). Here b is 31 or 63.

#include "array/divisor.hpp"

#include <bit>

#include "array/settings.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::detail {
namespace {

int shift_for(int64_t divisor) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(divisor - 1))); }

int64_t multiplier_for(int64_t divisor, int bits) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<int64_t>(((Wide{1} << (bits + shift_for(divisor))) - 1) / static_cast<uint64_t>(divisor) + 1);
}

Divisor::Division divide_by(const Value& dividend, const Value& divisor, const Value& multiplier, const Value& shift) {
  const DType dtype = divisor.dtype(), bits = dtype == int32 ? uint32 : uint64;
  const Value whole = cast(dividend, dtype), high = mul_hi(2U * cast(whole, bits), cast(multiplier, bits));
  const Value quotient = cast(high >> (dtype == int32 ? shift & 31U : shift & 63U), dtype);
  return {quotient, whole - quotient * divisor};
}

}  // namespace

Divisor::Divisor(Call& call, int64_t divisor, int64_t largest) {
  const bool is_narrow = std::max(divisor, largest) <= INT32_MAX && !settings().wide_indices;
  divisor_ = call.integer(divisor, is_narrow ? int32 : int64);
  multiplier_ = call.integer(multiplier_for(divisor, is_narrow ? 31 : 63), is_narrow ? uint32 : uint64);
  shift_ = call.integer(shift_for(divisor), uint32);
}

Divisor::Division Divisor::divide(const Value& dividend) const {
  return divide_by(dividend, divisor_(), multiplier_(), shift_());
}

void Divisor::bind(Call& call, int64_t divisor) {
  call.use_integer(multiplier_for(divisor, 63));
  call.use_integer(shift_for(divisor));
}

Divisor::Division Divisor::divide(Cursor& cursor, const Value& dividend, const Value& divisor) {
  const Value multiplier = cursor.scalar(), shift = cursor.scalar();
  return divide_by(dividend, divisor, multiplier, shift);
}

}  // namespace treadle::detail

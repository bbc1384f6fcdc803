#include "algorithms/sort/key.hpp"

#include <limits>

#include "core/fail.hpp"
#include "lang/access.hpp"

namespace treadle::detail {
namespace {

int width_of(DType dtype) { return dtype == bool_ ? 1 : static_cast<int>(8 * dtype.size()); }

uint64_t low_bits(int count) { return count == 0 ? 0 : ~uint64_t{0} >> (64 - count); }

Value bits_as(DType dtype, uint64_t bits) { return constant(dtype, Scalar(bits).astype(dtype), Location()); }

}  // namespace

KeyOrder::KeyOrder(std::string_view label, DType dtype, const SortOptions& options)
    : dtype(dtype), bits(options.key_bits.value_or(width_of(dtype))), is_descending(options.descending) {
  if (!dtype.is_number()) {
    fail<TypeError>("{}: keys of {} have no order; compute a number from them, or use merge_sort", label, dtype);
  }
  if (dtype.is_floating() && bits != width_of(dtype)) {
    fail<TypeError>("{}: key_bits is {}, but all bits of {} keys count; leave it out", label, bits, dtype);
  }
  if (bits < 0 || bits > width_of(dtype)) {
    fail<ValueError>("{}: key_bits is {}; for keys of {} it must be 0 to {}", label, bits, dtype, width_of(dtype));
  }
}

KeyCoder::KeyCoder(Call& call, const KeyOrder& order) : order_(order) {
  call.mix(order.dtype.id() << 1 | order.is_descending);
  if (order.bits < width_of(order.dtype)) {
    mask_ = call.integer(static_cast<int64_t>(low_bits(order.bits)), order.code_type());
  }
}

Value KeyCoder::operator()(const Value& key) const {
  if (order_.dtype.kind() == Kind::real) return code_of_real(key);
  const DType type = order_.code_type();
  const int width = width_of(order_.dtype);
  const bool has_sign = order_.dtype.kind() == Kind::signed_integer && !mask_;
  const uint64_t flips = (has_sign ? uint64_t{1} << (width - 1) : 0) ^ (order_.is_descending ? low_bits(width) : 0);
  const Value code = flips == 0 ? cast(key, type) : cast(key, type) ^ bits_as(type, flips);
  if (mask_) return code & (*mask_)();
  return has_sign && width < 32 ? code & bits_as(type, low_bits(width)) : code;
}

/// Magnitudes count away from the middle of the codes, which gives both zeros the same one.
Value KeyCoder::code_of_real(const Value& key) const {
  const DType type = order_.code_type();
  const int width = width_of(order_.dtype);
  const uint64_t infinity = width == 32 ? 0x7f800000 : 0x7ff0000000000000;
  const Value raw = bit_cast(key, type), middle = bits_as(type, uint64_t{1} << (width - 1));
  const Value magnitude = raw & bits_as(type, low_bits(width - 1));
  const Value comes_early = order_.is_descending ? raw < middle : raw >= middle;
  return where(magnitude > bits_as(type, infinity), bits_as(type, low_bits(width)),
               where(comes_early, middle - magnitude, middle + magnitude));
}

Value KeyCoder::last_key() const {
  const DType dtype = order_.dtype;
  if (dtype.kind() == Kind::real) return constant(dtype, std::numeric_limits<float>::quiet_NaN(), Location());
  const uint64_t sign = dtype.kind() == Kind::signed_integer && !mask_ ? uint64_t{1} << (width_of(dtype) - 1) : 0;
  return bits_as(dtype, order_.is_descending ? sign : ~sign);
}

}  // namespace treadle::detail

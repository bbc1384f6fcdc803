#include "core/promotion.hpp"

#include "core/composite.hpp"
#include "core/fail.hpp"
#include "core/finer_errors.hpp"
#include "core/symbols.hpp"

namespace treadle {
namespace detail {
namespace {

/// Boolean, integer, real, complex.
int category(DType number) { return number.is_integer() ? 1 : static_cast<int>(number.kind()); }

DType promote_integers(DType a, DType b, Rules rules) {
  if (a.kind() == b.kind()) return a.size() >= b.size() ? a : b;
  if (a.kind() == Kind::unsigned_integer) std::swap(a, b);
  if (a.size() > b.size()) return a;
  if (b != uint64) return integer_type(true, 2 * b.size());
  return rules == Rules::arrays ? float64 : uint64;
}

DType promote_strong(DType a, DType b, Rules rules) {
  if (a.kind() < b.kind()) std::swap(a, b);
  if (b == bool_) return a;
  if (a.is_integer()) return promote_integers(a, b, rules);
  const bool is_double = real_type(a) == float64 || real_type(floating_type(b, rules)) == float64;
  const DType real = is_double ? float64 : float32;
  return a.kind() == Kind::complex ? complex_type(real) : real;
}

DType promote_weak(DType strong, DType weak, Rules rules) {
  if (category(weak) <= category(strong)) return strong;
  if (strong.kind() == Kind::real) return complex_type(strong);
  if (rules == Rules::kernels) return weak;
  return weak.is_integer() ? int64 : weak.kind() == Kind::real ? float64 : complex128;
}

/// For types whose parts correspond.
bool holds_for_parts(bool (*test)(DType, DType), DType from, DType to) {
  const int distinct = from.kind() == Kind::array ? 1 : from.count();
  for (int k = 0; k < distinct; ++k) {
    if (!test(part_type(from, k), part_type(to, k))) return false;
  }
  return true;
}

}  // namespace

DType integer_type(bool is_signed, int64_t bytes) {
  return DType(&number_types[(is_signed ? 1 : 5) + __builtin_ctzll(bytes)]);
}

Typed promote(Typed a, Typed b, Rules rules) {
  if (a.dtype == b.dtype) return {a.dtype, a.weak && b.weak};
  if (b.dtype.kind() == Kind::vector) std::swap(a, b);
  if (a.dtype.kind() == Kind::vector) {
    if (b.dtype.kind() == Kind::vector && b.dtype.count() != a.dtype.count()) return {};
    const DType lane = promote({a.dtype.element()}, {lane_type(b.dtype), b.weak}, rules).dtype;
    return {lane && lane.kind() != Kind::complex ? DType::vector(lane, a.dtype.count()) : DType()};
  }
  if (!a.dtype.is_number() || !b.dtype.is_number()) return {};
  if (a.weak == b.weak) return {promote_strong(a.dtype, b.dtype, rules), a.weak};
  return {a.weak ? promote_weak(b.dtype, a.dtype, rules) : promote_weak(a.dtype, b.dtype, rules)};
}

DType floating_type(DType dtype, Rules rules) {
  if (dtype.kind() == Kind::vector) return DType::vector(floating_type(dtype.element(), rules), dtype.count());
  if (dtype.is_floating()) return dtype;
  return rules == Rules::arrays && dtype.size() > 2 ? float64 : float32;
}

bool widens(DType from, DType to) {
  if (from != to && parts_correspond(from, to)) return holds_for_parts(widens, from, to);
  if (lane_type(from).kind() == Kind::signed_integer && lane_type(to).kind() == Kind::unsigned_integer) return false;
  return promote({from}, {to}, Rules::kernels).dtype == to;
}

bool converts(DType from, DType to) {
  if (from.kind() == Kind::vector) return to.kind() == Kind::vector && to.count() == from.count();
  if (from == to) return true;
  if (from.is_number()) return lane_type(to).is_number();
  return parts_correspond(from, to) && holds_for_parts(converts, from, to);
}

bool keeps_kind(DType from, DType to) {
  if (from == to) return true;
  if (parts_correspond(from, to)) return holds_for_parts(keeps_kind, from, to);
  return converts(from, to) && category(lane_type(from)) <= category(lane_type(to));
}

bool fits(const Scalar& value, DType to) {
  to = lane_type(to);
  if (!value.dtype().is_integer() || !to.is_integer() || value.dtype() == to) return true;
  if (value.is_stand_in()) {
    // The types that were chosen count on it, so each replay must check.
    convert_argument(value, to, [] { return "replay: the type in which a scalar parameter is used"; });
    return true;
  }
  const auto is_negative = [](const Scalar& x) { return x.as<double>() < 0; };
  const Scalar converted = value.astype(to);
  return converted.as<uint64_t>() == value.as<uint64_t>() && is_negative(converted) == is_negative(value);
}

Scalar convert_argument(const Scalar& value, DType to, const std::function<std::string()>& describe) {
  if (!value.dtype()) fail<TypeError>("{} is {}, but got an empty Scalar", describe(), to);
  if (value.is_stand_in()) {
    return derive_from(value, [to, what = describe()](const Scalar& given) {
      return convert_argument(given, to, [&] { return what; });
    });
  }
  if (value.dtype() != to && parts_correspond(value.dtype(), to)) {
    std::vector<Scalar> parts;
    for (int k = 0; k < to.count(); ++k) {
      const auto describe_part = [&] { return fmt::format("{}: part {}", describe(), k); };
      parts.push_back(convert_argument(value[k], part_type(to, k), describe_part));
    }
    return assemble_scalar(to, parts);
  }
  if (!keeps_kind(value.dtype(), to)) {
    // A whole real for an integer, or 0 and 1 for a boolean, lose nothing.
    // Saturation gives 2^63 - 1 for 2^63, which rounds back to it as a double.
    const bool is_exact = value.dtype().is_number() && to.is_number() &&
                          !(to.is_integer() && value.as<double>() >= (to == uint64 ? 0x1p64 : 0x1p63)) &&
                          value.astype(to).as<std::complex<double>>() == value.as<std::complex<double>>();
    if (!is_exact) fail<TypeError>("{} is {}, but got the {} {}", describe(), to, value.dtype(), to_string(value));
  }
  if (!fits(value, to)) fail<OverflowError>("{} is {}, which cannot hold {}", describe(), to, to_string(value));
  return value.astype(to);
}

DType tuple_type(std::span<const DType> parts) {
  std::vector<Field> fields;
  for (const DType part : parts) fields.push_back({fmt::format("f{}", fields.size()), part});
  return DType::record("", std::move(fields));
}

DType part_type(DType whole, int position) {
  return whole.kind() == Kind::record ? whole.fields()[position].dtype : whole.element();
}

int64_t part_offset(DType whole, int position) {
  return whole.kind() == Kind::record ? whole.fields()[position].offset : position * whole.element().size();
}

}  // namespace detail

DType result_type(DType a, DType b) {
  const DType result = a && b ? detail::promote({a}, {b}, detail::Rules::arrays).dtype : DType();
  if (!result) detail::fail<TypeError>("result_type: {} and {} have no common type", a, b);
  return result;
}

}  // namespace treadle

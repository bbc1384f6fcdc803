// Parameters that differ from element to element. The device does for each what parameters.cpp does on the host.

#include <numbers>

#include "algorithms/faults.hpp"
#include "array/expression.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "lang/access.hpp"
#include "random/parameters.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

using std::numbers::pi;

/// The next real above a finite one. Unlike nextafter, it vectorises.
Value real_above(const Value& x) {
  const DType word = x.dtype() == float32 ? uint32 : uint64;
  return bit_cast(where(x < 0, bit_cast(x, word) - 1, bit_cast(abs(x), word) + 1), x.dtype());
}

/// An integer of 65 bits, which holds those of every type.
struct Bound {
  static Bound of(const Value& value) { return {value < 0, cast(value, uint64)}; }
  Value is_below(const Bound& other) const {
    return where(is_negative == other.is_negative, bits < other.bits, is_negative);
  }

  Value is_negative, bits;
};

struct CheckedPair {
  Value first, second, is_good;
};

/// The pair is the lower bound and the number of values, as words.
CheckedPair checked_range(const Bound& low, const Bound& high, Endpoint endpoint, DType dtype) {
  const bool is_closed = endpoint == Endpoint::included, is_signed = dtype.kind() == Kind::signed_integer;
  const Bound last = is_closed ? high : Bound{high.is_negative | (high.bits == 0), high.bits - 1};
  const uint64_t greatest = dtype == bool_ ? 1 : UINT64_MAX >> (64 - 8 * dtype.size() + is_signed);
  const Value fits = ((low.bits > (is_signed ? ~greatest - 1 : UINT64_MAX)) | !low.is_negative) &
                     (last.is_negative | (last.bits <= greatest));
  const DType word = dtype.size() == 8 ? uint64 : uint32;
  return {cast(low.bits, word), cast(last.bits - low.bits + 1, word),
          fits & (is_closed ? !high.is_below(low) : low.is_below(high))};
}

CheckedPair checked_reals(Family family, const Value& first, const Value& second) {
  if (family == Family::uniform) return {first, second, isfinite(second - first) & (real_above(first) < second)};
  const Value is_good = isfinite(first) & isfinite(second) & (second >= 0);
  if (family == Family::gamma) return {first, second, is_good & (first >= 0)};
  if (family == Family::normal) return {first, second, is_good};
  Var mu = first;
  if_(abs(first) > pi, [&] { mu = mod(first + pi, 2 * pi) - pi; });
  return {mu, second, is_good};
}

/// In the order of Family.
constexpr const char* pair_problems[] = {
    "low and high must be finite, with a value of the dtype between them, but are not at element {}",
    "the range from low to high must hold values, and only those of the dtype, but does not at element {}",
    "loc must be finite, and scale finite and not negative, but they are not at element {}",
    "shape and scale must be finite and not negative, but are not at element {}",
    "mu must be finite, and kappa finite and not negative, but they are not at element {}"};

class CheckedPairs final : public Code {
 public:
  CheckedPairs(const Law& law, const Shape& shape, DType drawn)
      : Code(Form::other, pair_type(law.family, drawn), shape),
        label_(law.label()),
        family_(law.family),
        endpoint_(law.endpoint),
        drawn_(drawn),
        given_(zip({parameter(law, 0), parameter(law, 1)}).code()) {}

  void bind(Call& call, const Binding& binding) const override {
    call.mix(tag_of(*this) | static_cast<uint64_t>(endpoint_));
    given_->bind(call, {.in_space = binding.in_space});
    Faults::bind(call, pair_problems[static_cast<int>(family_)], label_, FaultKind::value);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    const Value given = given_->emit(cursor, index, {});
    const Faults faults(cursor);
    const CheckedPair pair =
        family_ == Family::integers
            ? checked_range(Bound::of(given[0]), Bound::of(given[1]), endpoint_, drawn_)
            : checked_reals(family_, cast(given[0], part_type(dtype, 0)), cast(given[1], part_type(dtype, 1)));
    if_(!pair.is_good, [&] { faults.report(index.flat, index.flat); });
    return tuple({where(pair.is_good, pair.first, 0), where(pair.is_good, pair.second, 1)});
  }

 private:
  static DType pair_type(Family family, DType drawn) {
    const DType word = drawn.size() == 8 ? uint64 : uint32;
    return tuple_type(family == Family::integers ? std::array{word, word} : std::array{drawn, real_type(drawn)});
  }

  /// The host rounds a real number, since the device may lack float64.
  Source parameter(const Law& law, int position) const {
    const Code& code = *law.given[position];
    if (broadcast_shapes(code.shape, shape) != shape) {
      fail<ValueError>("{}: {} has the shape {}, which does not broadcast to the shape {} that is drawn", label_,
                       law.parameter_name(position), code.shape, shape);
    }
    if (family_ == Family::integers || !Law::is_number(code)) return Source(law.given[position]);
    return static_cast<const Constant&>(code).value.astype(part_type(dtype, position));
  }

  const char* label_;
  Family family_;
  Endpoint endpoint_;
  DType drawn_;
  CodePointer given_;
};

}  // namespace

CodePointer checked_pairs(const Law& law, const Shape& shape, DType dtype) {
  return std::make_shared<const CheckedPairs>(law, shape, dtype);
}

Words derived_parameters(Family family, const Value& first, const Value& second) {
  switch (family) {
    case Family::uniform: return {first, second - first, real_above(first), -real_above(-second)};
    case Family::integers: return {first, second, (~second + 1) % maximum(second, 1)};
    case Family::normal:
      if (first.dtype().kind() == Kind::real) return {first, first, second};
      return {real(first), imag(first), second * (1 / std::numbers::sqrt2)};
    case Family::gamma: {
      const Value d = first + where(first < 1, cast(2.0 / 3, first.dtype()), -1.0 / 3);
      return {d, 1 / (3 * sqrt(d)), second, where(first < 1, 1 / abs(first), 0)};
    }
    default: {
      const Value least = 0.5 + 0.25 / (sqrt(0.25 + second * second) + second), sum = least / 2 + second;
      return {first, sqrt(least / 2) / sqrt(sum), least, least * (second / sum)};
    }
  }
}

}  // namespace treadle::detail

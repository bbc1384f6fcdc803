#include <bit>

#include "lang/probe.hpp"

namespace treadle::test {
namespace {

__extension__ using Wide = __int128;

Scalar wrapped(Wide value, DType type) { return {type, &value}; }

Wide widened(const Scalar& x) {
  return x.dtype().kind() == Kind::signed_integer ? Wide(x.as<int64_t>()) : Wide(x.as<uint64_t>());
}

constexpr int samples = 12, rows = samples * samples;

Wide nth_sample(DType type, int k) {
  const int bits = 8 * static_cast<int>(type.size());
  const Wide half = Wide(1) << (bits - 1);
  const Wide values[samples] = {0, 1, -1, 2, -7, 3, 100, bits - 1, bits, half, half - 1, half / 3 + half};
  return widened(wrapped(values[k], type));
}

Wide floor_quotient(Wide a, Wide b) { return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0)); }

Wide power(Wide a, Wide b) {
  if (b < 0) return a == 1 || (a == -1 && b % 2 == 0) ? 1 : a == -1 ? -1 : 0;
  if (b == 0) return 1;
  const auto root = static_cast<uint64_t>(power(a, b / 2));
  return root * root * static_cast<uint64_t>(b % 2 == 0 ? 1 : a);
}

Wide low_product(Wide a, Wide b) { return static_cast<uint64_t>(a) * static_cast<uint64_t>(b); }

/// Every pair of awkward values of two types.
struct Pairs {
  Pairs(Probe& probe, DType first, DType second)
      : probe(probe),
        first(first),
        second(second),
        a(probe.input([&](int row) { return wrapped(nth_sample(first, row / samples), first); })),
        b(probe.input([&](int row) { return wrapped(nth_sample(second, row % samples), second); })) {}

  void expect(const Operand& actual, DType type, const std::function<Wide(Wide, Wide)>& reference) const {
    probe.expect(std::string(first.name()) + " with " + std::string(second.name()), actual, [&](int row) {
      return wrapped(reference(nth_sample(first, row / samples), nth_sample(second, row % samples)), type);
    });
  }

  Probe& probe;
  DType first, second;
  Value a, b;
};

#define CHECK_INTEGERS(traced, type, reference) \
  pairs.expect(traced, type, [&]([[maybe_unused]] Wide a, [[maybe_unused]] Wide b) -> Wide { return reference; })

void check_comparisons(const Pairs& pairs) {
  const Value a = pairs.a, b = pairs.b;
  CHECK_INTEGERS(a == b, bool_, a == b);
  CHECK_INTEGERS(a != b, bool_, a != b);
  CHECK_INTEGERS(a < b, bool_, a < b);
  CHECK_INTEGERS(a <= b, bool_, a <= b);
  CHECK_INTEGERS(a > b, bool_, a > b);
  CHECK_INTEGERS(a >= b, bool_, a >= b);
}

void check_operations(Probe& probe, DType type) {
  const Pairs pairs(probe, type, type);
  const Value a = pairs.a, b = pairs.b;
  const int bits = 8 * static_cast<int>(type.size());
  if (bits < 32 || type.kind() == Kind::unsigned_integer) {
    CHECK_INTEGERS(a + b, type, a + b);
    CHECK_INTEGERS(a - b, type, a - b);
    CHECK_INTEGERS(a * b, type, low_product(a, b));
  } else {
    CHECK_INTEGERS(a % 999 * (b % 999) + a / 4 - b / 4, type, a % 999 * (b % 999) + a / 4 - b / 4);
  }
  CHECK_INTEGERS(-a, type, -a);
  CHECK_INTEGERS(abs(a) < 0, bool_, widened(wrapped(a < 0 ? -a : a, type)) < 0);
  CHECK_INTEGERS(abs(a), type, a < 0 ? -a : a);
  CHECK_INTEGERS(a / b, type, b == 0 ? 0 : a / b);
  CHECK_INTEGERS(a % b, type, b == 0 ? 0 : a % b);
  CHECK_INTEGERS(a / 0 + a % 0, type, 0);
  CHECK_INTEGERS(floor_divide(a, b), type, floor_quotient(a, b));
  CHECK_INTEGERS(mod(a, b), type, b == 0 ? 0 : a - b * floor_quotient(a, b));
  CHECK_INTEGERS((a & b) ^ (~a | 5), type, (a & b) ^ (~a | 5));
  CHECK_INTEGERS(a << b, type, b < 0 || b >= bits ? 0 : low_product(a, Wide(1) << b));
  CHECK_INTEGERS(a >> b, type, a >> (b < 0 || b >= bits ? bits : b));
  CHECK_INTEGERS(a >> 3, type, a >> 3);
  CHECK_INTEGERS(a << 64, type, 0);
  CHECK_INTEGERS(minimum(a, b), type, std::min(a, b));
  CHECK_INTEGERS(maximum(a, b), type, std::max(a, b));
  CHECK_INTEGERS(pow(a, b), type, power(a, b));
  CHECK_INTEGERS(!a, bool_, a == 0);
  CHECK_INTEGERS(a < b, bool_, a < b);
  if (bits < 32) return;
  const uint64_t mask = ~uint64_t{0} >> (64 - bits);
  CHECK_INTEGERS(popcount(a), type, std::popcount(static_cast<uint64_t>(a) & mask));
  CHECK_INTEGERS(clz(a), type, std::countl_zero(static_cast<uint64_t>(a) & mask) - (64 - bits));
  // Halving one factor keeps the reference's product within 127 bits.
  CHECK_INTEGERS(mul_hi(a, b >> 1), type, (a * (b >> 1)) >> bits);
}

TEST(Integers, SignedOperations) {
  Probe::run(rows, [](Probe& probe) {
    for (const DType type : {int8, int16, int32, int64}) check_operations(probe, type);
  });
}

TEST(Integers, UnsignedOperations) {
  Probe::run(rows, [](Probe& probe) {
    for (const DType type : {uint8, uint16, uint32, uint64}) check_operations(probe, type);
  });
}

TEST(Integers, MixedTypesKeepTheirValues) {
  Probe::run(rows, [](Probe& probe) {
    check_comparisons({probe, int32, uint32});
    check_comparisons({probe, int64, uint64});
    check_comparisons({probe, uint64, int8});
    {
      const Pairs pairs(probe, int8, uint8);
      CHECK_INTEGERS(pairs.a * pairs.b, int16, a * b);
      CHECK_INTEGERS(pairs.b < 300, bool_, true);
      CHECK_INTEGERS(pairs.b == -1, bool_, false);
      CHECK_INTEGERS((pairs.a < 0) + (pairs.b > 2), int32, (a < 0) + (b > 2));
      CHECK_INTEGERS(~(pairs.a < 0) ^ (pairs.b > 2), bool_, (a >= 0) != (b > 2));
      CHECK_INTEGERS(where(pairs.a, pairs.b, 7), uint8, a != 0 ? b : 7);
    }
    const Pairs pairs(probe, uint64, int32);
    CHECK_INTEGERS(pairs.a > -1, bool_, true);
    CHECK_INTEGERS(pairs.b < ~uint64_t{0}, bool_, true);
    CHECK_INTEGERS(pairs.a + pairs.b, uint64, a + b);
    CHECK_INTEGERS(pairs.b / -1, int32, -b);
    CHECK_INTEGERS(pairs.b == INT32_MIN, bool_, b == INT32_MIN);
    CHECK_INTEGERS(cast(pairs.a, int64) == INT64_MIN, bool_, a == Wide(1) << 63);
    for (const DType type : {int8, uint8, int16, uint16, uint32, int64, uint64})
      CHECK_INTEGERS(cast(pairs.b, type), type, b);
  });
}

void check_saturation(DType real) {
  static const std::vector<double> values = {
      0,       -0.0,   0.99,   -0.99,        -1,      2.5,           -2.5,   127.5,   128,    -128.5,   -129,
      255.5,   256,    32768,  -32769,       65535.5, 0x1p31 - 128,  0x1p31, -0x1p31, 0x1p32, -3e9,     0x1p63,
      -0x1p63, 0x1p64, 1.5e19, 0x1p31 - 0.5, 1e30,    0x1p63 - 1024, -1e30,  NAN,     -NAN,   INFINITY, -INFINITY};
  Probe::run(static_cast<int>(values.size()), [&](Probe& probe) {
    const auto value = [&](int row) { return Scalar(values[row]).astype(real); };
    const Value x = probe.input(value);
    for (const DType type : {int8, uint8, int16, uint16, int32, uint32, int64, uint64}) {
      const bool is_signed = type.kind() == Kind::signed_integer;
      const Wide end = Wide(1) << (8 * type.size() - is_signed);
      probe.expect("cast", cast(x, type), [&](int row) {
        const double number = std::clamp(value(row).as<double>(), -1e30, 1e30);
        return wrapped(std::isnan(number) ? 0 : std::clamp<Wide>(Wide(number), is_signed ? -end : 0, end - 1), type);
      });
    }
    probe.expect("truth", cast(x, bool_), [&](int row) { return values[row] != 0; });
    probe.expect(cast(-1e30, int16), int16_t{-32768});
  });
}

TEST(Casts, FloatsTruncateAndSaturateWithNanAsZero) { check_saturation(float32); }

TEST(Casts, DoublesTruncateAndSaturateWithNanAsZero) {
  REQUIRE_FLOAT64();
  check_saturation(float64);
}

}  // namespace
}  // namespace treadle::test

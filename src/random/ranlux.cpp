#include "random/ranlux.hpp"

#include "lang/access.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

constexpr int digit_count = 24, short_lag = 10, digit_bits = 24, digit_mask = (1 << digit_bits) - 1;

/// Its digits, lowest first.
using Residue = std::array<uint32_t, digit_count>;

/// The product of two residues, by b^24 = b^10 - 1.
Residue times(const Residue& a, const Residue& b) {
  std::array<int64_t, size_t{2} * digit_count> columns{};
  for (int i = 0; i < digit_count; ++i) {
    for (int j = 0; j < digit_count; ++j) columns[i + j] += int64_t{a[i]} * b[j];
  }
  const auto fold = [&](int k) {
    columns[k - digit_count + short_lag] += columns[k];
    columns[k - digit_count] -= std::exchange(columns[k], 0);
  };
  for (int k = 2 * digit_count - 2; k > digit_count; --k) fold(k);
  do {
    fold(digit_count);
    for (int k = 0; k < digit_count; ++k) {
      columns[k + 1] += columns[k] >> digit_bits;
      columns[k] &= digit_mask;
    }
  } while (columns[digit_count] != 0);
  Residue product;
  std::copy_n(columns.begin(), digit_count, product.begin());
  return product;
}

/// The same on the device.
Value traced_times(const Var& a, const Var& b) {
  Var columns(DType::array(int64, 2 * digit_count));
  for_(Loop::rolled, digit_count, [&](Value i) {
    for_(digit_count, [&](Value j) { columns[i + j] += cast(cast(a[i], uint64) * cast(b[j], uint64), int64); });
  });
  const auto fold = [&](const Value& k) {
    columns[k - digit_count + short_lag] += columns[k];
    columns[k - digit_count] -= columns[k];
    columns[k] = 0;
  };
  for_(2 * digit_count - 2, digit_count - 1, -1, fold);
  Var product(a.dtype()), is_settled = false;
  while_([&] { return !is_settled; },
         [&] {
           Var carry(int64);
           for_(digit_count, [&](Value k) {
             const Value sum = columns[k] + carry;
             columns[k] = sum & digit_mask;
             product[k] = cast(sum & digit_mask, uint32);
             carry = sum >> digit_bits;
           });
           columns[short_lag] += carry;
           columns[0] -= carry;
           is_settled = carry == 0;
         });
  return product;
}

/// `base` to the power of `high` 2^64 + `low`.
Residue raised(const Residue& base, uint64_t high, uint64_t low) {
  Residue power = {1};
  for (int bit = high != 0 ? 127 : 63; bit >= 0; --bit) {
    power = times(power, power);
    if (((bit < 64 ? low : high) >> bit % 64 & 1) != 0) power = times(power, base);
  }
  return power;
}

/// What takes a residue to the next block, attempt, subsequence and seed.
struct Leaps {
  explicit Leaps(Engine engine) {
    static constexpr int block_steps[] = {24, 48, 100, 224, 404};
    // The inverse of b is b^24 - b^23 - b^10 + b^9 + 1.
    Residue step = {1};
    std::fill(step.begin() + short_lag - 1, step.end(), digit_mask);
    step[short_lag - 1] = 1;
    step.back() = digit_mask - 1;
    block = raised(step, 0, block_steps[static_cast<int>(engine) - static_cast<int>(Engine::ranlux0)]);
    attempt = raised(block, 1, 0);
    subsequence = raised(attempt, 0, uint64_t{1} << 32);
    seed = raised(attempt, 1, 0);
  }

  Residue block, attempt, subsequence, seed;
};

Value residue_of(std::span<const Value> digits) {
  return make(DType::array(uint32, digit_count), {digits.begin(), digits.end()});
}

Value residue_of(const Residue& digits) {
  Words values;
  for (const uint32_t digit : digits) values.push_back(constant(uint32, digit, Location()));
  return residue_of(values);
}

/// The next 24 values of the recurrence, packed four to three words.
Words words_after(const Value& residue) {
  Words values, words;
  Value borrow = constant(uint32, 0, Location());
  for (int k = 0; k < digit_count; ++k) {
    const Value difference = (k < short_lag ? Value(0) : values[k - short_lag]) - residue[k] - borrow;
    values.push_back(difference & digit_mask);
    borrow = difference >> 31;
    if (k % 4 != 0) words.push_back(values[k - 1] >> 8 * (k % 4 - 1) | values[k] << 8 * (4 - k % 4));
  }
  return words;
}

}  // namespace

std::vector<Scalar> ranlux_key(const random::State& state) {
  // This takes some hundred products, and most calls go on from the one before.
  thread_local random::State known;
  thread_local Residue start;
  const random::State wanted = {state.engine, state.seed, state.subsequence};
  if (wanted != known) {
    // Low powers have long runs of equal digits, so the first seed lies 2^64 seeds on.
    const Leaps leaps(state.engine);
    start = times(raised(leaps.seed, 1, state.seed), raised(leaps.subsequence, 0, state.subsequence));
    known = wanted;
  }
  std::vector<Scalar> key;
  for (const uint32_t digit : start) key.push_back(Scalar::of(digit));
  return key;
}

Blocks ranlux_blocks(Engine engine, std::span<const Value> key) {
  struct Place {
    Var residue, block;
  };
  const auto place = std::make_shared<Place>(Place{residue_of(key), Var(uint64)});
  const Function product([](Value factors) { return tuple({traced_times(factors[0], factors[1])}); });
  const auto multiply = [product](const Value& a, const Value& b) { return product(tuple({a, b}))[0]; };
  return [place, multiply, leaps = Leaps(engine)](const Value& block, const Value& attempt) {
    Var leap = residue_of(leaps.block), distance = block - place->block;
    place->block = block;
    while_([&] { return distance != 0; },
           [&] {
             if_((distance & 1) != 0, [&] { place->residue = multiply(place->residue, leap); });
             distance >>= 1;
             if_(distance != 0, [&] { leap = multiply(leap, leap); });
           });
    Var residue = place->residue;
    for_(Loop::rolled, attempt, [&](Value) { residue = multiply(residue, residue_of(leaps.attempt)); });
    return words_after(residue);
  };
}

}  // namespace treadle::detail

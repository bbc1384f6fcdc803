#include "algorithms/sort/digit_choice.hpp"

#include <cmath>

#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Passes drop out in pairs, as they move the keys back and forth, and the last one goes besides.
constexpr int digits_below(int sketch) { return 3 + 2 * sketch; }

}  // namespace

Value bin_in_row(const DigitTiling& tiling, const Value& code, int row) {
  if (row < tiling.passes) return cast(code >> row * tiling.digit_bits, int32) & (tiling.digits() - 1);
  const Value high = code >> digits_below(row - tiling.passes) * tiling.digit_bits;
  // This is MurmurHash3's mixer. A weaker one would spread evenly spaced keys too evenly, and so hide their runs.
  const Value word = cast(high, uint32) + cast(high >> 32, uint32) * 0x9e3779b9U;
  const Value product = (word ^ word >> 16) * 0x85ebca6bU;
  return cast((product ^ product >> 13) * 0xc2b2ae35U >> (32 - tiling.digit_bits), int32);
}

/// With runs of r keys, a bin strays from its share by about the root of r times that share, and the fullest by three
/// times as much.
int64_t most_in_sketch_bin(const DigitTiling& tiling, int64_t length) {
  const int64_t share = length / tiling.digits();
  return share + static_cast<int64_t>(3 * std::sqrt(radix_tuning().longest_usual_tie * share));
}

Value unsorted_digits(const DigitTiling& tiling, const Value& findings, const Value& passes) {
  Value unsorted = 0;
  for (int sketch = 0; sketch < tiling.sketches; ++sketch) {
    const Value has_short_runs = (findings >> (passes + sketch) & 1) == 0;
    const Value saves_passes = popcount(~findings & ((1U << digits_below(sketch)) - 1)) >= 3;
    unsorted = where(has_short_runs & saves_passes, digits_below(sketch), unsorted);
  }
  return unsorted;
}

/// The first pass must run for its Sources, and the last, or what takes its place, for its Sinks.
Value digit_of_pass(const DigitTiling& tiling, const Value& findings, const Value& pass, const Value& passes) {
  const Value unsorted = unsorted_digits(tiling, findings, passes), settles = cast(unsorted > 0, int32);
  const Value needless = (findings & ((1U << passes) - 1)) | ((1U << unsorted) - 1);
  Var taken = pass;
  if_(needless != 0, [&] {
    const Value idle = maximum(minimum(cast(popcount(needless), int32) - settles, passes - 2), 0) & ~1;
    const Value turn = where(pass == 0, 0, where(pass > idle, pass - idle, -1));
    Var dropped = 0;
    taken = -1;
    for_(Loop::rolled, passes, [&](Value digit) {
      if_(((needless >> digit & 1) != 0) & (dropped < idle + settles), [&] { dropped += 1; }).else_([&] {
        taken = where(digit - dropped == turn, digit, taken);
      });
    });
  });
  return taken;
}

}  // namespace treadle::detail

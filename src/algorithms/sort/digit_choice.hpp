#pragma once

#include "algorithms/sort/digit_pass.hpp"

// Which digits get a pass is decided on the device, from the word of findings that counting leaves.
//
// A digit that is the same in all keys needs none. Nor do the low digits of wide keys if few keys tie in the others,
// as those few can be settled by comparing them. To find out, counting also fills a sketch for each number of low
// digits that might be left so: the counts of a hash of the others. Keys that tie go to one bin together, so long runs
// of them show as a bin with more than its share.
namespace treadle::detail {

/// A row of counts is that of a digit, or after those a sketch's. Its bit of the findings is set if a bin holds more
/// than all keys but one, or than a sketch may.
Value bin_in_row(const DigitTiling& tiling, const Value& code, int row);
int64_t most_in_sketch_bin(const DigitTiling& tiling, int64_t length);

/// How many low digits are left to `settle_ties`, which then takes the place of the last pass; or else 0.
Value unsorted_digits(const DigitTiling& tiling, const Value& findings, const Value& passes);

/// The digit of a pass, or -1 if it has nothing to do.
Value digit_of_pass(const DigitTiling& tiling, const Value& findings, const Value& pass, const Value& passes);

}  // namespace treadle::detail

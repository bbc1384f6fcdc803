#pragma once

#include <cmath>
#include <optional>
#include <string_view>

#include "treadle/core/dtype.hpp"

// Each of these reads a whole word, whatever the locale.
namespace treadle::detail {

/// A number as C or Fortran writes it, NaN and infinities included.
std::optional<double> parse_real(std::string_view word);
std::optional<int64_t> parse_integer(std::string_view word);
/// Only digits.
std::optional<int64_t> parse_count(std::string_view word);
/// T, True or 1, or their opposites, in any case.
std::optional<bool> parse_logical(std::string_view word);

/// A number as a spreadsheet writes it, with what it shows of the file's habits.
struct Numeral {
  double value;
  /// '.', ',', or 0 if it has neither.
  char decimal;
  /// Whether that mark might separate thousands instead, as in "1,234".
  bool is_doubtful;
};

/// Unless `decimal` is given, the last point or comma is the decimal mark.
std::optional<Numeral> parse_numeral(std::string_view word, std::optional<char> decimal = {});

/// Whether a finite number is not so as a `dtype`.
inline bool overflows(double value, DType dtype) {
  return dtype == float32 && std::isinf(static_cast<float>(value)) && std::isfinite(value);
}

}  // namespace treadle::detail

#pragma once

#include <iosfwd>
#include <string>

#include "treadle/array/array.hpp"

namespace treadle {

/// These have the names and defaults of NumPy's print options.
struct PrintOptions {
  /// The most digits after the point.
  int precision = 8;
  /// An array of more elements is summarised, as `edgeitems` positions at each end of each axis.
  int64_t threshold = 1000;
  int edgeitems = 3;
  /// In characters.
  int linewidth = 75;
  /// Whether small numbers round to 0, instead of bringing in exponents.
  bool suppress = false;
};

/// The text of NumPy's `str`. It waits for the device, from which it fetches only the elements that it shows.
std::string to_string(const Array& array, const PrintOptions& options = {});
/// Writes that text, with the default options.
std::ostream& operator<<(std::ostream& stream, const Array& array);

}  // namespace treadle

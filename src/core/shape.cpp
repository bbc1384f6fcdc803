#include "treadle/core/shape.hpp"

#include <limits>

#include "core/fail.hpp"

namespace treadle {

using detail::fail;

int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  bool empty = false;
  for (const int64_t extent : shape) {
    if (extent < 0) fail<ValueError>("the shape {} has a negative extent", shape);
    empty |= extent == 0;
    // Strides skip empty axes, so the product of the others must fit too.
    if (extent > 0 && __builtin_mul_overflow(count, extent, &count)) {
      fail<ValueError>("the shape {} has more than 2^63 - 1 elements", shape);
    }
  }
  return empty ? 0 : count;
}

std::string to_string(const Shape& shape) {
  std::string text = "(";
  for (const int64_t extent : shape) text += (text.size() > 1 ? ", " : "") + std::to_string(extent);
  return text + (shape.size() == 1 ? ",)" : ")");
}

Range::Range(int64_t start, int64_t stop, int64_t step) : start(start), stop(stop), step(step) {
  if (step == 0) fail<ValueError>("range: the step from {} to {} is 0", start, stop);
}

int64_t Range::size() const {
  if (step > 0 ? start >= stop : start <= stop) return 0;
  const auto from = static_cast<uint64_t>(start), to = static_cast<uint64_t>(stop), by = static_cast<uint64_t>(step);
  const uint64_t count = step > 0 ? (to - from - 1) / by + 1 : (from - to - 1) / -by + 1;
  if (count > std::numeric_limits<int64_t>::max()) {
    fail<ValueError>("range: {} to {} has more than 2^63 - 1 elements", start, stop);
  }
  return static_cast<int64_t>(count);
}

Range Slice::resolve(int64_t extent) const {
  if (step == 0) fail<ValueError>("slice: the step is 0");
  const int64_t lowest = step > 0 ? 0 : -1, highest = lowest + extent;
  const auto clip = [&](int64_t end) { return std::clamp(end < 0 ? end + extent : end, lowest, highest); };
  return {start ? clip(*start) : (step > 0 ? lowest : highest), stop ? clip(*stop) : (step > 0 ? highest : lowest),
          step};
}

}  // namespace treadle

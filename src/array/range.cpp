#include "array/range.hpp"

#include "array/call.hpp"
#include "core/fail.hpp"

namespace treadle::detail {

void bind_range(Call& call, const Range& range) {
  // A step of 1 is worth its own kernel, since only that one touches neighbouring memory.
  call.mix(1 + (range.step == 1));
  for (const int64_t value : {range.start, range.stop, range.step}) call.use_integer(value);
}

TracedRange emit_range(Cursor& cursor, const Range& range, const Value& flat) {
  const Value start = cursor.scalar(), stop = cursor.scalar(), step = cursor.scalar();
  return {start, stop, step, start + (range.step == 1 ? flat : flat * step)};
}

void require_covers(const Code& array, std::string_view name, const Range& range, std::string_view label) {
  const int64_t count = range.size();
  if (count == 0) return;
  for (const int64_t index : {range.start, range.start + (count - 1) * range.step}) {
    if (index < 0 || index >= array.size) {
      fail<IndexError>("{}: the index reaches {}, but {} has {} elements", label, index, name, array.size);
    }
  }
}

}  // namespace treadle::detail

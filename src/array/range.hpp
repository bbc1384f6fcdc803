#pragma once

#include "array/code.hpp"

// Code whose index runs over a Range instead of from 0.
namespace treadle::detail {

struct TracedRange {
  Value start, stop, step;
  /// The integer at the call's flat index.
  Value index;
};

void bind_range(Call& call, const Range& range);
TracedRange emit_range(Cursor& cursor, const Range& range, const Value& flat);

/// Throws IndexError if code that surely touches `name[i]` for each index of the range would run off the array.
void require_covers(const Code& array, std::string_view name, const Range& range, std::string_view label);

}  // namespace treadle::detail

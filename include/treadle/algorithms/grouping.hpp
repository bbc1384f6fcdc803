#pragma once

#include "treadle/algorithms/lists.hpp"

namespace treadle {

/// One list for each key from 0 up to `key_count`, of the values that have that key, in their order. The keys are
/// integers along one axis, and one out of range raises IndexError at the next synchronisation. `index_type` is that of
/// the starts.
List group_by_key(Source keys, Source values, int64_t key_count, DType index_type = int64);

}  // namespace treadle

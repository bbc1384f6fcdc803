#pragma once

#include "cuda.hpp"

namespace bench::cuda {

/// For uint32_t, uint64_t and float.
template <class Key>
Work sort_keys(const Key* keys, Key* sorted, int64_t size);
Work sort_pairs(const uint32_t* keys, const uint32_t* values, uint32_t* sorted_keys, uint32_t* sorted_values,
                int64_t size);

}  // namespace bench::cuda

#include <cub/device/device_radix_sort.cuh>

#include "cuda.cuh"
#include "sort_peers.hpp"

namespace bench::cuda {

template <class Key>
Work sort_keys(const Key* keys, Key* sorted, int64_t size) {
  return with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, sorted, static_cast<int>(size), 0, 8 * sizeof(Key),
                                          stream());
  });
}
template Work sort_keys(const uint32_t*, uint32_t*, int64_t);
template Work sort_keys(const uint64_t*, uint64_t*, int64_t);
template Work sort_keys(const float*, float*, int64_t);
template Work sort_keys(const double*, double*, int64_t);

Work sort_pairs(const uint32_t* keys, const uint32_t* values, uint32_t* sorted_keys, uint32_t* sorted_values,
                int64_t size) {
  return with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys, values, sorted_values,
                                           static_cast<int>(size), 0, 32, stream());
  });
}

}  // namespace bench::cuda

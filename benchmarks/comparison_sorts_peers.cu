#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "comparison_sorts_peers.hpp"
#include "cuda.cuh"

namespace bench::cuda {
namespace {

template <class T>
Work merge_sort_of(const T* x, T* out, int64_t size) {
  return with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceMergeSort::SortKeysCopy(scratch, bytes, x, out, static_cast<int>(size), ::cuda::std::less<T>(),
                                              stream());
  });
}

}  // namespace

Work merge_sort(const uint32_t* x, uint32_t* out, int64_t size) { return merge_sort_of(x, out, size); }

Work merge_sort(const double* x, double* out, int64_t size) { return merge_sort_of(x, out, size); }

Work segmented_sort(const uint32_t* x, uint32_t* out, int64_t size, const int64_t* offsets, int64_t segments) {
  return with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceSegmentedSort::StableSortKeys(scratch, bytes, x, out, size, segments, offsets, offsets + 1,
                                                    stream());
  });
}

}  // namespace bench::cuda

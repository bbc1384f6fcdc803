#include "array/recording.hpp"

#include "core/layout.hpp"

namespace treadle::detail {

void ArrayRecording::capture(const Stored& array, bool is_written) {
  if (array.size == 0 || has_made(array.storage->buffer.block())) return;
  for (auto [known, end] = positions_.equal_range(array.storage.get()); known != end; ++known) {
    Captured& same = captured[known->second];
    if (!same.array->coincides_with(array)) continue;
    same.is_written |= is_written;
    return;
  }
  positions_.emplace(array.storage.get(), captured.size());
  captured.push_back({moved(array, array.storage, 0), is_written});
}

Array stand_in(DType dtype, const Shape& shape, const Strides& strides, int64_t offset_bytes, Device device) {
  const int64_t bytes =
      element_count(shape) > 0 ? offset_bytes + (reach_of(shape, strides).highest + 1) * dtype.size() : 0;
  auto storage = std::make_shared<Storage>(stand_in_buffer(bytes, device));
  return Array(std::make_shared<const Stored>(std::move(storage), offset_bytes, dtype, shape, strides));
}

StoredPointer moved(const Stored& array, std::shared_ptr<Storage> storage, int64_t origin) {
  return std::make_shared<const Stored>(std::move(storage), origin + array.offset, array.dtype, array.shape,
                                        array.strides, array.is_writeable);
}

}  // namespace treadle::detail

#pragma once

#include "array/stored.hpp"
#include "runtime/recording.hpp"

namespace treadle::detail {

/// A Recording that also keeps the arrays which its steps use, and which it did not make. All recordings are such.
class ArrayRecording : public Recording {
 public:
  struct Captured {
    StoredPointer array;
    bool is_written;
  };

  /// Call this for each array that a launch or a copy is about to use.
  static void note(const Stored& array, bool is_written) {
    if (Recording* recording = current()) [[unlikely]]
      static_cast<ArrayRecording*>(recording)->capture(array, is_written);
  }

  std::vector<Captured> captured;

 private:
  void capture(const Stored& array, bool is_written);

  std::unordered_multimap<const Storage*, size_t> positions_;
};

/// An array without memory, whose first element is at this offset.
Array stand_in(DType dtype, const Shape& shape, const Strides& strides, int64_t offset_bytes, Device device);

/// The same elements, as they would lie in other memory whose byte `origin` corresponds to byte 0 of the array's own.
StoredPointer moved(const Stored& array, std::shared_ptr<Storage> storage, int64_t origin);

}  // namespace treadle::detail

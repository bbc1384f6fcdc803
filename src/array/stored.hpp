#pragma once

#include <atomic>

#include "array/code.hpp"

namespace treadle::detail {

class Lazy;

/// Memory that arrays share, and the lazy arrays that must be computed before it changes.
class Storage {
 public:
  Storage(int64_t bytes, Device device) : buffer(bytes, device) {}
  explicit Storage(Buffer buffer) : buffer(std::move(buffer)) {}

  void add_reader(const std::shared_ptr<const Lazy>& reader);
  /// Call this before any write.
  void evaluate_readers() {
    if (has_readers_.load(std::memory_order_acquire)) evaluate_listed_readers();
  }

  Buffer buffer;
  /// How many others may write it unseen.
  std::atomic<int64_t> sharers = 0;

 private:
  void evaluate_listed_readers();
  /// Takes readers off the end of the list while they are gone or are `computed`, and gives the next, if any.
  std::shared_ptr<const Lazy> newest_reader(const std::shared_ptr<const Lazy>& computed);

  std::vector<std::weak_ptr<const Lazy>> readers_;
  std::atomic<bool> has_readers_ = false;
};

/// An array whose elements are in memory.
class Stored final : public Code {
 public:
  Stored(std::shared_ptr<Storage> storage, int64_t offset, DType dtype, const Shape& shape, Strides strides,
         bool is_writeable = true);

  void bind(Call& call, const Binding& binding) const override;
  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override;

  Device device() const { return storage->buffer.device(); }
  /// Whether both have the same bytes at each index.
  bool coincides_with(const Stored& other) const;
  /// False only if they surely share no byte.
  bool may_overlap(const Stored& other) const {
    return storage == other.storage && begin < other.end && other.begin < end && !interleaves_with(other);
  }

  std::shared_ptr<Storage> storage;
  /// In bytes from the start of the storage: the first element, and the range that holds all elements.
  int64_t offset, begin = 0, end = 0;
  Strides strides;
  bool is_contiguous, is_writeable;

 private:
  bool interleaves_with(const Stored& other) const;
};

using StoredPointer = std::shared_ptr<const Stored>;

/// The elements of a stored or lazy array, computed if need be.
StoredPointer stored(const CodePointer& array);

/// Throws the ValueError for a write to an array that is not writeable.
[[noreturn]] void refuse_write(std::string_view label, const Stored& array);

}  // namespace treadle::detail

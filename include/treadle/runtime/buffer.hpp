#pragma once

#include <cstdint>

#include "treadle/runtime/device.hpp"

namespace treadle {

namespace detail {
struct Block;
}

/// Owns uninitialised device memory from the pool, aligned to at least 128 bytes. It may be destroyed while work on it
/// is in flight. Transfers are ordered on Queue::current(device()); offsets and sizes are in bytes, and are checked.
class Buffer {
 public:
  /// Throws MemoryError if the device lacks the memory even after the pool has given back its own.
  explicit Buffer(int64_t bytes, Device device = Device::current());
  /// Takes over a block of at least `bytes`.
  Buffer(detail::Block& block, int64_t bytes);
  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer();

  /// In bytes.
  int64_t size() const { return size_; }
  Device device() const { return device_; }

  /// The host memory may be reused as soon as this returns.
  void write(const void* from, int64_t bytes, int64_t offset = 0);
  /// Waits for the data, and raises any error that the device found in earlier work.
  void read(void* to, int64_t bytes, int64_t offset = 0) const;
  /// Copies from a buffer on any device. Ranges within one buffer must not overlap.
  void copy_from(const Buffer& from, int64_t bytes, int64_t from_offset = 0, int64_t offset = 0);
  /// Clears every byte.
  void zero();

  /// A CUdeviceptr, cl_mem or host address; null when the size is 0.
  void* native_handle() const;
  /// Null when the size is 0.
  detail::Block* block() const { return block_; }

 private:
  Device device_;
  int64_t size_;
  detail::Block* block_;
};

}  // namespace treadle

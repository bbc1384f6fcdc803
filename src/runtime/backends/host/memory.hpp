#pragma once

#include <cstdint>

namespace treadle::detail::host {

/// Memory aligned to 128 bytes, with `margin` bytes (whole pages) of nothing either side. Null if this process's
/// allocations would pass usable_memory_bytes: Linux would grant them, and kill the process once it touched them.
void* allocate_memory(int64_t bytes, int64_t margin = 0);
void free_memory(void* memory, int64_t bytes, int64_t margin = 0) noexcept;

/// These share large blocks among the threads of the pool. The blocks of a copy may overlap.
void copy_memory(void* to, const void* from, int64_t bytes);
void fill_memory(void* to, unsigned char byte, int64_t bytes);

/// Zeroed addresses that take memory only where they are written, with a page below them that cannot be touched.
class Reservation {
 public:
  /// Throws MemoryError.
  explicit Reservation(int64_t bytes);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  char* data() const { return data_; }

 private:
  char* data_;
  int64_t bytes_;
};

}  // namespace treadle::detail::host

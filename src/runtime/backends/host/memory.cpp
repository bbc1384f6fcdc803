#include "runtime/backends/host/memory.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "runtime/backends/host/machine.hpp"
#include "runtime/backends/host/thread_pool.hpp"

namespace treadle::detail::host {
namespace {

constexpr int64_t alignment = 128;
/// A multiple of every system's page size.
constexpr int64_t page = 64 << 10;
constexpr int64_t huge_page = 2 << 20;

// Arrays that all started on a huge page would compete for the same cache sets, element by element, and loads from
// one would wait on stores to another that share the low 12 bits of their address.
constexpr int64_t stagger_step = 4096 + 9 * alignment;
constexpr int64_t stagger_count = 12;
static_assert(stagger_step * stagger_count <= page);

std::atomic<int64_t> allocated_bytes = 0;

char* map(int64_t bytes, int flags) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return memory == MAP_FAILED ? nullptr : static_cast<char*>(memory);
}

int64_t huge_length(int64_t bytes) { return round_up(bytes, page) + page; }

void* allocate_huge(int64_t bytes) {
  const int64_t length = huge_length(bytes);
  char* mapped = map(length + huge_page, 0);
  if (!mapped) return nullptr;
  const int64_t skipped = -reinterpret_cast<uintptr_t>(mapped) % huge_page;
  char* start = mapped + skipped;
  if (skipped > 0) munmap(mapped, skipped);
  munmap(start + length, huge_page - skipped);
  madvise(start, length, MADV_HUGEPAGE);
  static std::atomic<uint64_t> blocks = 0;
  return start + blocks++ % stagger_count * stagger_step;
}

void* allocate_unlimited(int64_t bytes, int64_t margin) {
  if (margin > 0) {
    char* mapped = map(bytes + 2 * margin, MAP_NORESERVE);
    return mapped ? mapped + margin : nullptr;
  }
  return bytes >= huge_page ? allocate_huge(bytes) : std::aligned_alloc(alignment, round_up(bytes, alignment));
}

/// Calls `action(offset, bytes)` on parts that make up a block.
template <class Action>
void in_parts(int64_t bytes, const Action& action) {
  constexpr int64_t unit = 128 << 10, least_shared = 1 << 20;
  if (bytes < least_shared) return action(0, bytes);
  const int64_t units = divide_up(bytes, unit);
  ThreadPool::shared().run(units, units, [&](int64_t first, int64_t end) {
    action(first * unit, std::min(end * unit, bytes) - first * unit);
  });
}

}  // namespace

void* allocate_memory(int64_t bytes, int64_t margin) {
  if (bytes > usable_memory_bytes()) return nullptr;
  const bool fits = (allocated_bytes += bytes) <= usable_memory_bytes();
  void* memory = fits ? allocate_unlimited(bytes, margin) : nullptr;
  if (!memory) allocated_bytes -= bytes;
  return memory;
}

void free_memory(void* memory, int64_t bytes, int64_t margin) noexcept {
  allocated_bytes -= bytes;
  char* start = static_cast<char*>(memory);
  if (margin > 0) {
    munmap(start - margin, bytes + 2 * margin);
  } else if (bytes >= huge_page) {
    munmap(start - reinterpret_cast<uintptr_t>(start) % huge_page, huge_length(bytes));
  } else {
    std::free(memory);
  }
}

void copy_memory(void* to, const void* from, int64_t bytes) {
  if (std::abs(reinterpret_cast<intptr_t>(to) - reinterpret_cast<intptr_t>(from)) < bytes) {
    std::memmove(to, from, bytes);
    return;
  }
  in_parts(bytes, [=](int64_t offset, int64_t part) {
    std::memcpy(static_cast<char*>(to) + offset, static_cast<const char*>(from) + offset, part);
  });
}

void fill_memory(void* to, unsigned char byte, int64_t bytes) {
  in_parts(bytes, [=](int64_t offset, int64_t part) { std::memset(static_cast<char*>(to) + offset, byte, part); });
}

Reservation::Reservation(int64_t bytes) : data_(map(page + bytes, MAP_NORESERVE)), bytes_(bytes) {
  if (!data_) {
    fail<MemoryError>("launch: cannot reserve {} bytes of addresses for work-items; raise `ulimit -v`", bytes);
  }
  mprotect(data_, page, PROT_NONE);
  data_ += page;
  madvise(data_, bytes, MADV_NOHUGEPAGE);
}

Reservation::~Reservation() { munmap(data_ - page, page + bytes_); }

}  // namespace treadle::detail::host

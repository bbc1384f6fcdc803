#pragma once

#include <cstdint>
#include <string>

// What this process may use of the machine that it runs on.
namespace treadle::detail::host {

/// TREADLE_THREADS, else the least of OMP_NUM_THREADS, the CPU affinity and the cgroup's CPU quota.
int usable_threads();

/// Physical memory, or the cgroup's limit if that is less.
int64_t usable_memory_bytes();

int64_t last_level_cache_bytes();

int simd_bytes();

std::string processor_name();

/// Text that differs between processors for which the compiler's "native" means different things.
const std::string& processor_features();

/// Tells the processor that this thread is spinning.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace treadle::detail::host

#pragma once

#include "runtime/backends/host/library.hpp"

namespace treadle::detail::cpu {

inline constexpr int max_group_size = 1024;
inline constexpr int64_t local_memory_bytes = 1 << 20;

/// A kernel loaded for the CPU.
struct Kernel final : host::Library {
  Kernel(const KernelText& text, std::string_view binary);

  int group_size;
  bool needs_fibers, is_brief;
};

/// Runs groups [first, end) on this thread, one after another. Throws if their items cannot have the stacks they need.
void run_groups(const Kernel& kernel, const void* const* arguments, int64_t first, int64_t end, int64_t local_bytes);

}  // namespace treadle::detail::cpu

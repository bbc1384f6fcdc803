#pragma once

#include <span>
#include <string_view>

#include "runtime/backend.hpp"
#include "treadle/runtime/buffer.hpp"

// How the layers above compile and run kernels.
namespace treadle::detail {

/// A kernel loaded on one device. It lasts as long as the process.
class Program;

Dialect dialect_of(Device device);
/// Whether kernels may use multiply_add_matrices.
bool has_matrix_units(Device device);

/// Loads a kernel from the cache in memory or on disk, or else compiles it. Throws CompileError, which starts with
/// `label` and quotes the user's line.
const Program& build_program(Device device, const KernelText& kernel, std::string_view label);

/// The value for one of a kernel's parameters.
struct LaunchArgument {
  /// A scalar's bytes; null for a pointer.
  const void* scalar = nullptr;
  /// Null for an empty array.
  Block* block = nullptr;
  /// In bytes from the block's start: where the pointer points, and what the kernel may touch.
  int64_t offset = 0, begin = 0, end = 0;
  bool is_written = false;
  /// Not 0 for a stand-in scalar; see Symbols.
  uint32_t symbol = 0;
};

/// What a backend needs of it.
LaunchValue value_of(const LaunchArgument& argument);

struct Launch {
  /// The name in profiles, NVTX ranges and errors.
  std::string_view label;
  int64_t groups = 0;
  int64_t local_bytes = 0;
  /// The traffic that profiles report.
  int64_t bytes_moved = 0;
  std::span<const LaunchArgument> arguments;
};

inline constexpr int64_t max_groups = (int64_t{1} << 31) - 1;

/// Enqueues a kernel on this thread's current queue for the program's device. No groups means no work; more than
/// `max_groups` is a ValueError. This is the warm path: it allocates nothing.
void launch(const Program& program, const Launch& work);

/// Enqueues a copy to the first argument's bytes from the second's, or else a clearing of the only one's.
void transfer(std::span<const LaunchArgument> arguments);

/// At least `bytes` of memory, private to this thread's current queue on `device`, through which the groups of one
/// launch signal to each other. It starts as zeros and is zeroed again after a device error and at least every 2^28
/// uses; in between, it holds what the last kernel left. That lets kernels tag entries with a launch count instead of
/// clearing them. The pointer keeps the buffer alive should another thread outgrow it.
std::shared_ptr<const Buffer> signal_memory(Device device, int64_t bytes, int64_t uses = 1);

}  // namespace treadle::detail

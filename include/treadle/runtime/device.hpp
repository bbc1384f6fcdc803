#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace treadle {

namespace detail {
class DeviceState;
}

/// What a device can do. Algorithms choose their schedule by these, never by the backend's name.
struct Capabilities {
  /// Whether work should come as tiles shared by many work-items (GPUs) or as chunks for single threads (CPUs).
  bool prefers_tiles = false;
  /// Multiprocessors or threads.
  int compute_units = 1;
  /// The most work-items in one group.
  int max_group_size = 1;
  /// Lanes that shuffle and vote together; 1 on a device without subgroups.
  int subgroup_size = 1;
  /// The width of a CPU's vector registers.
  int simd_bytes = 16;
  /// Local memory that one group may use.
  int64_t local_memory_bytes = 0;
  /// All the device's memory, and the most that one buffer may take.
  int64_t memory_bytes = 0;
  int64_t max_buffer_bytes = 0;
  /// The last-level cache.
  int64_t cache_bytes = 0;
  /// The most that the arguments of one launch may take.
  int64_t max_argument_bytes = 1024;
  /// Whether kernels may use double precision, and atomic operations on 64 bits.
  bool has_float64 = false;
  bool has_atomics64 = false;
  /// Whether store_streaming saves memory traffic.
  bool has_streaming_stores = false;
  /// Whether a group that has started keeps running, and its atomics and fenced stores reach other groups.
  bool groups_communicate = false;
};

/// What a device's memory pool holds, in bytes.
struct MemoryUsage {
  /// Held by live buffers.
  int64_t in_use = 0;
  /// Freed, and kept for reuse.
  int64_t cached = 0;
  /// The most that was in use since the start or Device::reset_peak_memory.
  int64_t peak = 0;
};

/// A GPU, the CPU or the simulator. It is one pointer wide, and stays valid as long as the process.
class Device {
 public:
  /// Opens "cuda", "cuda:1", "opencl", "opencl:1", "cpu", "sim", "sim:wide" or "sim:minimal".
  /// Throws DeviceError, with the reason, if that device is missing.
  explicit Device(std::string_view id);
  explicit Device(detail::DeviceState& state) : state_(&state) {}

  /// The device of this thread's current queue: that of the innermost Use, else TREADLE_DEVICE, else the best present.
  static Device current();
  /// Every device that can be used here, best first, without the simulator.
  static std::vector<Device> all();

  /// Such as "cuda:0".
  const std::string& id() const;
  /// The product's name.
  const std::string& name() const;
  /// They never change.
  const Capabilities& capabilities() const;

  /// What the memory pool holds now.
  MemoryUsage memory_usage() const;
  /// Lowers the peak to what is in use now.
  void reset_peak_memory() const;
  /// Gives the pool's cached memory, and that of constants which nothing uses, back to the system.
  void release_memory() const;
  /// Makes the pool throw MemoryError rather than hold more than `bytes`. A negative limit removes it.
  void limit_memory(int64_t bytes) const;

  bool operator==(const Device&) const = default;
  detail::DeviceState& state() const { return *state_; }

 private:
  detail::DeviceState* state_;
};

}  // namespace treadle

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace treadle::detail::sim {

enum class Access { read, write, atomic_read, atomic_write };

/// Finds accesses to one group's local memory that no barrier orders, whichever of them happens to run first.
class RaceDetector {
 public:
  static constexpr int max_items = 1024;

  /// The earlier of two accesses that race.
  struct Conflict {
    int item;
    Access access;
  };

  /// Starts a launch. `lanes` is a power of two.
  void watch(const char* memory, int lanes);
  void barrier() { barrier_time_ = tick(); }
  void subgroup_barrier(int item) { subgroup_barrier_times_[subgroup_of(item)] = tick(); }
  /// Notes an access. A plain one must not have happened yet.
  std::optional<Conflict> touch(int item, int64_t offset, int64_t bytes, Access access);

 private:
  static constexpr int time_bits = 21;

  /// Who made an access, and when. Time advances at each barrier of either kind.
  struct Stamp {
    uint32_t time : time_bits = 0;
    uint32_t item : 10 = 0;
    uint32_t is_read : 1 = 0;
  };

  /// Two of any number of accesses, chosen so that what races with any of them races with one of these.
  struct Witnesses {
    Stamp latest, other;
  };

  /// The history of a few bytes that have always been accessed together.
  struct Cell {
    Stamp write;
    Witnesses reads, atomics;
    /// The contents at the last access, if that was a plain read.
    std::optional<uint32_t> value_read;
  };

  int subgroup_of(uint32_t item) const { return item >> lane_bits_; }
  uint32_t tick();
  bool precedes(Stamp earlier, uint32_t item) const;
  void add(Witnesses& witnesses, Stamp stamp) const;
  std::optional<Conflict> conflict_in(const Cell& cell, int item, Access access) const;
  uint32_t value_of(int64_t cell) const;
  void split_cells();

  const char* memory_ = nullptr;
  int lane_bits_ = 0;
  /// A cell covers 2^cell_bits_ bytes: four, until the kernel makes a narrower access.
  int cell_bits_ = 2;
  std::vector<Cell> cells_;
  uint32_t time_ = 1, barrier_time_ = 1;
  std::vector<uint32_t> subgroup_barrier_times_;
};

}  // namespace treadle::detail::sim

#include "runtime/backends/sim/race_detector.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace treadle::detail::sim {

void RaceDetector::watch(const char* memory, int lanes) {
  memory_ = memory;
  lane_bits_ = std::countr_zero(static_cast<unsigned>(lanes));
  cell_bits_ = 2;
  cells_.clear();
  subgroup_barrier_times_.assign(max_items / lanes, 0);
}

uint32_t RaceDetector::tick() {
  if (++time_ < 1U << time_bits) return time_;
  // Forgetting may hide a race, but cannot invent one.
  cells_.clear();
  std::ranges::fill(subgroup_barrier_times_, 0);
  return time_ = barrier_time_ = 1;
}

inline bool RaceDetector::precedes(Stamp earlier, uint32_t item) const {
  if (earlier.time < barrier_time_ || earlier.item == item) return true;
  return subgroup_of(earlier.item) == subgroup_of(item) && earlier.time < subgroup_barrier_times_[subgroup_of(item)];
}

inline void RaceDetector::add(Witnesses& witnesses, Stamp stamp) const {
  // An access from another subgroup is the better witness, as no subgroup barrier can order it.
  const bool is_foreign = subgroup_of(witnesses.latest.item) != subgroup_of(stamp.item);
  if (!precedes(witnesses.latest, stamp.item) && (is_foreign || precedes(witnesses.other, stamp.item))) {
    witnesses.other = witnesses.latest;
  }
  witnesses.latest = stamp;
}

inline std::optional<RaceDetector::Conflict> RaceDetector::conflict_in(const Cell& cell, int item,
                                                                       Access access) const {
  if (!precedes(cell.write, item)) return Conflict{static_cast<int>(cell.write.item), Access::write};
  if (access == Access::write || access == Access::atomic_write) {
    for (const Stamp read : {cell.reads.latest, cell.reads.other}) {
      if (!precedes(read, item)) return Conflict{static_cast<int>(read.item), Access::read};
    }
  }
  if (access == Access::read || access == Access::write) {
    for (const Stamp atomic : {cell.atomics.latest, cell.atomics.other}) {
      if (precedes(atomic, item) || (atomic.is_read && access == Access::read)) continue;
      return Conflict{static_cast<int>(atomic.item), atomic.is_read ? Access::atomic_read : Access::atomic_write};
    }
  }
  return std::nullopt;
}

inline uint32_t RaceDetector::value_of(int64_t cell) const {
  static_assert(std::endian::native == std::endian::little);
  uint32_t word;
  std::memcpy(&word, memory_ + (cell << cell_bits_), sizeof word);
  return word & (UINT32_MAX >> (32 - (8 << cell_bits_)));
}

void RaceDetector::split_cells() {
  --cell_bits_;
  std::vector<Cell> halves(2 * cells_.size());
  for (size_t k = 0; k < halves.size(); ++k) {
    halves[k] = cells_[k / 2];
    halves[k].value_read.reset();
  }
  cells_ = std::move(halves);
}

std::optional<RaceDetector::Conflict> RaceDetector::touch(int item, int64_t offset, int64_t bytes, Access access) {
  while (((offset | bytes) & ((1 << cell_bits_) - 1)) != 0) split_cells();
  const int64_t end = (offset + bytes) >> cell_bits_;
  if (std::ssize(cells_) < end) cells_.resize(end);

  const Stamp stamp = {time_, static_cast<uint32_t>(item), access == Access::atomic_read};
  for (int64_t k = offset >> cell_bits_; k < end; ++k) {
    Cell& cell = cells_[k];
    // g++ reports only the read of `*p += 1`. The write shows as a change since then.
    if (cell.value_read && access != Access::atomic_write && *cell.value_read != value_of(k)) {
      cell.write = cell.reads.latest;
    }
    cell.value_read.reset();
    if (const auto conflict = conflict_in(cell, item, access)) return conflict;

    if (access == Access::write) {
      cell.write = stamp;
    } else if (access == Access::read) {
      add(cell.reads, stamp);
      cell.value_read = value_of(k);
    } else {
      add(cell.atomics, stamp);
    }
  }
  return std::nullopt;
}

}  // namespace treadle::detail::sim

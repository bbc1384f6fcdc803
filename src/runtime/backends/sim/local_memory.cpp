#include "runtime/backends/sim/local_memory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/layout.hpp"

namespace treadle::detail::sim {
namespace {

constexpr int64_t gap_bytes = 256;

const char* name_of(Access access) {
  constexpr const char* names[] = {"read", "write", "atomic read", "atomic write"};
  return names[static_cast<int>(access)];
}

void fill_with_poison(const Region& region) {
  std::memset(reinterpret_cast<void*>(region.origin), poison, region.extent.end - region.origin);
}

}  // namespace

void LocalMemory::start_launch(const Launch& launch) {
  regions_.clear();
  slots_.clear();
  unused_bytes_ = launch.device.local_memory_bytes;
  add_region("local memory", data(), launch.local_bytes);
  races_.watch(data(), launch.device.subgroup_size);
}

void LocalMemory::start_group() {
  std::ranges::for_each(regions_, fill_with_poison);
  races_.barrier();
}

void LocalMemory::add_region(std::string name, char* begin, int64_t bytes) {
  if (bytes > unused_bytes_) {
    throw Fault{"too much local memory",
                fmt::format("{} takes {} bytes, but only {} are left; make it smaller", name, bytes, unused_bytes_)};
  }
  unused_bytes_ -= bytes;
  const auto origin = reinterpret_cast<uintptr_t>(begin);
  regions_.push_back({std::move(name), {origin, origin + bytes}, origin});
}

void* LocalMemory::variable(int slot, int64_t bytes, int64_t alignment) {
  const size_t known = std::ranges::find(slots_, slot) - slots_.begin();
  if (known == slots_.size()) {
    const int64_t begin = round_up(regions_.back().extent.end + gap_bytes, std::max<int64_t>(alignment, 16));
    add_region("a __local variable", reinterpret_cast<char*>(begin), bytes);
    slots_.push_back(slot);
    fill_with_poison(regions_.back());
  }
  return reinterpret_cast<void*>(regions_[known + 1].origin);
}

const Region* LocalMemory::region_holding(uintptr_t address, uintptr_t bytes) const {
  for (const Region& region : regions_) {
    if (region.extent.holds(address, bytes)) return &region;
  }
  return nullptr;
}

void LocalMemory::check_bounds(uintptr_t address, uintptr_t bytes, bool is_read) const {
  if (!region_holding(address, bytes)) throw out_of_bounds(address, bytes, is_read, regions_);
}

void LocalMemory::touch(int item, uintptr_t address, uintptr_t bytes, Access access) {
  const auto conflict = races_.touch(item, address - reinterpret_cast<uintptr_t>(data()), bytes, access);
  if (!conflict) return;
  const Region& region = *region_holding(address, bytes);
  throw Fault{
      "local-memory race",
      fmt::format("its {} of {} bytes at byte {} of {} races with the {} by item {}; put a barrier between them",
                  name_of(access), bytes, address - region.origin, region.name, name_of(conflict->access),
                  conflict->item)};
}

}  // namespace treadle::detail::sim

#include "runtime/backends/sim/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/layout.hpp"

namespace treadle::detail::sim {

Fault out_of_bounds(uintptr_t address, uintptr_t bytes, bool is_read, std::span<const Region> regions) {
  const char* kind = is_read ? "out-of-bounds read" : "out-of-bounds write";
  const auto nearest = std::ranges::min_element(regions, {}, [&](const Region& region) {
    return address < region.extent.begin ? region.extent.begin - address
                                         : address - std::min(address, region.extent.end);
  });
  if (nearest == regions.end()) return {kind, fmt::format("{} bytes at {:#x}; check the pointer", bytes, address)};

  const auto offset_of = [&](uintptr_t place) { return static_cast<int64_t>(place - nearest->origin); };
  const auto [begin, end] = nearest->extent;
  const int64_t offset = offset_of(address), size = bytes;
  return {kind, fmt::format("{} bytes at byte {}{} of {}, which {}; check the index", bytes, offset,
                            offset % size == 0 ? fmt::format(" (element {})", offset / size) : "", nearest->name,
                            begin == end ? "is empty"
                                         : fmt::format("has bytes {} to {}", offset_of(begin), offset_of(end) - 1))};
}

Arguments::Arguments(const Launch& launch) {
  const auto& parameters = launch.kernel.parameters;
  const auto words_of = [](const KernelText::Parameter& parameter) {
    return parameter.is_pointer ? 1 : divide_up(parameter.bytes, sizeof(void*));
  };
  size_t words = parameters.size();
  for (const auto& parameter : parameters) words += words_of(parameter);
  block_.resize(words);
  block_extent_ = {reinterpret_cast<uintptr_t>(block_.data()), reinterpret_cast<uintptr_t>(block_.data() + words)};

  const void** next = block_.data() + parameters.size();
  for (size_t k = 0; k < parameters.size(); ++k) {
    const LaunchValue& value = launch.values[k];
    block_[k] = next;
    if (parameters[k].is_pointer) {
      *next = host::pointer_to(value.address);
      const auto memory = reinterpret_cast<uintptr_t>(value.address.memory);
      arrays_.push_back({.name = fmt::format("`{}`", parameters[k].name),
                         .extent = memory ? host::Extent{memory + value.begin, memory + value.end} : host::Extent{},
                         .origin = reinterpret_cast<uintptr_t>(*next)});
    } else {
      std::memcpy(next, value.scalar, parameters[k].bytes);
    }
    next += words_of(parameters[k]);
  }
}

}  // namespace treadle::detail::sim

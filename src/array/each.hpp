#pragma once

#include "array/call.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"
#include "treadle/lang.hpp"

// Kernels that handle each index alone. Unlike for_each, they are not traced again in a warm call.
namespace treadle::detail {

/// Launches `body(i)` for each flat index of the call, in any order. The group size is for a tiled schedule.
template <class Body>
void launch_each(Call& call, const char* name, int group_size, const Body& body) {
  const Capabilities& device = call.device().capabilities();
  if (device.prefers_tiles) {
    const int threads = std::min(group_size, device.max_group_size);
    return call.launch({name, divide_up(call.size(), threads), threads},
                       [&] { if_(index() < call.count(), [&] { body(index()); }); });
  }
  const int64_t items = call.is_heavy() ? settings().heavy_chunk : settings().chunk;
  const auto chunk = call.integer(items);
  call.launch({name, divide_up(call.size(), items)}, [&] {
    const Value begin = group_index() * chunk();
    for_(begin, minimum(begin + chunk(), call.count()), body);
  });
}

template <class Body>
void launch_each(Call& call, const char* name, const Body& body) {
  launch_each(call, name, settings().elementwise.group_size, body);
}

}  // namespace treadle::detail

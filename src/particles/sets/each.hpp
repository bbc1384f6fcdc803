#pragma once

#include "array/passing.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"
#include "treadle/lang.hpp"

// Kernels that handle each particle alone. Unlike for_each, they are not traced again in a warm call.
namespace treadle::detail {

/// Launches `body(i)` for each flat index of the call.
template <class Body>
void launch_each(Call& call, const char* name, const Body& body) {
  const Capabilities& device = call.device().capabilities();
  const int threads = device.prefers_tiles ? std::min(settings().elementwise.group_size, device.max_group_size) : 1;
  const int64_t share = device.prefers_tiles ? threads : settings().chunk;
  call.mix(share);
  call.launch({name, divide_up(call.size(), share), threads}, [&] {
    const Value first = group_index() * share, end = minimum(first + share, call.count());
    if (!device.prefers_tiles) return for_(first, end, body);
    const Value i = first + local_index();
    if_(i < end, [&] { body(i); });
  });
}

}  // namespace treadle::detail

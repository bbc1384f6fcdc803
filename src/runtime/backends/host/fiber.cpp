#include "runtime/backends/host/fiber.hpp"

namespace treadle::detail::host {

bool Stack::was_exceeded() const {
  uint64_t bits = 0;
  for (int k = 0; k < 8; ++k) bits |= reinterpret_cast<const uint64_t*>(bottom)[k];
  return bits != 0;
}

void StackPool::clear() {
  free_.clear();
  slabs_.clear();
}

void StackPool::grow() {
  constexpr int64_t stacks = 128;
  // Room for the lowest stack to overflow into.
  constexpr int64_t margin = 8 << 20;
  // An odd number of pages and of cache lines spreads the tops over the sets of the TLB and the caches.
  constexpr int64_t stride = Stack::bytes + 4096 + 7 * 64;
  char* first = slabs_.emplace_back(std::make_unique<Reservation>(margin + stacks * stride))->data() + margin;
  for (int64_t k = 0; k < stacks; ++k) free_.push_back({first + k * stride, first + k * stride + Stack::bytes});
}

}  // namespace treadle::detail::host

#include "runtime/backends/host/fiber.hpp"

namespace treadle::detail::host {
namespace {

constexpr int64_t stacks_per_slab = 128;
/// Room for the lowest stack to overflow into.
constexpr int64_t slab_margin = 8 << 20;
/// An odd number of pages and of cache lines spreads the tops over the sets of the TLB and the caches.
constexpr int64_t stack_stride = Stack::bytes + 4096 + 7 * 64;
constexpr int64_t slab_bytes = slab_margin + stacks_per_slab * stack_stride;

}  // namespace

bool Stack::was_exceeded() const {
  uint64_t bits = 0;
  for (int k = 0; k < 8; ++k) bits |= reinterpret_cast<const uint64_t*>(bottom)[k];
  return bits != 0;
}

void StackPool::clear() {
  for (const auto& slab : slabs_) FiberNotes::forget_stacks(slab->data(), slab_bytes);
  free_.clear();
  slabs_.clear();
}

void StackPool::grow() {
  char* bottom = slabs_.emplace_back(std::make_unique<Reservation>(slab_bytes))->data() + slab_margin;
  for (int64_t k = 0; k < stacks_per_slab; ++k, bottom += stack_stride)
    free_.push_back({bottom, bottom + Stack::bytes});
}

}  // namespace treadle::detail::host

#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/backends/host/fiber_notes.hpp"
#include "runtime/backends/host/memory.hpp"

namespace treadle::detail::host {

/// The memory on which one work-item runs. It grows down from `top` toward `bottom`.
struct Stack {
  static constexpr int64_t bytes = 256 << 10;

  char *bottom = nullptr, *top = nullptr;

  /// Whether the calling code, which runs on this stack, has passed its bottom.
  bool is_exceeded() const { return static_cast<char*>(__builtin_frame_address(0)) < bottom; }
  /// Whether anything has been written to the lowest bytes, which start as zeros.
  bool was_exceeded() const;
};

/// Stacks for reuse. They have no guard pages, of which a process may have too few; an overflow lands in the pool's
/// own memory, so whoever finds one abandons all the fibers and calls `clear`.
class StackPool {
 public:
  ~StackPool() { clear(); }

  /// Throws MemoryError.
  Stack take() {
    if (free_.empty()) grow();
    const Stack stack = free_.back();
    free_.pop_back();
    return stack;
  }
  void give_back(Stack stack) { free_.push_back(stack); }
  /// Drops every stack, taken or not.
  void clear();

 private:
  void grow();

  std::vector<std::unique_ptr<Reservation>> slabs_;
  std::vector<Stack> free_;
};

/// Where suspended code will resume. It wraps Boost's bare contexts because boost::context::fiber unwinds the stack
/// of one that is abandoned, which kernels, built without exceptions, do not allow.
class Fiber {
 public:
  /// Makes the next switch to this fiber call `Body`, which must end in `leave_for` and never return.
  template <void (*Body)()>
  void prepare(Stack stack) {
    notes_.prepare(stack.bottom, stack.top - stack.bottom);
    context_ = boost::context::detail::make_fcontext(stack.top, stack.top - stack.bottom, [](Transfer transfer) {
      arrive(nullptr, transfer);
      Body();
    });
  }

  /// Suspends the running code as this fiber, and resumes another.
  void switch_to(const Fiber& next) {
    notes_.suspend(next.notes_);
    arrive(&notes_, boost::context::detail::jump_fcontext(next.context_, this));
  }

  /// Ends the running fiber, without unwinding it, and resumes another.
  [[noreturn]] static void leave_for(const Fiber& next) {
    FiberNotes::finish(next.notes_);
    boost::context::detail::jump_fcontext(next.context_, nullptr);
    __builtin_unreachable();
  }

 private:
  using Transfer = boost::context::detail::transfer_t;

  static void arrive(const FiberNotes* resumed, Transfer transfer) {
    auto* from = static_cast<Fiber*>(transfer.data);
    FiberNotes::arrive(resumed, from ? &from->notes_ : nullptr);
    if (from) from->context_ = transfer.fctx;
  }

  boost::context::detail::fcontext_t context_ = nullptr;
  [[no_unique_address]] FiberNotes notes_;
};

}  // namespace treadle::detail::host

#pragma once

#include <cstddef>

// GCC defines these macros, and Clang has features in their place.
#if defined(__has_feature)
#define TREADLE_HAS_FEATURE(feature) __has_feature(feature)
#else
#define TREADLE_HAS_FEATURE(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || TREADLE_HAS_FEATURE(address_sanitizer)
#define TREADLE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#elif defined(__SANITIZE_THREAD__) || TREADLE_HAS_FEATURE(thread_sanitizer)
#define TREADLE_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace treadle::detail::host {

#if defined(TREADLE_ADDRESS_SANITIZER)

/// AddressSanitizer must know the bounds of the running stack, and marks the gaps between the variables on it.
class FiberNotes {
 public:
  void prepare(const char* bottom, size_t bytes) { bottom_ = bottom, bytes_ = bytes; }
  void suspend(const FiberNotes& next) { __sanitizer_start_switch_fiber(&fake_stack_, next.bottom_, next.bytes_); }
  static void finish(const FiberNotes& next) {
    __asan_handle_no_return();
    __sanitizer_start_switch_fiber(nullptr, next.bottom_, next.bytes_);
  }
  static void arrive(const FiberNotes* resumed, FiberNotes* from) {
    __sanitizer_finish_switch_fiber(resumed ? resumed->fake_stack_ : nullptr, from ? &from->bottom_ : nullptr,
                                    from ? &from->bytes_ : nullptr);
  }
  static void forget_stacks(const char* memory, size_t bytes) { __asan_unpoison_memory_region(memory, bytes); }

 private:
  const void* bottom_ = nullptr;
  size_t bytes_ = 0;
  void* fake_stack_ = nullptr;
};

#elif defined(TREADLE_THREAD_SANITIZER)

/// ThreadSanitizer keeps a stack of calls for each fiber. A switch is always inlined, as a return from it would be
/// taken off the wrong one.
class FiberNotes {
 public:
  void prepare(const char* /*bottom*/, size_t /*bytes*/) { fiber_ = __tsan_create_fiber(0); }
  [[gnu::always_inline]] void suspend(const FiberNotes& next) {
    fiber_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(next.fiber_, 0);
  }
  [[gnu::always_inline]] static void finish(const FiberNotes& next) {
    finished_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(next.fiber_, 0);
  }
  static void arrive(const FiberNotes* /*resumed*/, FiberNotes* from) {
    if (from == nullptr) __tsan_destroy_fiber(finished_);
  }
  static void forget_stacks(const char* /*memory*/, size_t /*bytes*/) {}

 private:
  static inline thread_local void* finished_ = nullptr;

  void* fiber_ = nullptr;
};

#else

/// What a sanitizer must be told about one fiber. Without a sanitizer, that is nothing.
class FiberNotes {
 public:
  void prepare(const char* /*bottom*/, size_t /*bytes*/) {}
  /// The last thing before a switch, from a fiber that will be resumed or from one that will not.
  void suspend(const FiberNotes& /*next*/) {}
  static void finish(const FiberNotes& /*next*/) {}
  /// The first thing after a switch. `resumed` is null in a new fiber, and `from` after a finished one.
  static void arrive(const FiberNotes* /*resumed*/, FiberNotes* /*from*/) {}
  /// Before memory is unmapped in which fibers may have been abandoned.
  static void forget_stacks(const char* /*memory*/, size_t /*bytes*/) {}
};

#endif

}  // namespace treadle::detail::host

#pragma once

#include <exception>

#include "runtime/backends/sim/scheduler.hpp"
#include "runtime/interrupt.hpp"

namespace treadle::detail::sim {

/// What one launch leaves for the next to reuse.
struct Resources {
  host::StackPool stacks;
  std::vector<std::unique_ptr<Group>> groups;
};

/// One launch, run on the calling thread. Only one may be running in the process.
///
/// An item runs until it has to wait, and then switches straight to the next. One that returns hands its stack to the
/// next that has not started, so a kernel that never waits runs on a single fiber.
class Simulation {
 public:
  /// What kernels call. Each acts on the running simulation.
  static const tr_services services;

  Simulation(const Launch& launch, Resources& resources);
  /// Throws DeviceError at the first fault, or what an interrupt does, and abandons the rest of the kernel.
  void run();

 private:
  struct Services;

  template <class Action>
  static auto guarded(const Action& action);
  static void run_items();

  Item* next_item();
  const host::Fiber& turn_to(Item& item);
  void suspend();
  void step_aside();
  void note_progress();
  void check_for_deadlock() const;
  void keep_error();

  uint64_t meet(Item::State state, uintptr_t place, uint32_t word, int from_lane);
  /// Whether bytes lie in the running item's stack, the arguments or the kernel's own data.
  bool is_private(uintptr_t address, uintptr_t bytes) const;
  void access(uintptr_t address, uintptr_t bytes, int kind);
  void after_atomic(uintptr_t address, bool wrote);

  static inline Simulation* running_ = nullptr;

  const Launch& launch_;
  const Kernel& kernel_;
  host::StackPool& stacks_;
  Arguments arguments_;
  Scheduler scheduler_;
  host::Fiber caller_;
  std::exception_ptr error_;
  /// Where the launch goes on after a check for interrupts.
  host::Fiber paused_;
  bool is_paused_ = false;
  InterruptTimer timer_;

  Group* group_ = nullptr;
  Item* item_ = nullptr;
  bool is_turn_over_ = true;
  /// In this turn.
  int steps_aside_ = 0;
  /// The accesses that the running item may make before others get a turn.
  int slice_left_ = 0;
  /// The size of the atomic operation under way, and what it found.
  uintptr_t atomic_bytes_ = 0;
  uint64_t atomic_before_ = 0;
  /// Since the last sign of progress: when that was, and how often items have polled or waited.
  int64_t progress_sweep_ = 0, idle_steps_ = 0;
};

}  // namespace treadle::detail::sim

#include "runtime/backends/sim/simulation.hpp"

#include <cstring>
#include <utility>

#include "core/fail.hpp"

namespace treadle::detail::sim {
namespace {

using State = Item::State;

/// Ends the turn of an item that spins on a plain load.
constexpr int slice_accesses = 1 << 16;
/// An item lets the rest of its group run after this many atomics, or a few that changed nothing.
constexpr int patience = 256, cost_of_poll = 32;
/// A kernel is stuck when it has made no progress for both this many sweeps and this many polls or waits.
constexpr int64_t deadlock_sweeps = 4, deadlock_steps = 1 << 22;

uint64_t value_at(uintptr_t address, uintptr_t bytes) {
  uint64_t value = 0;
  std::memcpy(&value, reinterpret_cast<const void*>(address), std::min(bytes, sizeof value));
  return value;
}

[[noreturn, gnu::cold]] void report_overflow() {
  throw Fault{"stack overflow",
              fmt::format("a work-item has {} KiB; use smaller private arrays", host::Stack::bytes >> 10)};
}

/// The kernel may read its work only on the item's own stack, from which AddressSanitizer could move it.
[[gnu::no_sanitize_address]] void call_kernel(const Kernel& kernel, const Arguments& arguments, Group& group,
                                              int item) {
  kernel.run(arguments.table(), {group.index(), group.index() + 1, item, item + 1, group.local_memory().data()});
}

}  // namespace

/// Runs `action` on an item's fiber. No exception can pass through the kernel's frames, so on any the fiber is left.
template <class Action>
[[gnu::always_inline]] inline auto Simulation::guarded(const Action& action) {
  Simulation& self = *running_;
  try {
    if (self.item_->stack.is_exceeded()) report_overflow();
    return action(self);
  } catch (...) {
    self.keep_error();
  }
  host::Fiber::leave_for(self.caller_);
}

struct Simulation::Services {
  static uint64_t meet(State state, uintptr_t place, uint32_t word = 0, int from_lane = 0) {
    return guarded([=](Simulation& self) { return self.meet(state, place, word, from_lane); });
  }
  static void barrier(int) { meet(State::at_barrier, place_of(__builtin_frame_address(0))); }
  static void subgroup_barrier(int) { meet(State::at_subgroup_barrier, place_of(__builtin_frame_address(0))); }
  static unsigned shuffle(unsigned word, int from_lane, int) {
    return meet(State::at_shuffle, place_of(__builtin_frame_address(0)), word, from_lane);
  }
  static unsigned long ballot(int predicate, int) {
    return meet(State::at_ballot, place_of(__builtin_frame_address(0)), predicate);
  }
  static void pause() {
    guarded([](Simulation& self) { self.step_aside(); });
  }
  static void* local_variable(int slot, unsigned long bytes, unsigned long alignment) {
    return guarded([=](Simulation& self) { return self.group_->local_memory().variable(slot, bytes, alignment); });
  }
  static void access(const volatile void* address, unsigned long bytes, int kind, int) {
    guarded([=](Simulation& self) { self.access(reinterpret_cast<uintptr_t>(address), bytes, kind); });
  }
  static void after_atomic(const volatile void* address, int wrote) {
    guarded([=](Simulation& self) { self.after_atomic(reinterpret_cast<uintptr_t>(address), wrote); });
  }
  static void bad_index(long index, long extent, int site) {
    guarded([=](Simulation& self) {
      *self.kernel_.running.site = site;
      throw Fault{"out-of-bounds index",
                  fmt::format("index {} on an axis of extent {}; check the index", index, extent)};
    });
  }

  /// Hashes the calls that led from the kernel's entry to a service. Unlike a site, that tells apart the barriers
  /// within one C snippet. On x86-64 and AArch64 a frame starts with its caller's frame and the return address.
  static uintptr_t place_of(const void* frame) {
    uintptr_t place = 0;
    for (auto* record = static_cast<const uintptr_t*>(frame); running_->kernel_.code_and_data.holds(record[1], 1);
         record = reinterpret_cast<const uintptr_t*>(record[0])) {
      place = place * 0x9e3779b97f4a7c15 + record[1];
    }
    return place;
  }
};

const tr_services Simulation::services = {Services::barrier,          Services::pause,        Services::local_variable,
                                          Services::subgroup_barrier, Services::shuffle,      Services::ballot,
                                          Services::access,           Services::after_atomic, Services::bad_index};

Simulation::Simulation(const Launch& launch, Resources& resources)
    : launch_(launch),
      kernel_(launch.kernel),
      stacks_(resources.stacks),
      arguments_(launch),
      scheduler_(launch, resources.groups) {}

void Simulation::run() {
  running_ = this;
  kernel_.running.stack_bytes = host::Stack::bytes;
  kernel_.running.arguments = arguments_.block().begin;
  kernel_.running.argument_bytes = arguments_.block().end - arguments_.block().begin;
  caller_.switch_to(turn_to(*next_item()));
  while (std::exchange(is_paused_, false)) {
    try {
      check_interrupt();
    } catch (...) {
      error_ = std::current_exception();
      break;
    }
    caller_.switch_to(paused_);
  }
  running_ = nullptr;
  if (!error_) return;
  stacks_.clear();
  std::rethrow_exception(error_);
}

void Simulation::keep_error() {
  try {
    throw;
  } catch (const Fault& fault) {
    error_ = std::make_exception_ptr(
        DeviceError(fmt::format("sim: {} in kernel {}, group {}, item {}{}: {}", fault.kind, kernel_.name,
                                group_->index(), item_->index, kernel_.at(*kernel_.running.site), fault.detail)));
  } catch (...) {
    error_ = std::current_exception();
  }
}

void Simulation::run_items() {
  guarded([](Simulation& self) {
    const host::Stack stack = self.item_->stack;
    Item* next = self.item_;
    do {
      self.item_ = next;
      next->stack = stack;
      *self.kernel_.running.site = 0;
      self.slice_left_ = slice_accesses;
      call_kernel(self.kernel_, self.arguments_, *self.group_, next->index);
      if (stack.was_exceeded()) report_overflow();
      self.group_->finish(*next);
      self.note_progress();
      next = self.next_item();
    } while (next && !next->stack.top);

    self.stacks_.give_back(stack);
    host::Fiber::leave_for(next ? self.turn_to(*next) : self.caller_);
  });
}

/// Moves to another group if need be. Null when the launch is over.
Item* Simulation::next_item() {
  if (!is_turn_over_) {
    if (Item* item = group_->take_ready()) return item;
    if (!group_->is_finished()) {
      auto [stuck, fault] = group_->find_divergence(kernel_);
      item_ = stuck;
      *kernel_.running.site = stuck->site;
      throw std::move(fault);
    }
  }
  // The check needs the thread's own stack.
  if (timer_.is_due() && is_interruptible()) {
    is_paused_ = true;
    paused_.switch_to(caller_);
  }
  is_turn_over_ = false;
  steps_aside_ = 0;
  group_ = scheduler_.next_turn();
  return group_ ? group_->take_ready() : nullptr;
}

/// Makes `item` the running one, and returns the fiber to switch to.
inline const host::Fiber& Simulation::turn_to(Item& item) {
  if (!item.stack.top) {
    item.stack = stacks_.take();
    item.fiber.prepare<run_items>(item.stack);
  }
  item_ = &item;
  kernel_.running.stack = reinterpret_cast<uintptr_t>(item.stack.bottom);
  *kernel_.running.site = item.site;
  slice_left_ = slice_accesses;
  return item.fiber;
}

/// Returns when it is the running item's turn again.
inline void Simulation::suspend() {
  Item& item = *item_;
  item.site = *kernel_.running.site;
  ++idle_steps_;
  Item& next = *next_item();
  if (&next != &item) item.fiber.switch_to(turn_to(next));
}

/// The running item may be waiting for any other. So the rest of its group gets to run, and then the other groups.
void Simulation::step_aside() {
  check_for_deadlock();
  item_->impatience = 0;
  slice_left_ = slice_accesses;
  group_->run_last(*item_);
  is_turn_over_ = ++steps_aside_ >= group_->ready_count();
  suspend();
}

inline void Simulation::note_progress() {
  progress_sweep_ = scheduler_.sweeps();
  idle_steps_ = 0;
}

void Simulation::check_for_deadlock() const {
  if (scheduler_.sweeps() - progress_sweep_ < deadlock_sweeps || idle_steps_ < deadlock_steps) return;
  throw Fault{"deadlock",
              launch_.device.groups_communicate
                  ? "every resident group is polling and none writes; wait only for groups that have started"
                  : "it polls and nothing writes; on this device a group cannot wait for another"};
}

inline uint64_t Simulation::meet(State state, uintptr_t place, uint32_t word, int from_lane) {
  Item& item = *item_;
  item.state = state;
  item.place = place;
  item.word = word;
  item.from_lane = from_lane;
  state == State::at_barrier ? group_->wait_for_group(item, scheduler_.random()) : group_->wait_for_subgroup(item);
  suspend();
  return item.result;
}

bool Simulation::is_private(uintptr_t address, uintptr_t bytes) const {
  const host::Extent stack = {kernel_.running.stack, kernel_.running.stack + kernel_.running.stack_bytes};
  return stack.holds(address, bytes) || arguments_.block().holds(address, bytes) ||
         kernel_.code_and_data.holds(address, bytes);
}

inline void Simulation::access(uintptr_t address, uintptr_t bytes, int kind) {
  if (--slice_left_ < 0) {
    note_progress();  // It may simply have much to compute.
    step_aside();
  }

  const bool is_read = kind == tr_access_read;
  if (LocalMemory& local = group_->local_memory(); local.is_near(address)) {
    local.check_bounds(address, bytes, is_read);
    if (kind != tr_access_atomic) local.touch(item_->index, address, bytes, is_read ? Access::read : Access::write);
  } else if (arguments_.is_in_array(address, bytes)) {
    if (kind == tr_access_write) note_progress();
  } else if (!is_private(address, bytes)) {
    throw out_of_bounds(address, bytes, is_read, arguments_.arrays());
  }
  if (kind == tr_access_atomic) {
    atomic_bytes_ = bytes;
    atomic_before_ = value_at(address, bytes);
  }
}

void Simulation::after_atomic(uintptr_t address, bool wrote) {
  LocalMemory& local = group_->local_memory();
  const bool is_local = local.is_near(address);
  if (is_local) local.touch(item_->index, address, atomic_bytes_, wrote ? Access::atomic_write : Access::atomic_read);

  // An exchange that finds a lock taken writes, yet it is a poll.
  const bool changed = value_at(address, atomic_bytes_) != atomic_before_;
  changed ? note_progress() : void(++idle_steps_);
  item_->impatience += changed ? 1 : cost_of_poll;
  if (item_->impatience >= patience) return step_aside();
  if (changed && !is_local) {
    group_->run_first(*item_);
    is_turn_over_ = true;
    suspend();
  }
}

}  // namespace treadle::detail::sim

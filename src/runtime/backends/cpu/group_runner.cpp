#include "runtime/backends/cpu/group_runner.hpp"

#include <pthread.h>

#include <thread>
#include <utility>

#include "core/fail.hpp"
#include "runtime/backends/host/fiber.hpp"
#include "runtime/backends/host/machine.hpp"

namespace treadle::detail::cpu {
namespace {

/// The local memory of whichever group one thread is running.
class LocalMemory {
 public:
  char* of_launch(int64_t bytes) { return launch_.fit(bytes, 128); }

  char* of_variable(int slot, size_t bytes, size_t alignment) {
    for (auto& [known, block] : variables_) {
      if (known == slot) return block.fit(bytes, alignment);
    }
    return variables_.emplace_back(slot, Block()).second.fit(bytes, alignment);
  }

 private:
  struct Block {
    std::vector<char> storage;

    /// The same request gives the same address.
    char* fit(size_t bytes, size_t alignment) {
      if (storage.size() < bytes + alignment) storage.resize(bytes + alignment);
      return storage.data() + -reinterpret_cast<uintptr_t>(storage.data()) % alignment;
    }
  };

  Block launch_;
  std::vector<std::pair<int, Block>> variables_;
};

/// Runs the items of a group in turn, each on a fiber, from one barrier to the next.
class FiberRing {
 public:
  /// The ring that this thread is running, if any.
  static inline thread_local FiberRing* active = nullptr;

  void run(const Kernel& kernel, const void* const* arguments, int64_t group, char* local_memory) {
    const int size = kernel.group_size;
    while (std::ssize(items_) < size) items_.push_back({.stack = stacks_.take()});
    for (int k = 0; k < size; ++k) {
      items_[k].work = {group, group + 1, k, k + 1, local_memory};
      items_[k].next = &items_[(k + 1) % size];
      items_[k].fiber.prepare<run_item>(items_[k].stack);
    }
    kernel_ = &kernel;
    arguments_ = arguments;
    previous_ = &items_[size - 1];
    running_ = items_.data();

    active = this;
    thread_.switch_to(running_->fiber);
    active = nullptr;
    if (running_) report_overflow();
  }

  void barrier() {
    Item& item = *running_;
    if (item.stack.is_exceeded()) host::Fiber::leave_for(thread_);
    if (item.next == &item) return;
    previous_ = &item;
    running_ = item.next;
    item.fiber.switch_to(running_->fiber);
  }

 private:
  struct Item {
    host::Stack stack;
    host::Fiber fiber;
    tr_work work;
    /// The next that has not returned.
    Item* next;
  };

  static void run_item() {
    FiberRing& ring = *active;
    Item& item = *ring.running_;
    ring.kernel_->run(ring.arguments_, item.work);
    if (item.stack.was_exceeded()) host::Fiber::leave_for(ring.thread_);
    ring.previous_->next = item.next;
    ring.running_ = item.next == &item ? nullptr : item.next;
    host::Fiber::leave_for(ring.running_ ? ring.running_->fiber : ring.thread_);
  }

  [[noreturn]] void report_overflow() {
    items_.clear();
    stacks_.clear();
    fail<DeviceError>("cpu: stack overflow in kernel {}: a work-item has {} KiB; use smaller private arrays",
                      kernel_->name, host::Stack::bytes >> 10);
  }

  host::StackPool stacks_;
  std::vector<Item> items_;
  host::Fiber thread_;
  const Kernel* kernel_ = nullptr;
  const void* const* arguments_ = nullptr;
  Item* previous_ = nullptr;
  /// Null once all have returned.
  Item* running_ = nullptr;
};

/// What a thread keeps between launches.
struct Workspace {
  LocalMemory local_memory;
  FiberRing ring;
};

/// A plain thread_local object would be gone before the static destructors run, and those may launch kernels.
Workspace& workspace() {
  static thread_local Workspace* mine = nullptr;
  if (mine) return *mine;
  static const pthread_key_t owner = [] {
    pthread_key_t key;
    pthread_key_create(&key, [](void*) { delete std::exchange(mine, nullptr); });
    return key;
  }();
  mine = new Workspace;
  pthread_setspecific(owner, mine);
  return *mine;
}

void barrier(int /*site*/) {
  if (FiberRing::active) FiberRing::active->barrier();
}

/// The awaited group may be on a thread that needs this core.
void pause() {
  static thread_local unsigned calls = 0;
  if (++calls % 32 == 0) return std::this_thread::yield();
  for (int spin = 0; spin < 4; ++spin) host::relax();
}

void* local_variable(int slot, unsigned long bytes, unsigned long alignment) {
  return workspace().local_memory.of_variable(slot, bytes, alignment);
}

}  // namespace

Kernel::Kernel(const KernelText& text, std::string_view binary)
    : Library(text, binary, {.barrier = barrier, .pause = pause, .local_variable = local_variable}),
      group_size(text.group_size),
      needs_fibers(text.synchronizes && text.group_size > 1),
      is_brief(text.is_brief) {}

void run_groups(const Kernel& kernel, const void* const* arguments, int64_t first, int64_t end, int64_t local_bytes) {
  char* local_memory = local_bytes > 0 ? workspace().local_memory.of_launch(local_bytes) : nullptr;
  if (!kernel.needs_fibers) return kernel.run(arguments, {first, end, 0, kernel.group_size, local_memory});
  for (int64_t group = first; group < end; ++group) workspace().ring.run(kernel, arguments, group, local_memory);
}

}  // namespace treadle::detail::cpu

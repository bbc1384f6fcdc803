#include "runtime/compiling.hpp"

#include <pthread.h>

#include <atomic>
#include <future>
#include <thread>

#include "runtime/interrupt.hpp"

namespace treadle::detail {
namespace {

std::atomic<int> running_compiles = 0;

/// Counts as a running compile while it lives.
struct Running {
  Running() {
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { running_compiles = 0; });
    ++running_compiles;
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { --running_compiles; }
};

}  // namespace

std::string compile_interruptibly(Backend& backend, const KernelText& kernel) {
  auto running = std::make_unique<Running>();
  check_interrupt();
  if (!is_interruptible() || is_host(backend.dialect)) return backend.compile(kernel);

  std::packaged_task<std::string()> task([&backend, kernel] { return backend.compile(kernel); });
  std::future<std::string> binary = task.get_future();
  try {
    std::thread([task = std::move(task), running = std::move(running)]() mutable { task(); }).detach();
  } catch (const std::system_error&) {
    return backend.compile(kernel);  // The system allows no more threads.
  }
  while (binary.wait_for(interrupt_period) != std::future_status::ready) check_interrupt();
  return binary.get();
}

void wait_for_compilers() {
  while (running_compiles > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace treadle::detail

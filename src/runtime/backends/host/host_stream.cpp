#include "runtime/backends/host/host_stream.hpp"

#include <chrono>
#include <utility>

#include "runtime/backends/host/float_modes.hpp"
#include "runtime/backends/host/library.hpp"
#include "runtime/backends/host/memory.hpp"
#include "runtime/interrupt.hpp"
#include "treadle/core/error.hpp"

namespace treadle::detail::host {
namespace {

class HostMarker final : public Marker {
 public:
  void wait() override {}
  bool is_done() override { return true; }
  double seconds_since(Marker& start) override {
    return std::chrono::duration<double>(time_ - static_cast<HostMarker&>(start).time_).count();
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

/// Another thread may be waiting to launch with the same memory.
void clear_signals(std::span<const LaunchValue> values) {
  for (const LaunchValue& value : values) {
    if (value.holds_signals) fill_memory(value.address.memory, 0, value.end);
  }
}

}  // namespace

void HostStream::upload(Address to, const void* from, int64_t bytes) {
  const auto lock = lock_interruptibly(mutex_);
  copy_memory(pointer_to(to), from, bytes);
}

void HostStream::download(void* to, Address from, int64_t bytes) {
  const auto lock = lock_interruptibly(mutex_);
  raise_error();
  copy_memory(to, pointer_to(from), bytes);
}

void HostStream::copy(Address to, Address from, int64_t bytes) { upload(to, pointer_to(from), bytes); }

void HostStream::zero(Address to, int64_t bytes) {
  const auto lock = lock_interruptibly(mutex_);
  fill_memory(pointer_to(to), 0, bytes);
}

void HostStream::launch(Module& module, int64_t groups, int64_t local_bytes, std::span<const LaunchValue> values) {
  const auto lock = lock_interruptibly(mutex_);
  const DefaultFloatModes modes;
  try {
    run(module, groups, local_bytes, values);
  } catch (const Error&) {
    if (!error_) error_ = std::current_exception();
  } catch (...) {
    clear_signals(values);
    throw;
  }
}

std::shared_ptr<Marker> HostStream::record() { return std::make_shared<HostMarker>(); }

void HostStream::synchronize() {
  const auto lock = lock_interruptibly(mutex_);
  raise_error();
}

void HostStream::raise_error() {
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

}  // namespace treadle::detail::host

#include "runtime/backends/host/host_stream.hpp"

#include <chrono>
#include <utility>

#include "runtime/backends/host/float_modes.hpp"
#include "runtime/backends/host/library.hpp"
#include "runtime/backends/host/memory.hpp"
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

}  // namespace

void HostStream::upload(Address to, const void* from, int64_t bytes) {
  const std::lock_guard lock(mutex_);
  copy_memory(pointer_to(to), from, bytes);
}

void HostStream::download(void* to, Address from, int64_t bytes) {
  const std::lock_guard lock(mutex_);
  raise_error();
  copy_memory(to, pointer_to(from), bytes);
}

void HostStream::copy(Address to, Address from, int64_t bytes) { upload(to, pointer_to(from), bytes); }

void HostStream::zero(Address to, int64_t bytes) {
  const std::lock_guard lock(mutex_);
  fill_memory(pointer_to(to), 0, bytes);
}

void HostStream::launch(Module& module, int64_t groups, int64_t local_bytes, std::span<const LaunchValue> values) {
  const std::lock_guard lock(mutex_);
  const DefaultFloatModes modes;
  try {
    run(module, groups, local_bytes, values);
  } catch (const Error&) {
    if (!error_) error_ = std::current_exception();
  }
}

std::shared_ptr<Marker> HostStream::record() {
  const std::lock_guard lock(mutex_);
  return std::make_shared<HostMarker>();
}

void HostStream::synchronize() {
  const std::lock_guard lock(mutex_);
  raise_error();
}

void HostStream::raise_error() {
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

}  // namespace treadle::detail::host

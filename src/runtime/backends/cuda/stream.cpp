#include "runtime/backends/cuda/stream.hpp"

#include <atomic>
#include <cstring>
#include <mutex>

#include "core/layout.hpp"
#include "runtime/backends/cuda/module.hpp"
#include "runtime/interrupt.hpp"

namespace treadle::detail::cuda {
namespace {

/// Null is another name for the legacy default stream.
StreamHandle stream_of(void* handle) {
  return handle != nullptr ? static_cast<StreamHandle>(handle) : reinterpret_cast<StreamHandle>(1);
}

bool is_ready(Result result, const char* action) {
  if (result != Result::not_ready) check(result, action);
  return result == Result::success;
}

// The destructors here ignore errors: at exit, the driver may have shut down already.

class CudaMarker final : public Marker {
 public:
  explicit CudaMarker(const PrimaryContext& context, unsigned flags = 0) : context_(context) {
    check(ContextScope(context_)->create_event(&event_, flags), "create an event");
  }
  ~CudaMarker() override { ContextScope(context_)->destroy_event(event_); }

  void wait() override { check(ContextScope(context_)->synchronize_event(event_), "wait for an event"); }

  /// The driver's own wait spins too.
  void wait_interruptibly() override {
    is_interruptible() ? poll_until([&] { return is_done(); }, interrupt_period) : wait();
  }

  bool is_done() override { return is_ready(ContextScope(context_)->query_event(event_), "wait for an event"); }

  double seconds_since(Marker& start) override {
    float milliseconds = 0;
    check(ContextScope(context_)->elapsed_time(&milliseconds, event_of(start), event_), "time two events");
    return 1e-3 * milliseconds;
  }

  static EventHandle event_of(Marker& marker) { return static_cast<CudaMarker&>(marker).event_; }

 private:
  const PrimaryContext& context_;
  EventHandle event_ = nullptr;
};

/// Small transfers pass through pinned memory: an upload then need not wait for the stream, and a download avoids the
/// driver's slower path for pageable memory. Large ones are left to the driver, which pipelines them.
class CudaStream final : public SharedStream {
 public:
  CudaStream(const PrimaryContext& context, bool is_blocking)
      : context_(context), is_blocking_(is_blocking), link_(context, event_without_timing) {
    check(ContextScope(context_)->create_stream(&own_, is_blocking ? 0 : stream_non_blocking), "create a stream");
    stream_ = own_;
  }
  ~CudaStream() override {
    const ContextScope cuda(context_);
    cuda->synchronize_stream(own_);
    cuda->destroy_stream(own_);
    if (staging_ != nullptr) cuda->free_pinned(staging_);
  }

  void upload(Address to, const void* from, int64_t bytes) override {
    const ContextScope cuda(context_);
    if (bytes > most_staged_bytes) {
      if (is_interruptible()) synchronize();
      check(cuda->upload(pointer_to(to), from, bytes, stream_), "copy to the device");
      // If the user's memory happens to be pinned, the driver has not read it yet.
      return block();
    }
    const std::lock_guard lock(staging_mutex_);
    void* staged = std::memcpy(take_staging(bytes), from, bytes);
    check(cuda->upload(pointer_to(to), staged, bytes, stream_), "copy to the device");
  }

  void download(void* to, Address from, int64_t bytes) override {
    const ContextScope cuda(context_);
    if (bytes > most_staged_bytes) {
      if (is_interruptible()) synchronize();
      check(cuda->download(to, pointer_to(from), bytes, stream_), "copy from the device");
      return block();
    }
    // A long wait takes place without the lock, so the copy is then made again.
    if (download_staged(to, from, bytes, is_interruptible())) return;
    record()->wait_interruptibly();
    download_staged(to, from, bytes, false);
  }

  void copy(Address to, Address from, int64_t bytes) override {
    check(ContextScope(context_)->copy(pointer_to(to), pointer_to(from), bytes, stream_), "copy on the device");
  }

  void zero(Address to, int64_t bytes) override {
    check(ContextScope(context_)->fill(pointer_to(to), 0, bytes, stream_), "clear memory");
  }

  void launch(Module& module, int64_t groups, int64_t local_bytes, std::span<const LaunchValue> values) override {
    const auto& kernel = static_cast<const CudaModule&>(module);
    kernel.require_room(local_bytes);
    KernelArguments arguments(values);
    check(ContextScope(context_)->launch(kernel.function, groups, 1, 1, kernel.group_size, 1, 1, local_bytes, stream_,
                                         arguments.data(), nullptr),
          "launch a kernel");
  }

  std::shared_ptr<Marker> record() override {
    auto marker = std::make_shared<CudaMarker>(context_);
    check(ContextScope(context_)->record_event(CudaMarker::event_of(*marker), stream_), "record an event");
    return marker;
  }

  void wait(Marker& marker) override {
    check(ContextScope(context_)->make_stream_wait(stream_, CudaMarker::event_of(marker), 0), "wait for an event");
  }

  void synchronize() override {
    if (!is_interruptible()) return block();
    if (!finishes_soon()) record()->wait_interruptibly();
  }

  void* native_handle() override { return stream_; }

  void follow(void* other) override { order(stream_of(other), stream_); }
  void precede(void* other) override { order(stream_, stream_of(other)); }

  void follow_all() override {
    const ContextScope cuda(context_);
    const char* action = "wait for other libraries' work";
    if (cuda->record_context_event == nullptr) return check(cuda->synchronize_context(), action);
    CudaMarker marker(context_, event_without_timing);
    check(cuda->record_context_event(context_.handle, CudaMarker::event_of(marker)), action);
    wait(marker);
  }

  void redirect(std::optional<void*> other) override {
    StreamHandle next = other ? stream_of(*other) : own_;
    order(stream_.exchange(next), next);
  }

  bool is_idle() override { return is_ready(ContextScope(context_)->query_stream(stream_), "finish a queue's work"); }

 private:
  static constexpr int64_t staging_bytes = 1 << 20;
  static constexpr int64_t most_staged_bytes = 64 << 10;

  void block() { check(ContextScope(context_)->synchronize_stream(stream_), "finish a queue's work"); }

  bool finishes_soon() {
    const auto end = coarse_time() + interrupt_period;
    while (!is_idle()) {
      if (coarse_time() > end) return false;
    }
    return true;
  }

  void order(StreamHandle earlier, StreamHandle later) {
    const auto is_default = [&](StreamHandle stream) {
      return stream == stream_of(nullptr) || (is_blocking_ && stream == own_);
    };
    if (earlier == later || (is_default(earlier) && is_default(later))) return;
    const ContextScope cuda(context_);
    const std::lock_guard lock(link_mutex_);
    check(cuda->record_event(CudaMarker::event_of(link_), earlier), "wait for a stream");
    check(cuda->make_stream_wait(later, CudaMarker::event_of(link_), 0), "make a stream wait");
  }

  bool download_staged(void* to, Address from, int64_t bytes, bool may_give_up) {
    const std::lock_guard lock(staging_mutex_);
    void* staged = take_staging(bytes);
    check(context_.driver.download(staged, pointer_to(from), bytes, stream_), "copy from the device");
    if (!may_give_up) {
      block();
    } else if (!finishes_soon()) {
      return false;
    }
    staging_used_ = 0;
    std::memcpy(to, staged, bytes);
    return true;
  }

  void* take_staging(int64_t bytes) {
    if (staging_ == nullptr) {
      void* pinned = nullptr;
      check(context_.driver.allocate_pinned(&pinned, staging_bytes, 0), "pin host memory");
      staging_ = static_cast<char*>(pinned);
    }
    if (staging_used_ + bytes > staging_bytes) {
      block();
      staging_used_ = 0;
    }
    char* piece = staging_ + staging_used_;
    staging_used_ += round_up(bytes, 128);
    return piece;
  }

  const PrimaryContext& context_;
  const bool is_blocking_;
  StreamHandle own_ = nullptr;
  /// Where work goes: `own_`, or another library's stream.
  std::atomic<StreamHandle> stream_;
  /// A wait takes the event as it is at the time, so one serves for all.
  CudaMarker link_;
  std::mutex link_mutex_;
  std::mutex staging_mutex_;
  char* staging_ = nullptr;
  int64_t staging_used_ = 0;
};

}  // namespace

std::unique_ptr<Stream> make_stream(const PrimaryContext& context, bool is_blocking) {
  return std::make_unique<CudaStream>(context, is_blocking);
}

}  // namespace treadle::detail::cuda

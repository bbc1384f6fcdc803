#include "runtime/backends/opencl/stream.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "runtime/interrupt.hpp"

namespace treadle::detail::opencl {
namespace {

cl_mem buffer_of(Address address) { return static_cast<cl_mem>(address.memory); }

class OpenClMarker final : public Marker {
 public:
  explicit OpenClMarker(cl_event event) : event_(event) {}

  void wait() override {
    cl_event event = event_.get();
    check(cl().WaitForEvents(1, &event), "wait for an event");
  }

  /// The device may need this core.
  void wait_interruptibly() override {
    if (is_interruptible()) poll_until([&] { return is_done(); }, std::chrono::milliseconds(1));
    wait();
  }

  bool is_done() override {
    const auto status = query<cl_int>(cl().GetEventInfo, event_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status < 0) fail_call(status, "finish the work before an event");
    return status == CL_COMPLETE;
  }

  double seconds_since(Marker& start) override {
    return 1e-9 * static_cast<int64_t>(nanoseconds(*this) - nanoseconds(start));
  }

  static cl_event event_of(Marker& marker) { return static_cast<OpenClMarker&>(marker).event_.get(); }

 private:
  static cl_ulong nanoseconds(Marker& marker) {
    return query<cl_ulong>(cl().GetEventProfilingInfo, event_of(marker), CL_PROFILING_COMMAND_END);
  }

  Owned<cl_event> event_;
};

/// Every queue that was made. None is ever released.
struct QueueList {
  cl_command_queue queue;
  QueueList* older;
};
std::atomic<QueueList*> newest_queue = nullptr;

/// PoCL goes on compiling in its threads after a launch, and crashes if exit destroys the compiler under them. The main
/// thread's own objects end before any of the compiler's. If it never launched, a handler is the next best: those run
/// newest first, so this one is registered after the compiler has started.
void finish_queues_at_exit() {
  static const pid_t process = getpid();
  static constexpr auto finish = [] {
    if (getpid() != process) return;
    for (QueueList* link = newest_queue; link != nullptr; link = link->older) cl().Finish(link->queue);
  };
  struct ThreadEnd {
    ~ThreadEnd() {  // NOLINT(bugprone-exception-escape): the driver is loaded by now
      if (gettid() == process) finish();
    }
  };
  thread_local const ThreadEnd end;
  [[maybe_unused]] static const int registered = std::atexit(finish);
}

/// A driver may hold commands back until a flush, so each is followed by one: work then starts at once, and a queue
/// never waits for a marker that another has yet to submit.
class OpenClStream final : public Stream {
 public:
  OpenClStream(cl_context context, cl_device_id device, bool starts_kernels_at_once)
      : starts_kernels_at_once_(starts_kernels_at_once),
        queue_(
            create("create a queue", cl().CreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE).release()) {
    auto* link = new QueueList{queue_, newest_queue};
    while (!newest_queue.compare_exchange_weak(link->older, link)) continue;
  }

  void upload(Address to, const void* from, int64_t bytes) override {
    wait_for_kernels();
    check(cl().EnqueueWriteBuffer(queue_, buffer_of(to), CL_TRUE, to.offset, bytes, from, 0, nullptr, nullptr),
          "copy to the device");
  }

  void download(void* to, Address from, int64_t bytes) override {
    if (may_be_busy_ && is_interruptible() && bytes <= most_staged_bytes) return download_staged(to, from, bytes);
    wait_for_kernels();
    check(cl().EnqueueReadBuffer(queue_, buffer_of(from), CL_TRUE, from.offset, bytes, to, 0, nullptr, nullptr),
          "copy from the device");
  }

  void copy(Address to, Address from, int64_t bytes) override {
    limit_backlog();
    submit(cl().EnqueueCopyBuffer(queue_, buffer_of(from), buffer_of(to), from.offset, to.offset, bytes, 0, nullptr,
                                  nullptr),
           "copy on the device");
  }

  void zero(Address to, int64_t bytes) override {
    limit_backlog();
    // Drivers fill one pattern at a time, and its size must divide the offset and the length.
    static constexpr char zeros[16] = {};
    size_t pattern = sizeof zeros;
    while ((to.offset | bytes) % pattern != 0) pattern /= 2;
    submit(cl().EnqueueFillBuffer(queue_, buffer_of(to), zeros, pattern, to.offset, bytes, 0, nullptr, nullptr),
           "clear memory");
  }

  void launch(Module& module, int64_t groups, int64_t local_bytes, std::span<const LaunchValue> values) override {
    limit_backlog();
    auto& loaded = static_cast<OpenClModule&>(module);
    const std::lock_guard lock(loaded.mutex);
    cl_uint index = 0;
    const auto pass = [&](size_t bytes, const void* value) {
      check(cl().SetKernelArg(loaded.kernel.get(), index++, bytes, value), "pass an argument");
    };
    for (size_t k = 0; k < values.size(); ++k) {
      if (loaded.parameters[k].is_pointer) {
        pass(sizeof(void*), &values[k].address.memory);
        pass(sizeof(cl_long), &values[k].address.offset);
      } else {
        pass(loaded.parameters[k].bytes, values[k].scalar);
      }
    }
    if (loaded.uses_local_memory) pass(std::max<int64_t>(local_bytes, 1), nullptr);
    const size_t items = groups * loaded.group_size;
    check(cl().EnqueueNDRangeKernel(queue_, loaded.kernel.get(), 1, nullptr, &items, &loaded.group_size, 0, nullptr,
                                    nullptr),
          "launch a kernel");
    if (!starts_kernels_at_once_) check(cl().Flush(queue_), "launch a kernel");
    may_be_busy_.store(true, std::memory_order_relaxed);
    finish_queues_at_exit();
  }

  std::shared_ptr<Marker> record() override {
    cl_event event = nullptr;
    submit(cl().EnqueueMarkerWithWaitList(queue_, 0, nullptr, &event), "record an event");
    return std::make_shared<OpenClMarker>(event);
  }

  void wait(Marker& marker) override {
    cl_event event = OpenClMarker::event_of(marker);
    submit(cl().EnqueueBarrierWithWaitList(queue_, 1, &event, nullptr), "wait for an event");
    may_be_busy_ = true;
  }

  void synchronize() override {
    if (!wait_for_kernels()) check(cl().Finish(queue_), "finish a queue's work");
  }

  void* native_handle() override { return queue_; }

 private:
  static constexpr int64_t most_staged_bytes = 64 << 10;

  /// A driver may queue any number of commands, and so fill the host's memory in a loop that never waits. This keeps
  /// the host at most two batches ahead.
  void limit_backlog() {
    constexpr uint64_t batch = 1024;
    if (commands_.fetch_add(1, std::memory_order_relaxed) % batch != batch - 1) return;
    std::shared_ptr<Marker> marker = record();
    {
      const std::lock_guard lock(batch_mutex_);
      batch_end_.swap(marker);
    }
    if (marker) marker->wait_interruptibly();
  }

  void wait_through(Marker& marker) {
    may_be_busy_ = false;
    try {
      marker.wait_interruptibly();
    } catch (...) {
      may_be_busy_ = true;
      throw;
    }
  }

  /// Does the long part of a blocking call's wait beforehand, where it can be interrupted. Returns whether it had to.
  bool wait_for_kernels() {
    if (!may_be_busy_ || !is_interruptible()) return false;
    wait_through(*record());
    return true;
  }

  /// Saves the second round trip that waiting first would take.
  void download_staged(void* to, Address from, int64_t bytes) {
    auto staging = std::make_unique_for_overwrite<char[]>(bytes);
    cl_event event = nullptr;
    submit(cl().EnqueueReadBuffer(queue_, buffer_of(from), CL_FALSE, from.offset, bytes, staging.get(), 0, nullptr,
                                  &event),
           "copy from the device");
    OpenClMarker arrival(event);
    // After an interrupt, the memory is left to the driver, which has yet to write it.
    char* staged = staging.release();
    wait_through(arrival);
    staging.reset(staged);
    std::memcpy(to, staged, bytes);
  }

  void submit(cl_int status, const char* action) {
    check(status, action);
    check(cl().Flush(queue_), action);
  }

  bool starts_kernels_at_once_;
  cl_command_queue queue_;
  /// Whether kernels may be in flight. Only the promptness of interrupts depends on it.
  std::atomic<bool> may_be_busy_ = false;
  std::atomic<uint64_t> commands_ = 0;
  std::mutex batch_mutex_;
  std::shared_ptr<Marker> batch_end_;
};

}  // namespace

std::unique_ptr<Stream> make_stream(cl_context context, cl_device_id device, bool starts_kernels_at_once) {
  return std::make_unique<OpenClStream>(context, device, starts_kernels_at_once);
}

}  // namespace treadle::detail::opencl

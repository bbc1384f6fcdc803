#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lang/kernel_text.hpp"
#include "treadle/runtime/device.hpp"

// What a backend provides: it allocates, copies, compiles, launches and reports capabilities.
// Any thread may call any method. Sizes and grids are never 0, and ranges have been checked.
namespace treadle::detail {

/// A place in device memory: what Backend::allocate returned, and an offset in bytes.
struct Address {
  void* memory = nullptr;
  int64_t offset = 0;
};

/// The value for one of KernelText::parameters.
struct LaunchValue {
  /// A scalar's bytes; null for a pointer.
  const void* scalar = nullptr;
  /// Where a pointer points. Its memory is null for an empty array.
  Address address;
  /// The bytes that the kernel may touch, as offsets from the start of the memory.
  int64_t begin = 0, end = 0;
  /// Whether those bytes must be zeroed before any other work if the kernel is interrupted.
  bool holds_signals = false;
};

/// A launch with more values than this may allocate.
inline constexpr size_t inline_launch_values = 128;

/// A loaded kernel.
class Module {
 public:
  virtual ~Module() = default;

  /// What the errors of its launches call it. Except on sim, kernels with the same code share the first one's.
  std::string name;
};

/// A point in a stream's work, with the time at which it was reached.
class Marker {
 public:
  virtual ~Marker() = default;
  virtual void wait() = 0;
  /// The same, with checks for interrupts.
  virtual void wait_interruptibly() { wait(); }
  virtual bool is_done() = 0;
  /// Both markers are done, and belong to one device.
  virtual double seconds_since(Marker& start) = 0;
};

class SharedStream;

/// Work that runs in order. `download` and `synchronize` raise the errors that the device found, each once.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Returns when `from` may be reused.
  virtual void upload(Address to, const void* from, int64_t bytes) = 0;
  /// Returns when the data is there.
  virtual void download(void* to, Address from, int64_t bytes) = 0;
  virtual void copy(Address to, Address from, int64_t bytes) = 0;
  virtual void zero(Address to, int64_t bytes) = 0;
  /// At most 2^31 - 1 groups, each with `local_bytes` of local memory.
  virtual void launch(Module& module, int64_t groups, int64_t local_bytes, std::span<const LaunchValue> values) = 0;
  virtual std::shared_ptr<Marker> record() = 0;
  /// Makes later work wait for a marker of the same device.
  virtual void wait(Marker& marker) = 0;
  virtual void synchronize() = 0;
  virtual void* native_handle() { return nullptr; }
  /// Null on devices where other libraries have no streams.
  virtual SharedStream* as_shared() { return nullptr; }
};

/// A stream that can be ordered with those of other libraries, given their native handles.
class SharedStream : public Stream {
 public:
  SharedStream* as_shared() final { return this; }

  /// Makes later work on this stream wait for the other's work so far.
  virtual void follow(void* other) = 0;
  /// The same for all streams of the device. With an old driver, this thread waits instead.
  virtual void follow_all() = 0;
  /// Makes later work on the other stream wait for this one's work so far.
  virtual void precede(void* other) = 0;
  /// Puts later work on the other stream, or with none on its own again, after the work so far.
  virtual void redirect(std::optional<void*> other) = 0;
  virtual bool is_idle() = 0;
};

/// A launch; or without a module, a copy to the first value's bytes from the second's, or a clearing of the only one's.
struct Command {
  bool is_copy() const { return values.size() == 2; }
  int64_t bytes() const { return values[0].end - values[0].begin; }
  void run_on(Stream& stream) const {
    if (module != nullptr) return stream.launch(*module, groups, local_bytes, values);
    is_copy() ? stream.copy(values[0].address, values[1].address, bytes()) : stream.zero(values[0].address, bytes());
  }

  Module* module = nullptr;
  int64_t groups = 0, local_bytes = 0;
  std::span<const LaunchValue> values;
  /// The size of each value that is a scalar.
  std::span<const int64_t> scalar_bytes;
};

/// The command at a position. Its values last until the next call.
using CommandList = std::function<Command(int step)>;

/// Commands that are enqueued as one, and run in order. One thread at a time may call it.
class Graph {
 public:
  virtual ~Graph() = default;
  /// Gives a command other values in later launches. False if that takes a new graph.
  virtual bool update(int step, const Command& command) = 0;
  virtual void launch(Stream& stream) = 0;
};

/// Thrown by Backend::compile with the compiler's log. The runtime turns it into a CompileError.
struct CompilerLog {
  std::string text;
};

/// One device. It is never destroyed: drivers may shut down before static destructors run.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Memory aligned to at least 128 bytes, or null if there is too little.
  virtual void* allocate(int64_t bytes) = 0;
  /// No work that uses the memory is in flight.
  virtual void free(void* memory, int64_t bytes) noexcept = 0;
  virtual std::unique_ptr<Stream> make_stream() = 0;
  virtual std::unique_ptr<Stream> make_default_stream() { return make_stream(); }
  /// Null if the device has no graphs.
  virtual std::unique_ptr<Graph> make_graph(int /*steps*/, const CommandList& /*command_at*/) { return nullptr; }

  /// All that a binary depends on besides its KernelText: the compiler, its version and flags, and the target.
  /// Throws DeviceError if there is no compiler.
  virtual std::string compiler_identity() = 0;
  /// Returns a binary that `load` accepts, in this or a later process.
  virtual std::string compile(const KernelText& kernel) = 0;
  virtual std::unique_ptr<Module> load(const KernelText& kernel, std::string_view binary) = 0;

  std::string name;
  Dialect dialect = Dialect::cpu;
  Capabilities capabilities;
  bool has_matrix_units = false;
};

// Each of these throws DeviceError, with the reason and the way out, if the device cannot be used.
std::unique_ptr<Backend> open_cuda(int ordinal);
std::unique_ptr<Backend> open_opencl(int ordinal);
std::unique_ptr<Backend> open_cpu();
/// `profile` is "" (like CUDA), "wide" (64 lanes) or "minimal" (OpenCL 1.2 with no option).
std::unique_ptr<Backend> open_sim(std::string_view profile);

/// 0 where the driver is missing.
int count_cuda_devices();
int count_opencl_devices();
/// They come first among the OpenCL devices.
int count_opencl_gpus();

/// The ordinal of the GPU whose memory holds an address, if any does.
std::optional<int> cuda_device_holding(const void* address);

}  // namespace treadle::detail

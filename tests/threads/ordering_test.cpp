// One thread's queue may take a buffer after another's has taken it, but before that has enqueued its work. The gap is
// too short to hit by chance, so a device that does no work steps into it.
#include <set>

#include "runtime/device_state.hpp"
#include "runtime/launch.hpp"
#include "support/data.hpp"

namespace treadle::test {
namespace {

using namespace detail;

/// The commands that are sure to be done at some point of a stream, by their numbers.
struct History final : Marker {
  void wait() override {}
  bool is_done() override { return true; }
  double seconds_since(Marker& /*start*/) override { return 0; }

  std::set<int> commands;
};

class PaperStream final : public Stream {
 public:
  void upload(Address /*to*/, const void* /*from*/, int64_t /*bytes*/) override { enqueue(); }
  void download(void* /*to*/, Address /*from*/, int64_t /*bytes*/) override {}
  void copy(Address /*to*/, Address /*from*/, int64_t /*bytes*/) override { enqueue(); }
  void zero(Address /*to*/, int64_t /*bytes*/) override { enqueue(); }
  void launch(Module& /*module*/, int64_t /*groups*/, int64_t /*local*/,
              std::span<const LaunchValue> /*all*/) override {
    enqueue();
  }
  std::shared_ptr<Marker> record() override { return std::make_shared<History>(history); }
  void wait(Marker& marker) override { history.commands.merge(std::set(static_cast<History&>(marker).commands)); }
  void synchronize() override {}

  static inline std::function<void()> before_next_command;
  static inline int commands = 0;
  History history;

 private:
  void enqueue() {
    if (before_next_command) std::exchange(before_next_command, nullptr)();
    history.commands.insert(commands++);
  }
};

class PaperBackend final : public Backend {
 public:
  PaperBackend() { capabilities = {.memory_bytes = 1 << 20, .max_buffer_bytes = 1 << 20}; }

  void* allocate(int64_t /*bytes*/) override { return this; }
  void free(void* /*memory*/, int64_t /*bytes*/) noexcept override {}
  std::unique_ptr<Stream> make_stream() override { return std::make_unique<PaperStream>(); }
  std::string compiler_identity() override { return {}; }
  std::string compile(const KernelText& /*kernel*/) override { return {}; }
  std::unique_ptr<Module> load(const KernelText& /*kernel*/, std::string_view /*binary*/) override { return nullptr; }
};

DeviceState& paper_device() {
  static auto* state = new DeviceState("paper", std::make_unique<PaperBackend>(), std::make_unique<PaperStream>());
  return *state;
}

/// How many commands a later read waits for, if another queue writes the buffer just as `write` is about to.
size_t awaited_after(const std::function<void(Buffer&)>& write) {
  const Device device(paper_device());
  const Queue first(device), second(device), reader(device);
  Buffer buffer(8, device);
  int32_t word = 0;
  const int start = PaperStream::commands;
  PaperStream::before_next_command = [&] {
    const Use use(second);
    buffer.write(&word, 4, 4);
  };
  const Use writing(first);
  write(buffer);
  const Use reading(reader);
  buffer.read(&word, 4);
  const std::set<int>& done = static_cast<PaperStream&>(*reader.state().stream).history.commands;
  return std::distance(done.lower_bound(start), done.end());
}

TEST(TwoWriters, AreBothAwaitedByALaterRead) {
  const Program program{paper_device(), std::make_unique<Module>(), {0}, false};
  const auto upload = [](Buffer& buffer) { buffer.write("abc", 4); };
  const auto copy = [](Buffer& buffer) { buffer.copy_from(Buffer(4, buffer.device()), 4); };
  const auto run = [&](Buffer& buffer) {
    const std::array arguments = {LaunchArgument{.block = buffer.block(), .end = 4, .is_written = true}};
    launch(program, {.label = "write", .groups = 1, .arguments = arguments});
  };
  EXPECT_EQ(awaited_after(upload), 2);
  EXPECT_EQ(awaited_after(copy), 2);
  EXPECT_EQ(awaited_after(run), 2);
}

}  // namespace
}  // namespace treadle::test

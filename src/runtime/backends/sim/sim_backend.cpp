#include <pthread.h>

#include <atomic>

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "runtime/backends/host/compiler.hpp"
#include "runtime/backends/host/host_stream.hpp"
#include "runtime/backends/host/machine.hpp"
#include "runtime/backends/sim/graph.hpp"
#include "runtime/backends/sim/simulation.hpp"

namespace treadle::detail {
namespace sim {
namespace {

Capabilities capabilities_of(std::string_view profile) {
  Capabilities device = {.prefers_tiles = true,
                         .compute_units = 4,
                         .max_group_size = RaceDetector::max_items,
                         .subgroup_size = 32,
                         .local_memory_bytes = 227 << 10,
                         .memory_bytes = host::usable_memory_bytes(),
                         .max_buffer_bytes = host::usable_memory_bytes(),
                         .cache_bytes = 1 << 20,
                         .max_argument_bytes = 4096,
                         .has_float64 = true,
                         .has_atomics64 = true,
                         .groups_communicate = true};
  if (profile == "wide") {
    device.subgroup_size = 64;
    device.local_memory_bytes = 64 << 10;
  } else if (profile == "minimal") {
    device.max_group_size = 256;
    device.subgroup_size = 1;
    device.local_memory_bytes = 32 << 10;
    device.max_argument_bytes = 1024;
    device.has_float64 = device.has_atomics64 = device.groups_communicate = false;
  } else if (!profile.empty()) {
    fail<DeviceError>("Device: the simulator has no profile \"{}\"; use sim, sim:wide or sim:minimal", profile);
  }
  return device;
}

/// Launches of all streams and profiles take turns, as the items of a kernel share its `tr_running`.
void simulate(const Launch& launch) {
  static auto& mutex = *new ForkResetMutex;
  static Resources* resources = nullptr;
  // Another thread may have been using them at the fork.
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { resources = nullptr; });
  const auto lock = lock_interruptibly(mutex);
  if (resources == nullptr) resources = new Resources;
  Simulation(launch, *resources).run();
}

/// The empty addresses either side of a buffer, which keep a near miss out of every other buffer.
int64_t margin_for(int64_t bytes) { return round_up(std::min<int64_t>(bytes, 1 << 30), 256 << 10); }

class SimBackend final : public Backend {
 public:
  explicit SimBackend(std::string_view profile)
      : next_seed_(static_cast<uint64_t>(environment_integer("TREADLE_SIM_SEED", 0).value_or(0)) << 32) {
    name = profile.empty() ? "GPU simulator" : fmt::format("GPU simulator ({})", profile);
    dialect = Dialect::sim;
    capabilities = capabilities_of(profile);
    has_matrix_units = profile.empty();
  }

  void* allocate(int64_t bytes) override {
    void* memory = host::allocate_memory(bytes, margin_for(bytes));
    if (memory) host::fill_memory(memory, poison, bytes);
    return memory;
  }
  void free(void* memory, int64_t bytes) noexcept override { host::free_memory(memory, bytes, margin_for(bytes)); }
  std::unique_ptr<Stream> make_stream() override { return std::make_unique<SimStream>(*this); }
  std::unique_ptr<Graph> make_graph(int steps, const CommandList& command_at) override {
    return sim::make_graph(steps, command_at);
  }

  std::string compiler_identity() override { return host::compiler_identity(dialect); }
  std::string compile(const KernelText& kernel) override { return host::compile(kernel, dialect); }
  std::unique_ptr<Module> load(const KernelText& kernel, std::string_view binary) override {
    return std::make_unique<Kernel>(kernel, binary, Simulation::services);
  }

 private:
  class SimStream final : public host::HostStream {
   public:
    explicit SimStream(SimBackend& backend) : backend_(backend) {}

   private:
    void run(Module& module, int64_t groups, int64_t local_bytes, std::span<const LaunchValue> values) override {
      const auto& kernel = static_cast<const Kernel&>(module);
      const Capabilities& device = backend_.capabilities;
      if (kernel.group_size > device.max_group_size || local_bytes > device.local_memory_bytes) {
        fail<DeviceError>(
            "sim: kernel {} asks for groups of {} items and {} bytes of local memory; the most are {} and {}",
            kernel.name, kernel.group_size, local_bytes, device.max_group_size, device.local_memory_bytes);
      }
      simulate({kernel, device, groups, local_bytes, values, backend_.next_seed_++});
    }

    SimBackend& backend_;
  };

  std::atomic<uint64_t> next_seed_;
};

}  // namespace
}  // namespace sim

std::unique_ptr<Backend> open_sim(std::string_view profile) { return std::make_unique<sim::SimBackend>(profile); }

}  // namespace treadle::detail

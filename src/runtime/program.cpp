#include "runtime/program.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "runtime/bundle.hpp"
#include "runtime/compile_error.hpp"
#include "runtime/compiling.hpp"
#include "runtime/device_state.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/dump.hpp"
#include "runtime/launch.hpp"
#include "runtime/profiler.hpp"

namespace treadle::detail {
namespace {

int64_t argument_bytes(const KernelText& kernel, Dialect dialect) {
  const int64_t pointer_bytes = is_opencl(dialect) ? 16 : 8;
  int64_t total = is_opencl(dialect) && kernel.uses_local_memory ? 8 : 0;
  for (const auto& parameter : kernel.parameters) total += parameter.is_pointer ? pointer_bytes : parameter.bytes;
  return total;
}

void check_limits(const DeviceState& device, const KernelText& kernel, std::string_view label) {
  const Capabilities& limits = device.capabilities;
  if (kernel.group_size < 1 || kernel.group_size > limits.max_group_size) {
    fail<ValueError>("{}: the group size is {}; on {} it must be from 1 to {}", label, kernel.group_size, device.id,
                     limits.max_group_size);
  }
  if (const int64_t bytes = argument_bytes(kernel, device.backend->dialect); bytes > limits.max_argument_bytes) {
    fail<ValueError>("{}: the arguments take {} bytes, but {} allows {}; pass fewer, or put large values in an array",
                     label, bytes, device.id, limits.max_argument_bytes);
  }
}

bool may_print(const KernelText& kernel) {
  const auto mentions_printf = [](const UserText& own) { return own.text.find("printf") != std::string::npos; };
  return kernel.source.find("printf(\"") != std::string::npos ||
         std::ranges::any_of(kernel.user_texts, mentions_printf);
}

/// Adds to a code_key the names that a loaded module reports in its errors.
Key module_key(const KernelText& kernel, Dialect dialect, std::string_view label, Key code) {
  if (dialect == Dialect::sim) code.add(label);
  for (const auto& parameter : kernel.parameters) code.add(parameter.name);
  for (const std::string& site : kernel.sites) code.add(site);
  return code;
}

/// A kernel's code takes device memory too, and the pool may be holding all that is left.
std::unique_ptr<Module> load_binary(DeviceState& device, const KernelText& kernel, std::string_view binary) {
  try {
    return device.backend->load(kernel, binary);
  } catch (const MemoryError&) {
    device.pool.shrink_cache_to(0);
    return device.backend->load(kernel, binary);
  }
}

std::unique_ptr<Module> load_stored(DeviceState& device, const KernelText& kernel,
                                    const std::optional<std::string>& binary) {
  if (!binary) return nullptr;
  try {
    auto module = load_binary(device, kernel, *binary);
    ++counters.disk_hits;
    return module;
  } catch (const Error&) {
    return nullptr;  // If the binary is not to blame, loading a fresh one will fail too.
  } catch (const CompilerLog&) {
    return nullptr;
  }
}

std::string identify_compiler(DeviceState& device, std::string_view label) {
  try {
    return device.backend->compiler_identity();
  } catch (const DeviceError& error) {
    const std::string miss = explain_bundle_miss(Device(device), label);
    if (miss.empty()) throw;
    fail<DeviceError>("{} ({})", miss, error.what());
  }
}

std::unique_ptr<Module> load_or_compile(DeviceState& device, const KernelText& kernel, Key key,
                                        std::string_view label) {
  Backend& backend = *device.backend;
  if (auto module = load_stored(device, kernel, read_bundled_binary(Device(device), kernel))) return module;
  key.add(TREADLE_VERSION).add(static_cast<uint64_t>(backend.dialect)).add(identify_compiler(device, label));
  if (auto module = load_stored(device, kernel, read_cached_binary(key))) return module;
  try {
    const std::string binary = compile_interruptibly(backend, kernel);
    ++counters.compiles;
    auto module = load_binary(device, kernel, binary);
    store_cached_binary(key, binary);
    return module;
  } catch (const CompilerLog& log) {
    throw CompileError(explain_compiler_log(label, kernel, log.text));
  }
}

}  // namespace

Dialect dialect_of(Device device) { return device.state().backend->dialect; }

bool has_matrix_units(Device device) { return device.state().backend->has_matrix_units; }

const Program& build_program(Device device, const KernelText& kernel, std::string_view label) {
  DeviceState& state = device.state();
  state.require_usable();
  const Key code = code_key(kernel);
  const Key key = module_key(kernel, state.backend->dialect, label, code);
  if (const Program* program = state.programs.find(key)) return *program;

  check_limits(state, kernel, label);
  dump_source(kernel, state.backend->dialect, code, label);
  auto module = load_or_compile(state, kernel, code, label);
  module->name = label;
  start_observers();
  std::vector<int64_t> scalar_bytes;
  for (const KernelText::Parameter& parameter : kernel.parameters) scalar_bytes.push_back(parameter.bytes);
  return state.programs.add(key, {state, std::move(module), std::move(scalar_bytes), may_print(kernel)});
}

}  // namespace treadle::detail

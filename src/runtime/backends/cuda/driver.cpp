#include "runtime/backends/cuda/driver.hpp"

namespace treadle::detail::cuda {
namespace {

/// The faults of a running kernel, after which CUDA refuses all work until the process ends.
bool is_kernel_fault(Result result) {
  const int code = static_cast<int>(result);
  return code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719);
}

}  // namespace

const Driver& driver() {
  static const Driver& loaded = *new Driver;
  return loaded;
}

void fail_call(Result result, const char* action) {
  const char* name = nullptr;
  const char* text = nullptr;
  driver().error_name(result, &name);
  driver().error_text(result, &text);
  const std::string reason = name != nullptr && text != nullptr ? fmt::format("{} ({})", text, name)
                                                                : fmt::format("error {}", static_cast<int>(result));
  if (result == Result::out_of_memory) {
    fail<MemoryError>("cuda: cannot {}: {}; free some arrays and call Device::release_memory", action, reason);
  }
  if (is_kernel_fault(result)) {
    fail<DeviceError>(
        "cuda: an earlier kernel failed: {}. The driver accepts no more work from this process; run with "
        "TREADLE_DEVICE=sim to find the faulty line",
        reason);
  }
  fail<DeviceError>("cuda: cannot {}: {}", action, reason);
}

}  // namespace treadle::detail::cuda

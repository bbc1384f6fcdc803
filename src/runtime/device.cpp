#include "treadle/runtime/device.hpp"

#include "runtime/device_state.hpp"
#include "runtime/registry.hpp"
#include "treadle/core/error.hpp"

namespace treadle {

Device::Device(std::string_view id) : state_(&detail::open_device(id)) {}

std::vector<Device> Device::all() {
  std::vector<Device> devices;
  for (const std::string& id : detail::present_device_ids()) {
    try {
      devices.emplace_back(id);
    } catch (const DeviceError&) {
      continue;  // Asking for it by name gives the reason.
    }
  }
  return devices;
}

const std::string& Device::id() const { return state_->id; }
const std::string& Device::name() const { return state_->backend->name; }
const Capabilities& Device::capabilities() const { return state_->capabilities; }

MemoryUsage Device::memory_usage() const { return state_->pool.usage(); }
void Device::reset_peak_memory() const { state_->pool.reset_peak(); }
void Device::release_memory() const { state_->release_memory(); }

void Device::limit_memory(int64_t bytes) const {
  state_->require_usable();
  state_->pool.set_limit(bytes);
}

}  // namespace treadle

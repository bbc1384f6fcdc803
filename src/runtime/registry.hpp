#pragma once

#include <string_view>
#include <vector>

#include "treadle/runtime/device.hpp"

// Finds devices by their ids, and opens each once. A driver is loaded only when an answer depends on it.
namespace treadle::detail {

DeviceState& open_device(std::string_view id);

/// The device that TREADLE_DEVICE names, else the best present.
DeviceState& default_device();

/// The ids of the devices that are present, best first, without the simulator.
std::vector<std::string> present_device_ids();

}  // namespace treadle::detail

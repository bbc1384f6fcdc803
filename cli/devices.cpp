#include <algorithm>

#include "command.hpp"
#include "printing.hpp"
#include "runtime/registry.hpp"

namespace treadle::cli {
namespace {

std::vector<std::string> device_row(const std::string& id) {
  try {
    const Device device(id);
    const Capabilities& can = device.capabilities();
    return {" " + id, std::to_string(can.compute_units), format_bytes(can.memory_bytes), can.has_float64 ? "yes" : "no",
            device.name()};
  } catch (const DeviceError& error) {
    return {" " + id, "-", "-", "-", std::string("unusable: ") + error.what()};
  }
}

void list_devices() {
  std::vector<std::vector<std::string>> rows = {{"  device", "units", "memory", "float64", "name"}};
  // Those that cannot be opened are shown with the reason, since that is what users come here for.
  std::vector<std::string> ids = detail::present_device_ids();
  std::string chosen, problem;
  try {
    chosen = Device::current().id();
    if (std::ranges::count(ids, chosen) == 0) ids.push_back(chosen);
  } catch (const DeviceError& error) {
    problem = error.what();
  }
  for (const std::string& id : ids) rows.emplace_back(device_row(id))[0].insert(0, id == chosen ? "*" : " ");
  print_aligned(rows);
  if (!problem.empty()) throw DeviceError(problem);
}

}  // namespace

Command devices_command() {
  return {.name = "devices",
          .summary = "List the devices, best first",
          .notes =
              "A star marks the default, which TREADLE_DEVICE sets. Units are multiprocessors or threads.\n"
              "The simulators sim, sim:wide and sim:minimal are there wherever cpu is.",
          .run = list_devices};
}

}  // namespace treadle::cli

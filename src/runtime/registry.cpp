#include "runtime/registry.hpp"

#include <pthread.h>

#include <charconv>

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "runtime/bundle.hpp"
#include "runtime/device_state.hpp"

namespace treadle::detail {
namespace {

/// A vendor's library, which numbers its devices and does not survive a fork.
struct Driver {
  std::string_view name;
  int (*count_devices)();
  std::unique_ptr<Backend> (*open)(int ordinal);
  std::atomic<bool> is_started = false;
  bool is_lost_to_fork = false;
};

constinit Driver cuda = {"cuda", count_cuda_devices, open_cuda};
constinit Driver opencl = {"opencl", count_opencl_devices, open_opencl};

/// The open devices form a list that only grows, so it can be read without a lock and is whole at any fork.
struct Entry {
  DeviceState device;
  Entry* older;
};
std::atomic<Entry*> newest = nullptr;
std::mutex opening_mutex;

void after_fork_in_child() {
  // Its holder, if any, did not come along.
  new (&opening_mutex) std::mutex;
  for (Driver* driver : {&cuda, &opencl}) driver->is_lost_to_fork = driver->is_started;
  for (Entry* entry = newest; entry != nullptr; entry = entry->older) entry->device.after_fork();
}

void watch_for_forks() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, after_fork_in_child);
}

/// Starts the driver. Backends remember their counts, so a child process may ask again.
int count(Driver& driver) {
  watch_for_forks();
  const int devices = driver.count_devices();
  if (devices > 0) driver.is_started = true;
  return devices;
}

template <class Open>
DeviceState& find_or_open(const std::string& id, const Open& open) {
  watch_for_forks();
  const std::lock_guard lock(opening_mutex);
  for (Entry* entry = newest; entry != nullptr; entry = entry->older) {
    if (entry->device.id != id) continue;
    entry->device.require_usable();
    return entry->device;
  }
  std::unique_ptr<Backend> backend = open();
  fit_to_bundle(id, *backend);
  std::unique_ptr<Stream> stream = backend->make_default_stream();
  newest = new Entry{{id, std::move(backend), std::move(stream)}, newest};
  return newest.load()->device;
}

/// The number in "name:3", or 0 for "name" alone.
std::optional<int> ordinal_in(std::string_view id, std::string_view name) {
  if (id == name) return 0;
  if (!id.starts_with(name) || id[name.size()] != ':') return std::nullopt;
  int ordinal = 0;
  const char* end = id.data() + id.size();
  const auto [stop, error] = std::from_chars(id.data() + name.size() + 1, end, ordinal);
  if (error != std::errc() || stop != end || ordinal < 0) return std::nullopt;
  return ordinal;
}

DeviceState& choose_default_device() {
  if (const auto id = environment_text("TREADLE_DEVICE")) {
    try {
      return open_device(*id);
    } catch (const DeviceError& error) {
      fail<DeviceError>("TREADLE_DEVICE={}: {}", *id, error.what());
    }
  }
  if (count(cuda) > 0) return open_device("cuda");
  return open_device(count(opencl) > 0 && count_opencl_gpus() > 0 ? "opencl" : "cpu");
}

}  // namespace

DeviceState& open_device(std::string_view id) {
  if (id == "cpu") return find_or_open("cpu", open_cpu);
  if (id == "sim") return find_or_open("sim", [] { return open_sim(""); });
  if (id == "sim:wide" || id == "sim:minimal") {
    return find_or_open(std::string(id), [&] { return open_sim(id.substr(id.find(':') + 1)); });
  }
  for (Driver* driver : {&cuda, &opencl}) {
    const auto ordinal = ordinal_in(id, driver->name);
    if (!ordinal) continue;
    return find_or_open(fmt::format("{}:{}", driver->name, *ordinal), [&] {
      if (driver->is_lost_to_fork) DeviceState::fail_after_fork(id);
      count(*driver);
      return driver->open(*ordinal);
    });
  }
  fail<DeviceError>("there is no device '{}'; use cuda, cuda:N, opencl, opencl:N, cpu, sim, sim:wide or sim:minimal",
                    id);
}

DeviceState& default_device() {
  static DeviceState& device = choose_default_device();
  return device;
}

std::vector<std::string> present_device_ids() {
  std::vector<std::string> ids;
  const auto add = [&](const Driver& driver, int first, int end) {
    for (int ordinal = first; ordinal < end; ++ordinal) ids.push_back(fmt::format("{}:{}", driver.name, ordinal));
  };
  add(cuda, 0, count(cuda));
  add(opencl, 0, count_opencl_gpus());
  ids.emplace_back("cpu");
  add(opencl, count_opencl_gpus(), count(opencl));
  return ids;
}

}  // namespace treadle::detail

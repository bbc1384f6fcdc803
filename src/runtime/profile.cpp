#include "treadle/runtime/profile.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "runtime/device_state.hpp"
#include "runtime/nvtx.hpp"
#include "runtime/profile_section.hpp"
#include "runtime/profiler.hpp"

namespace treadle {
namespace detail {

constinit Counters counters;

/// One profile's totals, and the launches whose times are not yet in them.
class Tally {
 public:
  void add(const DeviceState& device, const Launch& work, std::shared_ptr<Marker> start, std::shared_ptr<Marker> end) {
    Profile::Row& row = rows_[{ProfileSection::qualified(work.label), device.id}];
    ++row.launches;
    row.bytes += work.bytes_moved;
    pending_.push_back({&row, &device, std::move(start), std::move(end)});
    settle_down_to(most_pending);
  }

  std::vector<Profile::Row> rows() {
    settle_down_to(0);
    std::vector<Profile::Row> rows;
    for (auto [names, row] : rows_) {
      std::tie(row.kernel, row.device) = names;
      rows.push_back(std::move(row));
    }
    std::ranges::stable_sort(rows, std::greater(), &Profile::Row::seconds);
    return rows;
  }

 private:
  /// Bounds the memory, yet lets the host run far enough ahead to keep the device busy.
  static constexpr size_t most_pending = 1024;

  struct Pending {
    Profile::Row* row;
    const DeviceState* device;
    std::shared_ptr<Marker> start, end;
  };

  void settle_down_to(size_t count) {
    while (pending_.size() > count) {
      const Pending oldest = std::move(pending_.front());
      pending_.pop_front();
      if (oldest.device->is_lost_to_fork) continue;
      oldest.end->wait();
      oldest.row->seconds += oldest.end->seconds_since(*oldest.start);
    }
  }

  std::map<std::pair<std::string, std::string>, Profile::Row> rows_;
  std::deque<Pending> pending_;
};

namespace {

struct LiveTallies {
  /// Also guards each tally.
  ForkSafeMutex mutex;
  std::vector<Tally*> tallies;
};

LiveTallies& live() {
  static auto& live = *new LiveTallies;
  return live;
}

void profile_until_exit() {
  static const Profile& profile = *new Profile;
  static const pid_t process = getpid();
  std::atexit([] {
    if (getpid() != process) return;
    try {
      std::fputs(profile.table().c_str(), stderr);
    } catch (const Error& error) {
      std::fprintf(stderr, "treadle: the profile is lost: %s\n", error.what());
    }
  });
}

}  // namespace

bool is_profiling() { return counters.observers > (has_nvtx_tool() ? 1 : 0); }

void start_observers() {
  [[maybe_unused]] static const bool has_started = [] {
    if (has_nvtx_tool()) ++counters.observers;
    if (environment_flag("TREADLE_PROFILE")) profile_until_exit();
    return true;
  }();
}

void add_to_profiles(const DeviceState& device, const Launch& work, const std::shared_ptr<Marker>& start,
                     const std::shared_ptr<Marker>& end) {
  const std::lock_guard lock(live().mutex);
  for (Tally* tally : live().tallies) tally->add(device, work, start, end);
}

}  // namespace detail

using detail::counters;
using detail::live;

Statistics statistics() { return {counters.launches, counters.compiles, counters.disk_hits}; }

Profile::Profile() : tally_(std::make_unique<detail::Tally>()) {
  const std::lock_guard lock(live().mutex);
  live().tallies.push_back(tally_.get());
  ++counters.observers;
}

Profile::~Profile() {
  const std::lock_guard lock(live().mutex);
  std::erase(live().tallies, tally_.get());
  --counters.observers;
}

std::vector<Profile::Row> Profile::rows() const {
  const std::lock_guard lock(live().mutex);
  return tally_->rows();
}

std::string Profile::table() const {
  const std::vector<Row> all = rows();
  size_t kernel_width = 6, device_width = 6;
  for (const Row& row : all) {
    kernel_width = std::max(kernel_width, row.kernel.size());
    device_width = std::max(device_width, row.device.size());
  }
  std::string text = fmt::format("{:{}}  {:{}}  {:>9}  {:>11}  {:>11}  {:>8}\n", "kernel", kernel_width, "device",
                                 device_width, "launches", "total ms", "mean us", "GB/s");
  for (const Row& row : all) {
    const bool has_rate = row.bytes > 0 && row.seconds > 0;
    text += fmt::format("{:{}}  {:{}}  {:9}  {:11.3f}  {:11.1f}  {:>8}\n", row.kernel, kernel_width, row.device,
                        device_width, row.launches, 1e3 * row.seconds, 1e6 * row.seconds / row.launches,
                        has_rate ? fmt::format("{:.1f}", 1e-9 * row.bytes / row.seconds) : "-");
  }
  return text;
}

}  // namespace treadle

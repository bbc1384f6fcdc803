#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace treadle {

namespace detail {
class Tally;
}

/// Counts of this process's work so far, on all devices.
struct Statistics {
  /// Kernels that were run.
  int64_t launches = 0;
  /// Kernels that a compiler had to build.
  int64_t compiles = 0;
  /// Kernels that came from the cache on disk.
  int64_t disk_hits = 0;
};

/// The counts so far. The difference of two shows what the calls between them did.
Statistics statistics();

/// Times every kernel that is launched, on any thread, while it lives. TREADLE_PROFILE=1 does so for a whole run.
class [[nodiscard]] Profile {
 public:
  /// All launches of one kernel on one device.
  struct Row {
    std::string kernel, device;
    int64_t launches = 0;
    double seconds = 0;
    /// The size of the arrays read plus that of the arrays written, over all launches.
    int64_t bytes = 0;
  };

  /// Starts timing.
  Profile();
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile();

  /// One row for each kernel name and device, longest first. Waits for the launches.
  std::vector<Row> rows() const;
  /// The rows as a table of times and bandwidths.
  std::string table() const;

 private:
  std::unique_ptr<detail::Tally> tally_;
};

}  // namespace treadle

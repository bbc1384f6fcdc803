#pragma once

#include <deque>

#include "io/file.hpp"
#include "treadle/io/atoms.hpp"

namespace treadle::detail {

/// One frame of a file of atoms, on the host. A format fills what it has.
struct HostFrame {
  std::vector<double> positions, charges, radii;
  std::vector<std::string> names;
  std::string comment;
};

/// Takes a file's frames in order, and keeps only those that may be the one asked for.
class FrameChooser {
 public:
  /// Throws TypeError if the options' dtype is not real.
  FrameChooser(const File& file, const io::ReadOptions& options);

  void add(HostFrame frame);
  /// Whether the rest of the file cannot matter.
  bool is_done() const { return wanted_ && *wanted_ >= 0 && count_ > *wanted_; }
  HostFrame chosen() &&;

 private:
  const File& file_;
  std::optional<int64_t> wanted_;
  int64_t count_ = 0;
  std::deque<HostFrame> latest_;
};

/// Converts on the host, since the device may have no float64.
Array upload_reals(const std::vector<double>& values, const Shape& shape, const io::ReadOptions& options);

}  // namespace treadle::detail

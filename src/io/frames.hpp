#pragma once

#include <deque>

#include "io/text.hpp"
#include "treadle/io/atoms.hpp"

namespace treadle::detail {

/// A group of columns in extended XYZ.
struct XyzProperty {
  enum class Type : char { real = 'R', integer = 'I', logical = 'L', string = 'S' };

  bool is_position() const;

  std::string name;
  Type type;
  int64_t width;
  /// The one that suits the type has the values, in row-major order.
  std::vector<double> reals;
  std::vector<int64_t> integers;
  std::vector<std::string> strings;
};

/// One frame of a file of atoms, on the host. A format fills what it has.
struct HostFrame {
  std::vector<double> positions, charges, radii;
  std::vector<std::string> names;
  std::string comment;
  std::vector<std::vector<double>> cell;
  std::vector<double> origin = {0, 0, 0};
  std::vector<bool> pbc = {false, false, false};
  std::vector<XyzProperty> properties;
  std::map<std::string, std::string> info;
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

/// These read the frame that the options choose, from the start of a file.
HostFrame read_xyz_frame(LineReader& lines, const io::ReadOptions& options);
HostFrame read_pqr_frame(LineReader& lines, const io::ReadOptions& options);

/// Fills in what the current line says as the comment of an XYZ frame. The properties get no values.
void read_xyz_comment(const LineReader& lines, HostFrame& frame);
/// Whether the text has one of the keys of extended XYZ.
bool has_xyz_key(std::string_view text);

/// Throws TypeError unless the dtype is float64 or float32.
void require_real_dtype(const File& file, DType dtype);

}  // namespace treadle::detail

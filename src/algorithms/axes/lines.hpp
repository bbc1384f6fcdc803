#pragma once

#include "array/divisor.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"
#include "treadle/lang.hpp"

// Work along axes is work along the lines of an index space of three axes, which schedules cut into patches.
namespace treadle::detail {

/// The tuning constants of that work. Tests and tuning runs may change them while no other thread uses the library.
struct LineSettings {
  int group_size = 256;
  /// The columns that a team takes side by side, in a reduction and in a scan; and the most that it takes uncut.
  int reduce_width = 32, scan_width = 64, uncut_width = 128;
  /// The bytes of a line that a work-item is left with at least, when lanes are added to cover a sector of memory.
  int least_lane_bytes = 48;
  /// The items that a work-item of a reduction should have before another joins it on a line.
  int lane_items = 32;
  /// A reduction cuts lines so as to give each multiprocessor this many groups, within bounds on a work-item's items.
  int groups_per_unit = 128, least_piece_items = 64, most_piece_items = 512;
  /// The bytes that a work-item takes from a tile, in a scan of columns and in a segmented reduction: 128 at most.
  int scan_bytes = 128, segment_bytes = 96;
  /// A scan of columns that gives each multiprocessor fewer groups than the first number is cut to give it the second.
  int least_scan_groups = 2, cut_scan_groups = 8;
  /// With this many columns for each multiprocessor, a scan may give each to one work-item.
  int many_columns = 1024;

  /// The most bytes of neighbouring columns that a CPU thread takes, and the fewest that are worth a loop.
  int64_t chunked_bytes = 16384, least_chunked_bytes = 1024;
};

LineSettings& line_settings();

/// A row-major index space of three axes, whose lines run along the middle one. They are rows if `inner` is 1, and
/// columns otherwise.
struct Lines {
  /// Those along the axes from `first` up to `last`.
  static Lines along(const Shape& shape, size_t first, size_t last);
  int64_t count() const { return outer * inner; }
  int64_t size() const { return count() * length; }

  int64_t outer, length, inner;
};

/// Finds whole lines by their row-major number, for kernels that give one to each work-item.
class LineStarts {
 public:
  LineStarts(Call& call, const Lines& lines)
      : count(call.integer(lines.count())),
        inner_(call, lines.inner, lines.count()),
        span_(call.integer(lines.length * lines.inner)) {}

  // While tracing.
  /// The flat index of a line's first item.
  Value operator[](const Value& line) const {
    const auto [outer, column] = inner_.divide(line);
    return outer * span_() + column;
  }
  Value inner() const { return cast(inner_(), int64); }
  const Call::ScalarArgument count;

 private:
  Divisor inner_;
  Call::ScalarArgument span_;
};

/// How lines are cut: a patch holds one piece of each of `width` neighbouring lines.
struct Cut {
  int64_t pieces() const { return std::max<int64_t>(divide_up(lines.length, piece_length), 1); }
  int64_t strips() const { return divide_up(lines.inner, width); }
  int64_t patches() const { return lines.outer * pieces() * strips(); }
  /// Cuts each line into at most this many pieces, all but the last a multiple of `step` long.
  void split(int64_t count, int64_t step) {
    piece_length = round_up(std::max<int64_t>(divide_up(lines.length, std::max<int64_t>(count, 1)), 1), step);
  }

  Lines lines;
  int64_t width = 1, piece_length = std::max<int64_t>(lines.length, 1);
};

/// One patch, in traced code.
struct Patch {
  /// The flat index of its first item, and the index of its first piece in an array of outer × pieces × inner.
  Value first, slot;
  /// Which piece of its lines it holds, how long that is, and how many lines there are.
  Value piece, length, width;
};

/// A Cut as arguments of a call.
class Patches {
 public:
  Patches(Call& call, const Cut& cut);

  // While tracing.
  Patch operator[](const Value& number) const;
  const Call::ScalarArgument count, inner, piece_length;
  const Divisor pieces;

 private:
  Divisor strips_;
  Call::ScalarArgument length_, width_;
};

/// Launches a chunked schedule, whose groups take enough patches each to be worth their while.
template <class Body>
void launch_chunked(Call& call, const char* name, const Cut& cut, const Patches& patches, const Body& body) {
  const int64_t items = cut.width * std::clamp<int64_t>(cut.lines.length, 1, cut.piece_length);
  const int64_t share = divide_up(settings().stretch(cut.lines.size(), call.is_heavy()), items);
  const auto each = call.integer(share);
  call.launch({name, divide_up(cut.patches(), share)}, [&] {
    const Value first = group_index() * each();
    for_(first, minimum(first + each(), patches.count()), [&](Value number) { body(patches[number]); });
  });
}

}  // namespace treadle::detail

#pragma once

#include "algorithms/axes/lines.hpp"
#include "algorithms/sort/key.hpp"

namespace treadle::detail {

/// The lines along an axis that the user named.
Lines lines_along(const Shape& shape, int axis, std::string_view operation);

/// Lines in a call. They are numbered in row-major order of the other axes.
class BoundLines {
 public:
  BoundLines(Call& call, const Lines& lines);

  // While tracing. These take and give int64.
  Value length() const { return length_(); }
  /// The flat index of a line's first element, and the distance between its elements.
  Value start(const Value& line) const;
  Value step() const { return inner_ ? (*inner_)() : Value(1); }

 private:
  Call::ScalarArgument length_;
  /// Absent if it is 1.
  std::optional<Call::ScalarArgument> inner_;
};

/// What a sort is asked to do. All its codes have the shape of the keys or broadcast to it, and there are some keys.
/// Outputs may overlap inputs in any way, but arrays among the outputs do not overlap each other.
struct SortJob {
  struct Carried {
    /// Null for each key's position in its line, as an int64.
    const Code* values;
    const Code* output;

    DType dtype() const { return values != nullptr ? values->dtype : int64; }
  };
  /// A job carries no more than this. For more, a permutation is sorted and then applied.
  static constexpr int most_carried = 4, most_carried_bytes = 16;

  std::string_view label;
  Device device;
  const Code& keys;
  /// Null if they are not wanted.
  const Code* sorted_keys;
  SmallVector<Carried, most_carried> carried;
  Lines lines;
  KeyOrder order;
  /// If not null, the one line is sorted within these segments.
  const Code* offsets = nullptr;
};

/// sort_by_key, into new arrays if there are no `outputs`, and within segments unless `offsets` is null.
std::vector<Array> sort_sources(std::string_view label, Source keys, std::vector<Source> values,
                                std::optional<std::span<const Sink>> outputs, const SortOptions& options,
                                const Code* offsets);

/// Picks a schedule.
void run_sort(const SortJob& job);

/// Whether lines of this length are best sorted whole, each in one go.
bool has_short_lines(const SortJob& job);
void sort_short_lines(const SortJob& job);

void sort_segments(const SortJob& job);
/// The only schedule for lines of complex keys, which have no codes.
void merge_sort_lines(const SortJob& job);

void radix_sort_tiled(const SortJob& job);
void radix_sort_chunked(const SortJob& job);

/// The code that `positions` gives.
CodePointer positions_along(const Shape& shape, const Lines& lines, DType dtype);
/// Whether it is that code for these lines.
bool gives_positions(const Code& code, const Lines& lines);

}  // namespace treadle::detail

#pragma once

#include "array/call.hpp"
#include "treadle/core/axes.hpp"

namespace treadle::detail {

/// A number that changes evenly along each of an algorithm's axes: an offset into an array, or an index of some code.
struct Track {
  enum class Role : uint8_t { array, flat_index, axis_index };

  Role role;
  /// The index space that it belongs to.
  int space;
  /// They are 0 along axes of extent 1.
  Strides strides;
  Call::ElementArray elements{};
};

/// How the code that is bound to a call lies along the axes of an algorithm. This tells a schedule which neighbours
/// are near each other in memory. A list of its axes has the slowest first.
class Footprint {
 public:
  explicit Footprint(Shape shape) : shape_(std::move(shape)) {}

  /// Adds the port's index space, of shape `own`, whose axis k is the algorithm's `axes[k]`. Where its extent is 1, it
  /// is broadcast. All of the call's code must have been bound.
  void add(const Port& port, const Shape& own, const AxisList& axes);

  const Shape& shape() const { return shape_; }
  int64_t extent(const AxisList& axes) const;
  std::span<const Track> tracks() const { return tracks_; }

  /// The largest array that a port reads or writes by element. Code without one, such as a lambda, is taken to favour
  /// row-major order, and gives its flat index.
  const Track& main_input(const Port& port) const { return largest(port, &Call::ElementArray::is_read); }
  const Track& main_output(const Port& port) const { return largest(port, &Call::ElementArray::is_written); }

  /// The fewest axes that make the same steps as these.
  struct Merged {
    Shape extents;
    Strides strides;
  };
  Merged merge(const Track& track, const AxisList& axes) const;
  /// Whether one stride serves for all these axes.
  bool is_even(const Track& track, const AxisList& axes) const { return merge(track, axes).extents.size() == 1; }
  /// Whether neighbours along `near` are closer than those along `far`. Standing still is not being close.
  bool is_closer(const Track& track, const AxisList& near, const AxisList& far) const;

 private:
  const Track& largest(const Port& port, bool Call::ElementArray::*is_wanted) const;

  Shape shape_;
  SmallVector<Track, 8> tracks_;
};

}  // namespace treadle::detail

#pragma once

#include "array/settings.hpp"
#include "core/layout.hpp"
#include "particles/search/lattice.hpp"
#include "particles/search/tuning.hpp"

namespace treadle::detail::search {

/// The search's own copy of some points: checked, wrapped into their cells, and in any order. A point's position in
/// that order is its slot. A bad point has NaN coordinates, and so no neighbours.
struct Points {
  /// Kernels may read this many slots past the end.
  static constexpr int padding = 16;
  static constexpr int lanes = 4;

  /// Checks and copies a user's arrays.
  static Points place(const Lattice& lattice, const Array& points, const particles::Radius& radius,
                      const std::optional<Array>& systems);
  /// Slot k of the result is slot `order[k]` of these.
  Points permuted(const Lattice& lattice, const Array& order) const;

  int64_t size;
  /// For each slot: x, y, z and the bits of the user's index, so that one access fetches a candidate.
  Array records;
  /// The radius of all, unless there are `radii`.
  double radius;
  std::optional<Array> radii, systems;
  /// For each slot, the d shifts by which wrapping moved the point back.
  std::optional<Array> turns;
};

/// The number of axes of a user's points, and the type in which they are searched. They throw for unfit arrays.
int ndim_of(const Array& points);
DType real_of(const Array& points);

/// A point in traced code. Its loads are dropped unless they are used.
struct Point {
  Value slot, index, radius, system;
  Components x, turns;
};

/// Points as the kernels of one call see them.
class BoundPoints {
 public:
  /// This settles the call's device.
  BoundPoints(Call& call, const Lattice& lattice, const Points& points);

  Point operator[](const Value& slot) const;
  void store(const Value& slot, const Point& point) const;

  bool has_radii() const { return radii_.has_value(); }
  bool has_systems() const { return systems_.has_value(); }

 private:
  int ndim_;
  DType real_;
  /// Whether a record is one access, or four that a CPU's compiler can vectorise across records.
  bool is_wide_;
  Call::ArrayArgument records_;
  Call::ScalarArgument radius_;
  std::optional<Call::ArrayArgument> radii_, systems_, turns_;
};

inline const Tuning::Schedule& schedule_for(Device device) {
  return device.capabilities().prefers_tiles ? tuning().tiled : tuning().chunked;
}

}  // namespace treadle::detail::search

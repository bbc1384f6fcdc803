#pragma once

#include "array/footprint.hpp"

namespace treadle::detail {

class Place;

/// Lets a kernel reach its Sources and Sinks by coordinates, which unlike flat indices need no divisions. Each
/// coordinate runs along a *direction*: some of a Footprint's axes, taken together in row-major order.
class Addressing {
 public:
  /// The footprint must outlive this.
  Addressing(Call& call, const Footprint& footprint, std::span<const AxisList> directions);

  /// Returns `length`, a power of two, if `main` comes in aligned runs of that many neighbours; else 1.
  /// Place::run then gives the direction's runs in a form that the compiler can merge into wide accesses.
  int find_runs(const Track& main, int direction, int length);

  // While tracing.
  /// That of coordinates and extents. It also holds a coordinate that is some tiles past its extent.
  DType index_type() const { return index_type_; }
  Value extent(int direction) const { return extents_[direction](); }
  /// Where all coordinates are 0.
  Place origin() const;

 private:
  friend class Place;

  /// One merged axis of one track.
  struct Leg {
    int track, direction;
    int64_t extent, stride;
    bool is_slowest;
    Call::ScalarArgument traced_extent, traced_stride;
  };

  bool has_runs(int track, int direction, int length) const;

  Call& call_;
  const Footprint& footprint_;
  DType index_type_;
  SmallVector<Call::ScalarArgument, 4> extents_;
  /// Within a track and direction, the fastest comes first.
  SmallVector<Leg, 24> legs_;
  /// The tracks for which find_runs held.
  SmallVector<int, 4> aligned_;
};

/// A point of an Addressing, in traced code. Setting coordinates one by one keeps the slow ones out of inner loops.
class Place {
 public:
  /// This place, with the coordinate of a direction that was still 0.
  Place at(int direction, const Value& coordinate) const;
  /// What to give the port here.
  Index index(const Port& port) const { return index(port, nullptr, 0); }
  /// The same for `length` neighbours, as find_runs returned it, from a multiple of that on.
  std::vector<Index> run(const Port& port, int direction, const Value& first, int length) const;
  /// That of an array.
  Ref element(const Track& track) const;

 private:
  friend class Addressing;
  explicit Place(const Addressing& addressing) : addressing_(&addressing) {}

  Index index(const Port& port, const Place* run_start, int steps) const;

  const Addressing* addressing_;
  /// One for each track.
  std::vector<Value> offsets_;
};

/// The quotient and remainder of integers that are not negative.
std::pair<Value, Value> divide(const Value& dividend, const Value& divisor);

}  // namespace treadle::detail

#pragma once

#include "distributed/route.hpp"
#include "treadle/particles/cell.hpp"

// Which rank owns which part of space.
namespace treadle::detail {

/// The box around the points of all ranks.
struct PointBounds {
  /// Throws ValueError, naming the property, unless all points are finite.
  PointBounds(Collective& call, std::string_view name, const Array& points, std::string_view claim);

  particles::Cell::Vector low = {}, high = {};
};

/// A Morton curve through a cell. Its coordinates are distances from the lower face of each axis, so a ball lies within
/// its radius along each, whatever the cell's angles. They wrap on periodic axes, and stop at the ends of others.
struct Curve {
  struct Axis {
    particles::Cell::Vector normal = {};
    double start = 0, length = 0;
    bool is_periodic = false;
  };

  /// Axes that are not periodic span the bounds.
  Curve(const std::optional<particles::Cell>& cell, const PointBounds& bounds, int ndim);

  /// The uint64 position along the curve of each point.
  Array keys(std::string_view label, const Array& points) const;
  /// More than rounding can move a coordinate or a separation of such points.
  double slack(const PointBounds& bounds, DType dtype) const;

  std::vector<Axis> axes;
  /// That of the cube which the curve fills. It holds the longest axis.
  double side = 0;
};

/// Rank r may hold the keys from `starts[r]` up to and including `starts[r + 1]`: points that coincide can be shared.
struct Territories {
  /// The rank to which each point should go. One that may stay does.
  Array owners(const Collective& ranks, const Array& points) const;

  /// Pairs of a point and another rank whose territory is within `reach` of it, grouped by rank.
  struct Borders {
    Array rows;
    std::vector<int64_t> counts;
  };
  Borders borders(const Collective& ranks, const Array& points, double reach) const;

  Curve curve;
  std::vector<uint64_t> starts;
};

}  // namespace treadle::detail

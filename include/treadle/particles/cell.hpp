#pragma once

#include <array>
#include <vector>

namespace treadle::particles {

/// What lies beyond the two faces that an axis of a cell crosses.
enum class Boundary { open, periodic, mirror };

/// A domain in 2-D or 3-D: the points origin + Σ fᵢ·vector(i) with each fraction fᵢ in [0, 1). It is a value on the
/// host.
///
///     Cell box({4, 4, 4});
///     Cell slab({{4, 0}, {1, 3}}, {Boundary::periodic, Boundary::open}, {-2, 0});
class Cell {
 public:
  /// In 2-D, the last component is 0.
  using Vector = std::array<double, 3>;

  /// A box along the coordinate axes. `boundaries` has one entry for all axes or one for each; no `origin` means 0.
  explicit Cell(const std::vector<double>& lengths, const std::vector<Boundary>& boundaries = {Boundary::periodic},
                const std::vector<double>& origin = {});
  /// A triclinic cell, from a row for each edge. A mirror axis must be perpendicular to the others. An open axis may
  /// have a zero vector or length, which stands for a unit vector perpendicular to the others.
  explicit Cell(const std::vector<std::vector<double>>& vectors,
                const std::vector<Boundary>& boundaries = {Boundary::periodic}, const std::vector<double>& origin = {});

  /// 2 or 3.
  int ndim() const { return ndim_; }
  /// The corner from which the edges start.
  const Vector& origin() const { return origin_; }
  /// What lies beyond the two faces that an axis crosses.
  Boundary boundary(int axis) const { return boundaries_[checked(axis)]; }
  /// The edge along an axis.
  const Vector& vector(int axis) const { return vectors_[checked(axis)]; }
  /// A column of the inverse: its dot product with x - origin is the fraction of x along the axis.
  const Vector& reciprocal(int axis) const { return reciprocals_[checked(axis)]; }
  /// The distance between the two faces that an axis crosses. In a box it is exactly the length.
  double height(int axis) const { return heights_[checked(axis)]; }
  /// In 2-D, the area.
  double volume() const { return volume_; }
  /// Whether each vector points along its own coordinate axis, in the positive direction.
  bool is_box() const;

  bool operator==(const Cell&) const = default;

 private:
  int checked(int axis) const;
  void complete_vectors();
  void invert();

  int ndim_;
  std::array<Boundary, 3> boundaries_ = {};
  std::array<Vector, 3> vectors_ = {}, reciprocals_ = {};
  Vector origin_ = {}, heights_ = {};
  double volume_ = 0;
};

}  // namespace treadle::particles

#pragma once

#include <array>

#include "fmm/dense.hpp"

namespace treadle::detail::multipole {

/// A place or an offset. In two dimensions the last coordinate is 0.
using Triple = std::array<double, 3>;

/// The nodes of expansions: in three dimensions the centres of order² cells on each face of a cube, and in two, points
/// on a circle that resolve the modes up to the order. A multipole expansion is charges on the inner surface, and a
/// local one is potentials there; both are fitted by way of the outer surface.
class Surface {
 public:
  /// The outer surface lies just within the colleagues of its box, unless it `is_wide`.
  Surface(int dimensions, int order, bool is_wide);

  static int64_t node_count(int dimensions, int order);
  int64_t size() const { return nodes_.rows; }
  /// The nodes of a box, one in each row.
  Dense inner(double half_width, const Triple& centre = {}) const;
  Dense outer(double half_width) const;

  /// For each symmetry, and each of the `parts` numbers of each node: where the symmetry takes it. Symmetry s first
  /// reflects the axes that child number s mod 2^d has a bit for, and then applies the (s / 2^d)-th order of the axes.
  std::vector<std::vector<int32_t>> symmetries(int parts) const;

 private:
  Dense placed(double radius, const Triple& centre) const;

  int dimensions_;
  double outer_radius_;
  Dense nodes_;
};

/// The boxes in list 2 of a box that is child 0. Reflections make every other box look like that one.
struct Offsets {
  explicit Offsets(int dimensions);

  /// Along each axis, an offset runs from -2 to 3 boxes.
  static constexpr int least = -2, span = 6;

  /// The offsets that no symmetry takes to each other, the nearest first.
  std::vector<Triple> classes;

  struct Member {
    /// The offset's digits in base `span`, x highest.
    int slot;
    int class_number;
    /// What takes the nodes of the two boxes, each in its own reflected frame, to those of the class.
    int target_symmetry, source_symmetry;
  };
  std::vector<Member> members;
  int slot_count = 1;
};

}  // namespace treadle::detail::multipole

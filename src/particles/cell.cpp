#include "treadle/particles/cell.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

namespace treadle::particles {
namespace {

using Edge = Cell::Vector;

/// Unit edges that span less than this volume are taken to lie in a plane.
constexpr double least_unit_volume = 1e-12;
/// Edges count as perpendicular up to this cosine, since those of a rotated box may have been rounded to float32.
constexpr double greatest_mirror_cosine = 1e-6;

double inner(const Edge& a, const Edge& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
double length_of(const Edge& a) { return std::hypot(a[0], a[1], a[2]); }
Edge divided(const Edge& a, double by) { return {a[0] / by, a[1] / by, a[2] / by}; }
Edge direction_of(const Edge& a) { return divided(a, length_of(a)); }

Edge cross(const Edge& a, const Edge& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

void check_ndim(size_t ndim) {
  if (ndim != 2 && ndim != 3) detail::fail<ValueError>("Cell: it needs 2 or 3 lengths or vectors, but got {}", ndim);
}

std::vector<std::vector<double>> box_edges(const std::vector<double>& lengths) {
  check_ndim(lengths.size());
  std::vector rows(lengths.size(), std::vector(lengths.size(), 0.0));
  for (size_t axis = 0; axis < lengths.size(); ++axis) {
    if (!std::isfinite(lengths[axis]) || lengths[axis] < 0) {
      detail::fail<ValueError>("Cell: the length of axis {} is {}, but must be positive and finite", axis,
                               lengths[axis]);
    }
    rows[axis][axis] = lengths[axis];
  }
  return rows;
}

Edge checked_components(const std::vector<double>& components, int ndim, std::string_view name) {
  if (components.size() != ndim || !std::ranges::all_of(components, [](double x) { return std::isfinite(x); })) {
    detail::fail<ValueError>("Cell: {} is ({}), but must be {} finite numbers", name,
                             fmt::to_string(fmt::join(components, ", ")), ndim);
  }
  Edge padded = {};
  std::ranges::copy(components, padded.begin());
  return padded;
}

/// A unit vector perpendicular to two edges, either of which may be zero.
Edge perpendicular(const Edge& a, const Edge& b) {
  if (a != Edge{} && b != Edge{}) return direction_of(cross(direction_of(a), direction_of(b)));
  const Edge given = direction_of(a != Edge{} ? a : b);
  Edge across = {};
  across[std::ranges::min_element(given, {}, [](double x) { return std::abs(x); }) - given.begin()] = 1;
  return direction_of(cross(given, across));
}

}  // namespace

Cell::Cell(const std::vector<double>& lengths, const std::vector<Boundary>& boundaries,
           const std::vector<double>& origin)
    : Cell(box_edges(lengths), boundaries, origin) {}

Cell::Cell(const std::vector<std::vector<double>>& vectors, const std::vector<Boundary>& boundaries,
           const std::vector<double>& origin)
    : ndim_(static_cast<int>(vectors.size())) {
  check_ndim(vectors.size());
  if (boundaries.size() != 1 && boundaries.size() != ndim_) {
    detail::fail<ValueError>("Cell: there are {} boundaries; give one for all axes, or {}", boundaries.size(), ndim_);
  }
  if (!origin.empty()) origin_ = checked_components(origin, ndim_, "the origin");
  for (int axis = 0; axis < ndim_; ++axis) {
    boundaries_[axis] = boundaries[boundaries.size() == 1 ? 0 : axis];
    vectors_[axis] = checked_components(vectors[axis], ndim_, fmt::format("vector {}", axis));
    if (vectors_[axis] == Edge{} && boundaries_[axis] != Boundary::open) {
      detail::fail<ValueError>("Cell: axis {} has length 0; give it a length, or make it open", axis);
    }
  }
  complete_vectors();
  invert();
  for (int axis = 0; axis < ndim_; ++axis) {
    for (int other = 0; other < ndim_ && boundaries_[axis] == Boundary::mirror; ++other) {
      const double cosine = inner(direction_of(vectors_[axis]), direction_of(vectors_[other]));
      if (other != axis && std::abs(cosine) > greatest_mirror_cosine) {
        detail::fail<ValueError>("Cell: mirror axis {} must be perpendicular to axis {}, but their cosine is {:.3g}",
                                 axis, other, cosine);
      }
    }
  }
}

bool Cell::is_box() const {
  for (int axis = 0; axis < ndim_; ++axis) {
    const Edge& edge = vectors_[axis];
    if (edge[axis] <= 0 || edge[(axis + 1) % 3] != 0 || edge[(axis + 2) % 3] != 0) return false;
  }
  return true;
}

int Cell::checked(int axis) const {
  if (axis < 0 || axis >= ndim_) detail::fail<IndexError>("Cell: there is no axis {} in {}-D", axis, ndim_);
  return axis;
}

/// Replaces the zero vectors, which in 2-D include the third, so that the rest need only know 3-D.
void Cell::complete_vectors() {
  for (int axis = 2; axis >= 0; --axis) {
    if (vectors_[axis] != Edge{}) continue;
    const Edge &next = vectors_[(axis + 1) % 3], &last = vectors_[(axis + 2) % 3];
    if (next[axis] == 0 && last[axis] == 0) {
      vectors_[axis][axis] = 1;
    } else {
      vectors_[axis] = perpendicular(next, last);
    }
  }
}

/// Works on unit edges, so that nothing overflows early and a box's heights come out exact.
void Cell::invert() {
  const std::array units = {direction_of(vectors_[0]), direction_of(vectors_[1]), direction_of(vectors_[2])};
  const double unit_volume = inner(units[0], cross(units[1], units[2]));
  if (std::isnan(unit_volume) || std::abs(unit_volume) < least_unit_volume) {
    detail::fail<ValueError>("Cell: the vectors enclose no {}; they must be linearly independent",
                             ndim_ == 2 ? "area" : "volume");
  }
  volume_ = std::abs(unit_volume);
  for (int axis = 0; axis < ndim_; ++axis) {
    const Edge normal = cross(units[(axis + 1) % 3], units[(axis + 2) % 3]);
    const double length = length_of(vectors_[axis]);
    reciprocals_[axis] = divided(normal, unit_volume * length);
    heights_[axis] = length * std::abs(unit_volume) / length_of(normal);
    volume_ *= length;
  }
}

}  // namespace treadle::particles

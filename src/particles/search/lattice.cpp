#include "particles/search/lattice.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "array/host_reals.hpp"
#include "core/fail.hpp"

namespace treadle::detail::search {
namespace {

using particles::Boundary;
using particles::Cell;

/// Where the numbers of one axis lie. Those of an axis that is not periodic are 0, but for the origin.
enum AxisField {
  edge_field = 0,
  reciprocal_field = 3,
  origin_field = 6,
  inverse_height_field,
  /// 1: the range of the fractions of wrapped points.
  span_field,
  /// The magnitude of the cell's far corner.
  skew_field,
  axis_fields,
};

/// In units of epsilon times the magnitude: how far outside its cell a point may be left, and the slack of a search.
constexpr double wrap_tolerance = 4, image_tolerance = 64;

bool wraps_along(const Cell& cell, int axis) { return cell.boundary(axis) == Boundary::periodic; }

void append_numbers(const Cell& cell, std::vector<double>& numbers) {
  for (int axis = 0; axis < cell.ndim(); ++axis) {
    std::array<double, axis_fields> fields{};
    fields[origin_field] = cell.origin()[axis];
    for (int k = 0; k < cell.ndim() && wraps_along(cell, axis); ++k) {
      fields[edge_field + k] = cell.vector(axis)[k];
      fields[reciprocal_field + k] = cell.reciprocal(axis)[k];
      fields[inverse_height_field] = 1 / cell.height(axis);
      fields[span_field] = 1;
      for (int other = 0; other < cell.ndim(); ++other) {
        if (wraps_along(cell, other)) fields[skew_field] += std::abs(cell.vector(other)[k] * cell.reciprocal(axis)[k]);
      }
    }
    numbers.insert(numbers.end(), fields.begin(), fields.end());
  }
}

}  // namespace

Lattice::Lattice(const particles::SearchOptions& options, int ndim, DType real, Device device)
    : ndim(ndim), real(real), device(device), cells_(options.cells), has_cell_per_system_(!cells_.empty()) {
  if (has_cell_per_system_ && options.cell) fail<ValueError>("{}: both cell and cells are given; give one", label);
  if (has_cell_per_system_ && !options.systems)
    fail<ValueError>("{}: there are {} cells but no systems; give each point's system", label, cells_.size());
  if (options.cell) cells_.push_back(*options.cell);

  std::vector<double> numbers;
  for (const Cell& cell : cells_) {
    if (cell.ndim() != ndim)
      fail<ValueError>("{}: the points have {} axes but the cell has {}; they must match", label, ndim, cell.ndim());
    for (int axis = 0; axis < ndim; ++axis) is_periodic_ |= wraps_along(cell, axis);
    append_numbers(cell, numbers);
  }
  if (!is_periodic_) return;
  if (cells_.size() == 1) {
    for (const double number : numbers) numbers_.push_back(Scalar(number).astype(real));
  } else {
    table_ = upload_reals(numbers, std::ssize(numbers), real, device);
  }
}

int64_t Lattice::system_limit() const {
  return has_cell_per_system_ ? std::ssize(cells_) : int64_t{std::numeric_limits<int32_t>::max()};
}

void Lattice::check_radius(double radius) const {
  for (const Cell& cell : cells_) {
    for (int axis = 0; axis < ndim; ++axis) {
      if (!wraps_along(cell, axis) || radius <= most_images * cell.height(axis)) continue;
      fail<ValueError>("{}: the radius {} spans over {} cells of height {} along axis {}; check the units of both",
                       label, radius, most_images, cell.height(axis), axis);
    }
  }
}

double Lattice::longest_translation(double radius) const {
  double longest = 0;
  for (const Cell& cell : cells_) {
    for (int k = 0; k < ndim; ++k) {
      double sum = 0;
      for (int axis = 0; axis < ndim; ++axis) {
        if (wraps_along(cell, axis)) sum += (radius / cell.height(axis) + 2) * std::abs(cell.vector(axis)[k]);
      }
      longest = std::max(longest, sum);
    }
  }
  return longest;
}

double Lattice::least_pairs(int64_t points, double radius) const {
  if (cells_.size() != 1) return 0;
  for (int axis = 0; axis < ndim; ++axis) {
    if (!wraps_along(cells_[0], axis)) return 0;
  }
  // Balls of half the radius overlap only for pairs, and they overlap least if they cover the cell evenly.
  const double ball = std::numbers::pi * std::pow(radius / 2, ndim) * (ndim == 2 ? 1 : 4.0 / 3);
  return std::pow(static_cast<double>(points), 2) * ball / cells_[0].volume();
}

BoundLattice::BoundLattice(Call& call, const Lattice& lattice) : lattice_(lattice) {
  call.forbid_contraction();
  call.mix(lattice.ndim << 2 | lattice.is_periodic_ << 1 | lattice.table_.has_value());
  for (const Scalar& number : lattice.numbers_) numbers_.push_back(call.scalar(number));
  if (lattice.table_) table_ = pass_private(call, *lattice.table_, "cells");
}

Value BoundLattice::number(int axis, int field, const Value& system) const {
  const int position = axis * axis_fields + field;
  if (!table_) return numbers_[position]();
  return (*table_)()[cast(system, int64) * (lattice_.ndim * axis_fields) + position];
}

Value BoundLattice::magnitude(const Components& x, int axis, const Value& system) const {
  Value sum = number(axis, skew_field, system);
  for (int k = 0; k < lattice_.ndim; ++k)
    sum = sum + (abs(x[k]) + abs(number(k, origin_field, system))) * abs(number(axis, reciprocal_field + k, system));
  return sum;
}

Components BoundLattice::translation(const Components& shift, const Value& system) const {
  Components result;
  for (int k = 0; k < lattice_.ndim && is_periodic(); ++k) {
    const auto term = [&](int axis) { return cast(shift[axis], lattice_.real) * number(axis, edge_field + k, system); };
    Value sum = term(0);
    for (int axis = 1; axis < lattice_.ndim; ++axis) sum = sum + term(axis);
    result.push_back(sum);
  }
  return result;
}

BoundLattice::Wrapped BoundLattice::wrap(const Components& x, const Value& system) const {
  const int ndim = lattice_.ndim;
  Wrapped wrapped{x, Components(ndim, cast(0, int32)), cast(true, bool_)};
  if (!is_periodic()) return wrapped;
  const double farthest = lattice_.real == float32 ? 0x1p20 : 0x1p29;
  std::vector<Var> place(x.begin(), x.end()), all_turns(wrapped.turns.begin(), wrapped.turns.end());
  Var is_valid = wrapped.is_valid;
  // A second pass removes what the rounding of a long first move left over.
  for_(Loop::rolled, 2, [&](Value /*pass*/) {
    const Components now(place.begin(), place.end());
    Components turns;
    Value is_inside = cast(true, bool_);
    for (int axis = 0; axis < ndim; ++axis) {
      Value fraction = cast(0, lattice_.real);
      for (int k = 0; k < ndim; ++k)
        fraction = fraction + (now[k] - number(k, origin_field, system)) * number(axis, reciprocal_field + k, system);
      const Value size = magnitude(now, axis, system);
      const Value tolerance = size * (wrap_tolerance * epsilon_of(lattice_.real));
      const Value is_outside = (fraction < -tolerance) | (fraction > 1 + tolerance);
      is_valid &= size < farthest;
      is_inside = is_inside & !is_outside;
      turns.push_back(where(is_outside, floor(fraction), 0));
    }
    if_(is_inside | !is_valid, [] { break_(); });
    const Components move = translation(turns, system);
    for (int k = 0; k < ndim; ++k) {
      place[k] -= move[k];
      all_turns[k] += cast(turns[k], int32);
    }
  });
  return {{place.begin(), place.end()}, {all_turns.begin(), all_turns.end()}, is_valid};
}

Value BoundLattice::admits(const Value& radius, const Value& system) const {
  Value fits = cast(true, bool_);
  for (int axis = 0; axis < lattice_.ndim && is_periodic(); ++axis)
    fits = fits & (radius * number(axis, inverse_height_field, system) <= Lattice::most_images);
  return fits;
}

Box BoundLattice::images(const Box& box, const Value& reach, const Value& system) const {
  const int ndim = lattice_.ndim;
  if (!is_periodic()) return {};
  Components farthest, first, last;
  for (int k = 0; k < ndim; ++k) farthest.push_back(greater(-box.low[k], box.high[k]) + reach);
  for (int axis = 0; axis < ndim; ++axis) {
    Value low = cast(0, lattice_.real), high = low;
    for (int k = 0; k < ndim; ++k) {
      const Value origin = number(k, origin_field, system), reciprocal = number(axis, reciprocal_field + k, system);
      const Value a = (box.low[k] - origin) * reciprocal, b = (box.high[k] - origin) * reciprocal;
      low = low + lesser(a, b);
      high = high + greater(a, b);
    }
    // In a batch, the reach may be that of another system, and too long for this cell.
    const Value cells = lesser(reach * number(axis, inverse_height_field, system), Lattice::most_images + 1);
    const Value slack = lesser(magnitude(farthest, axis, system) * (image_tolerance * epsilon_of(lattice_.real)), 16);
    first.push_back(cast(ceil(low - cells - slack - number(axis, span_field, system)), int32));
    last.push_back(cast(floor(high + cells + slack), int32));
  }
  return {first, last};
}

void BoundLattice::for_each_shift(const Box& images, const std::function<void(const Components&)>& body) const {
  if (!is_periodic()) return body(Components(lattice_.ndim, cast(0, int32)));
  const std::function<void(const Components&)> nest = [&](const Components& outer) {
    if (outer.size() == lattice_.ndim) return body(outer);
    for_(Loop::rolled, images.low[outer.size()], images.high[outer.size()] + 1, [&](Value step) {
      Components shift = outer;
      shift.push_back(step);
      nest(shift);
    });
  };
  nest({});
}

Components separation(const Components& from, const Components& to, const Components& translation) {
  Components result;
  for (size_t k = 0; k < from.size(); ++k)
    result.push_back(translation.empty() ? to[k] - from[k] : (to[k] - from[k]) + translation[k]);
  return result;
}

Value squared_length(const Components& vector) {
  Value sum = vector[0] * vector[0];
  for (size_t k = 1; k < vector.size(); ++k) sum = sum + vector[k] * vector[k];
  return sum;
}

}  // namespace treadle::detail::search

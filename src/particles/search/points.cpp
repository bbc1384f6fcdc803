#include "particles/search/points.hpp"

#include <cmath>
#include <limits>

#include "algorithms/faults.hpp"
#include "array/each.hpp"
#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "treadle/array/manipulation.hpp"

namespace treadle::detail::search {
namespace {

/// Slots are int32, and loops over them step past the end.
constexpr int64_t most_points = (int64_t{1} << 31) - 129;

/// Pairs are judged by the square of the radius, so one that is not 0 must lie within ten to plus or minus this power.
int radius_decades(DType real) { return real == float32 ? 18 : 150; }

void check_fixed_radius(const Lattice& lattice, double radius) {
  if (!(radius >= 0) || std::isinf(radius))
    fail<ValueError>("{}: radius is {}, but must be finite and not negative", label, radius);
  const int decades = radius_decades(lattice.real);
  if (radius != 0 && std::abs(std::log10(radius)) > decades) {
    fail<ValueError>("{0}: radius is {1}, but in {2} it must be 0 or from 1e-{3} to 1e{3}; change the unit of length",
                     label, radius, lattice.real, decades);
  }
  lattice.check_radius(radius);
}

bool holds_reals(const Array& array) { return array.dtype().kind() == Kind::real || array.dtype().is_integer(); }

void check_one_for_each(const Array& array, const char* name, const Array& points) {
  if (array.shape() == Shape{points.shape(0)}) return;
  fail<ValueError>("{}: {} has the shape {}, but there are {} points; give one for each", label, name, array.shape(),
                   points.shape(0));
}

void check_arguments(const Lattice& lattice, const Array& points, const particles::Radius& radius,
                     const std::optional<Array>& systems) {
  if (ndim_of(points) != lattice.ndim) {
    fail<ValueError>("{}: the queries have {} axes but the sources have {}; they must match", label, ndim_of(points),
                     lattice.ndim);
  }
  if (real_of(points) != lattice.real && !points.dtype().is_integer()) {
    fail<TypeError>("{}: the queries are {} but the sources are {}; convert one with astype", label, points.dtype(),
                    lattice.real);
  }
  if (radius.each) {
    if (!holds_reals(*radius.each)) fail<TypeError>("{}: radius is {}, but must be real", label, radius.each->dtype());
    check_one_for_each(*radius.each, "radius", points);
  } else {
    check_fixed_radius(lattice, radius.fixed);
  }
  if (!systems) return;
  if (!systems->dtype().is_integer())
    fail<TypeError>("{}: systems is {}, but must be integers", label, systems->dtype());
  check_one_for_each(*systems, "systems", points);
}

Points allocate_points(const Lattice& lattice, int64_t size, double radius, bool has_radii, bool has_systems) {
  const auto room = [&](int width, DType dtype) {
    return empty((size + Points::padding) * width, dtype, lattice.device);
  };
  Points points{size, room(Points::lanes, lattice.real), radius};
  if (has_radii) points.radii = room(1, lattice.real);
  if (has_systems) points.systems = room(1, int32);
  if (lattice.is_periodic()) points.turns = room(lattice.ndim, int32);
  return points;
}

}  // namespace

int ndim_of(const Array& points) {
  if (points.ndim() != 2 || points.shape(1) < 2 || points.shape(1) > 3)
    fail<ValueError>("{}: points has the shape {}, but must have (n, 2) or (n, 3)", label, points.shape());
  if (points.shape(0) > most_points)
    fail<ValueError>("{}: there are {} points; split them into sets of at most {}", label, points.shape(0),
                     most_points);
  return static_cast<int>(points.shape(1));
}

DType real_of(const Array& points) {
  if (!holds_reals(points)) fail<TypeError>("{}: points is {}, but must be real", label, points.dtype());
  return points.dtype().is_integer() ? float64 : points.dtype();
}

Points Points::place(const Lattice& lattice, const Array& points, const particles::Radius& radius,
                     const std::optional<Array>& systems) {
  check_arguments(lattice, points, radius, systems);
  const int64_t size = points.shape(0);
  const Array coordinates = points.astype(lattice.real);
  const Source radii = radius.each ? Source(*radius.each).astype(lattice.real) : Scalar(0).astype(lattice.real);
  const Source numbers = systems ? Source(*systems) : Source(0);
  Points placed = allocate_points(lattice, size, radius.fixed, radius.each.has_value(), systems.has_value());

  Call call(label, size);
  const BoundPoints to(call, lattice, placed);
  const Port x_of = call.source(*coordinates.code(), coordinates.shape());
  const Port radius_of = call.source(*radii.code()), system_of = call.source(*numbers.code());
  const BoundLattice cells(call, lattice);
  const auto system_limit = call.integer(lattice.system_limit());
  const auto complaint = [&](const char* problem) { return Faults(call, problem, label, FaultKind::value); };
  const Faults not_finite = complaint("point {} has a NaN or infinite coordinate on axis {}; remove or repair it");
  const Faults too_far = complaint("point {0} is too many cells from 0 for its precision; move it or use float64");
  const Faults bad_radius = complaint("the radius of point {0} is negative, NaN or infinite; repair it");
  const Faults bad_scale =
      complaint("the radius of point {0} is neither 0 nor from 1e-{1} to 1e{1}; change the unit of length");
  const Faults too_wide = complaint("the radius of point {} spans over {} cells; check the units of both");
  const Faults bad_system = complaint("systems holds {}, but each must be at least 0 and below {}");

  launch_each(call, "place_points", tuning().group_size, [&](const Value& i) {
    Point point{.index = cast(i, int32), .radius = radius_of.at(i), .system = cast(0, int32)};
    Value is_valid = cast(true, bool_);
    const auto require = [&](const Value& holds, const Faults& faults, const Value& value, const Value& bound) {
      if_(is_valid & !holds, [&] { faults.report(value, bound); });
      is_valid = is_valid & holds;
    };
    for (int k = 0; k < lattice.ndim; ++k) {
      point.x.push_back(x_of.at(i * lattice.ndim + k));
      require(isfinite(point.x[k]), not_finite, i, k);
    }
    if (systems) {
      const Value system = system_of.at(i);
      require(is_below(system, system_limit()), bad_system, system, system_limit());
      point.system = where(is_valid, cast(system, int32), 0);
    }
    if (radius.each) {
      require(isfinite(point.radius) & (point.radius >= 0), bad_radius, i, 0);
      const int decades = radius_decades(lattice.real);
      const Value fits = (point.radius >= std::pow(10.0, -decades)) & (point.radius <= std::pow(10.0, decades));
      require(fits | (point.radius == 0), bad_scale, i, decades);
      require(cells.admits(point.radius, point.system), too_wide, i, Lattice::most_images);
    }
    const BoundLattice::Wrapped wrapped = cells.wrap(point.x, point.system);
    if (lattice.is_periodic()) require(wrapped.is_valid, too_far, i, 0);
    for (int k = 0; k < lattice.ndim; ++k) point.x[k] = where(is_valid, wrapped.x[k], std::nan(""));
    point.radius = where(is_valid, point.radius, 0);
    point.turns = wrapped.turns;
    to.store(i, point);
  });
  return placed;
}

Points Points::permuted(const Lattice& lattice, const Array& order) const {
  Points result = allocate_points(lattice, order.size(), radius, radii.has_value(), systems.has_value());
  Call call(label, order.size());
  const BoundPoints to(call, lattice, result), from(call, lattice, *this);
  const auto origins = pass_private(call, order, "order");
  launch_each(call, "permute_points", tuning().group_size,
              [&](const Value& slot) { to.store(slot, from[origins()[slot]]); });
  return result;
}

BoundPoints::BoundPoints(Call& call, const Lattice& lattice, const Points& points)
    : ndim_(lattice.ndim),
      real_(lattice.real),
      is_wide_(lattice.device.capabilities().prefers_tiles),
      records_(pass_private(call, points.records, "records")),
      radius_(call.scalar(Scalar(points.radius).astype(real_))) {
  lattice.settle_device(call);
  call.mix(ndim_ << 3 | points.radii.has_value() << 2 | points.systems.has_value() << 1 | points.turns.has_value());
  if (points.radii) radii_ = pass_private(call, *points.radii, "radii");
  if (points.systems) systems_ = pass_private(call, *points.systems, "systems");
  if (points.turns) turns_ = pass_private(call, *points.turns, "turns");
}

Point BoundPoints::operator[](const Value& slot) const {
  const Value at = cast(slot, int64);
  const Value record = is_wide_ ? Value(records_().reinterpret(DType::vector(real_, Points::lanes))[at]) : Value();
  const auto lane = [&](int k) { return is_wide_ ? record[k] : Value(records_()[at * Points::lanes + k]); };
  Point point{.slot = slot,
              .index = cast(bit_cast(lane(3), integer_type(true, real_.size())), int32),
              .radius = radii_ ? Value((*radii_)()[at]) : radius_(),
              .system = systems_ ? Value((*systems_)()[at]) : cast(0, int32)};
  for (int k = 0; k < ndim_; ++k) {
    point.x.push_back(lane(k));
    point.turns.push_back(turns_ ? Value((*turns_)()[at * ndim_ + k]) : cast(0, int32));
  }
  return point;
}

void BoundPoints::store(const Value& slot, const Point& point) const {
  std::vector<Operand> lanes(point.x.begin(), point.x.end());
  lanes.resize(3, cast(0, real_));
  lanes.emplace_back(bit_cast(cast(point.index, integer_type(true, real_.size())), real_));
  if (is_wide_) {
    const DType record = DType::vector(real_, Points::lanes);
    records_().reinterpret(record)[slot] = make(record, lanes);
  } else {
    for (int k = 0; k < Points::lanes; ++k) records_()[slot * Points::lanes + k] = lanes[k];
  }
  if (radii_) (*radii_)()[slot] = point.radius;
  if (systems_) (*systems_)()[slot] = point.system;
  for (int k = 0; k < ndim_ && turns_; ++k) (*turns_)()[slot * ndim_ + k] = point.turns[k];
}

}  // namespace treadle::detail::search

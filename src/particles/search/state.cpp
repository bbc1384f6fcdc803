#include "particles/search/state.hpp"

#include "core/fail.hpp"

namespace treadle {
namespace detail {
namespace {

std::unique_ptr<search::Structure> make_structure(const search::Lattice& lattice, const search::Points& points) {
  return points.radii ? search::make_tree(lattice, points) : search::make_grid(lattice, points);
}

/// Whether the queries' radii could make that of a pair differ from the sources' fixed one.
bool changes_radius(const search::Points& queries, double fixed, particles::RadiusRule rule) {
  if (rule == particles::RadiusRule::scatter) return false;
  return queries.radii || (rule == particles::RadiusRule::gather ? queries.radius != fixed : queries.radius > fixed);
}

void check_alike(const search::Lattice& queries, const search::Lattice& sources) {
  using search::label;
  if (queries.device != sources.device) refuse_mixed_devices(label, queries.device, sources.device);
  if (queries.ndim != sources.ndim || queries.real != sources.real) {
    fail<ValueError>("{}: the queries are {}-D {} but the sources are {}-D {}; they must match", label, queries.ndim,
                     queries.real, sources.ndim, sources.real);
  }
  if ((queries.is_periodic() || sources.is_periodic()) && queries.cells() != sources.cells())
    fail<ValueError>("{}: the searches of the queries and the sources have different cells; give both the same", label);
}

}  // namespace

SearchState::SearchState(const Array& points, const particles::Radius& radius, const particles::SearchOptions& options)
    : lattice(options, search::ndim_of(points), search::real_of(points), points.device()),
      structure(make_structure(lattice, search::Points::place(lattice, points, radius, options.systems))) {}

SearchState::Arranged SearchState::arrange(const particles::Queries& queries, particles::RadiusRule rule) const {
  using search::label;
  const search::Points& sources = structure->points;
  const SearchState* other = queries.search_.get();
  if (other == this) return {sources, true};
  if (other != nullptr) check_alike(other->lattice, lattice);
  const search::Points points =
      other != nullptr ? other->structure->points
                       : search::Points::place(lattice, queries.points_, queries.radii_.value_or(0), queries.systems_);

  if (points.systems.has_value() != sources.systems.has_value())
    fail<ValueError>("{}: only the {} have systems; give them to both", label, sources.systems ? "sources" : "queries");
  const bool has_radius = other != nullptr || queries.radii_;
  if (has_radius && !sources.radii && changes_radius(points, sources.radius, rule)) {
    fail<ValueError>(
        "{}: the queries have other radii than the sources' one fixed radius, {}; give the sources an array of radii, "
        "or use the rule scatter",
        label, sources.radius);
  }
  if (!has_radius && sources.radii && rule == particles::RadiusRule::gather)
    fail<ValueError>("{}: the rule gather needs the radii of the queries; give those, or use scatter", label);

  const bool has_same_grid = other != nullptr && !sources.radii && !points.radii && points.radius == sources.radius;
  return {has_same_grid ? points : structure->arrange(points), false};
}

}  // namespace detail

particles::NeighborSearch::NeighborSearch(const Array& points, const Radius& radius, const SearchOptions& options)
    : state_(std::make_shared<const detail::SearchState>(points, radius, options)) {}

}  // namespace treadle

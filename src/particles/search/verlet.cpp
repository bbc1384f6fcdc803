// Reuse of a list. Let the cell change by the linear map M, whose least stretch is s, and let u be how far a point is
// from where M alone would have taken it. A pair that is not listed was at least radius + skin apart, so it is now at
// least s (radius + skin) - 2 max(u) apart. The list holds while that is no less than any new radius.

#include <cmath>

#include "array/each.hpp"
#include "array/host_reals.hpp"
#include "core/fail.hpp"
#include "particles/search/visit.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/array.hpp"

namespace treadle {
namespace detail {

struct VerletState {
  /// What the list was built from.
  struct Reference {
    Array points;
    particles::Radius radius;
    std::optional<Array> systems;
    std::vector<particles::Cell> cells;
    particles::NeighborList list;
  };

  std::shared_ptr<const Reference> reference;
  search::Lattice lattice;
  /// Those of the last update, in the user's order.
  search::Points points;
};

namespace search {
namespace {

using particles::Cell;
using Reference = VerletState::Reference;

/// How cells changed.
struct Strain {
  /// For each cell, the d by d matrix M - 1.
  std::vector<double> matrices;
  double least_stretch = 1;
};

/// Nothing if the cells differ in more than their shapes. Only the periodic edges need be mapped to their new values.
std::optional<Strain> strain_between(const std::vector<Cell>& before, const std::vector<Cell>& after) {
  if (before.size() != after.size()) return std::nullopt;
  Strain strain;
  for (size_t c = 0; c < before.size() && before != after; ++c) {
    const int ndim = before[c].ndim();
    double squares = 0;
    for (int entry = 0; entry < ndim * ndim; ++entry) {
      const int row = entry / ndim, column = entry % ndim;
      double sum = 0;
      for (int axis = 0; axis < ndim; ++axis) {
        if (before[c].boundary(axis) != after[c].boundary(axis)) return std::nullopt;
        if (before[c].boundary(axis) != particles::Boundary::periodic) continue;
        sum += before[c].reciprocal(axis)[row] * (after[c].vector(axis)[column] - before[c].vector(axis)[column]);
      }
      strain.matrices.push_back(sum);
      squares += sum * sum;
    }
    strain.least_stretch = std::min(strain.least_stretch, 1 - std::sqrt(squares));
  }
  return strain;
}

/// The largest distance of a point from where the strain alone would have taken it.
Array largest_drift(const Reference& old, const Array& points, const Strain& strain) {
  const auto ndim = static_cast<int>(points.shape(1));
  const bool is_strained = !strain.matrices.empty(), has_many = old.cells.size() > 1;
  const Array matrices =
      is_strained ? upload_reals(strain.matrices, std::ssize(strain.matrices), points.dtype(), points.device())
                  : Array();
  return sqrt(max(Source(points.shape(0), [&](Value i) {
    Components drift;
    for (int k = 0; k < ndim; ++k) {
      Value moved = points(i, k) - old.points(i, k);
      for (int row = 0; row < ndim && is_strained; ++row) {
        const Value cell = has_many && old.systems ? cast((*old.systems)[i], int64) : cast(0, int64);
        moved = moved - old.points(i, row) * matrices[(cell * ndim + row) * ndim + k];
      }
      drift.push_back(moved);
    }
    return squared_length(drift);
  })));
}

bool still_holds(const Reference& old, double skin, const Lattice& lattice, const Array& points,
                 const particles::Radius& radius, const std::optional<Array>& systems) {
  if (points.shape() != old.points.shape() || points.dtype() != old.points.dtype() ||
      points.device() != old.points.device() || radius.each.has_value() != old.radius.each.has_value() ||
      systems.has_value() != old.systems.has_value()) {
    return false;
  }
  const std::optional<Strain> strain = strain_between(old.cells, lattice.cells());
  if (!strain || strain->least_stretch <= 0) return false;
  if (points.size() == 0) return true;

  const double stretch = strain->least_stretch;
  Array needed = 2 * largest_drift(old, points, *strain);
  if (radius.each && old.radius.each) {
    needed = needed + max(radius.each->astype(lattice.real) - stretch * *old.radius.each);
  } else {
    needed = needed + (radius.fixed - stretch * old.radius.fixed);
  }
  Array holds = needed < stretch * skin;
  if (systems && old.systems) holds = holds & all(*systems == *old.systems);
  return holds.item<bool>();
}

std::shared_ptr<const Reference> build_reference(double skin, const particles::NeighborOptions& options,
                                                 const Lattice& lattice, const Array& points,
                                                 const particles::Radius& radius,
                                                 const particles::SearchOptions& where) {
  Reference built{points.copy(), radius, std::nullopt, lattice.cells()};
  if (where.systems) built.systems = where.systems->copy();
  particles::Radius wider = radius.fixed + skin;
  if (radius.each) {
    built.radius = radius.each->astype(lattice.real).copy();
    wider = *built.radius.each + skin;
  }
  built.list = particles::neighbors(built.points, wider, where, options);
  return std::make_shared<const Reference>(std::move(built));
}

}  // namespace
}  // namespace search
}  // namespace detail

namespace particles {

using detail::fail;

VerletList::VerletList(double skin, const NeighborOptions& options) : skin_(skin), options_(options) {
  if (!(skin >= 0) || std::isinf(skin))
    fail<ValueError>("VerletList: skin is {}, but must be finite and not negative", skin);
  if (options.separations || options.distances || options.capacity)
    fail<ValueError>("VerletList: it keeps no separations, distances or capacity; use a visit, or a NeighborSearch");
  options_.shifts = true;
}

bool VerletList::update(const Array& points, const Radius& radius, const SearchOptions& options) {
  using namespace detail::search;
  const Lattice lattice(options, ndim_of(points), real_of(points), points.device());
  const Array now = points.astype(lattice.real);
  const Points placed = Points::place(lattice, now, radius, options.systems);
  const bool keeps = state_ && still_holds(*state_->reference, skin_, lattice, now, radius, options.systems);
  state_ = std::make_shared<const detail::VerletState>(detail::VerletState{
      keeps ? state_->reference : build_reference(skin_, options_, lattice, now, radius, options), lattice, placed});
  return !keeps;
}

const detail::VerletState& VerletList::state() const {
  if (!state_) fail<ValueError>("VerletList: it has no points yet; call update first");
  return *state_;
}

const NeighborList& VerletList::list() const { return state().reference->list; }

void VerletList::visit(const Source& setup, const PairFunction& pair, const Sink& store) const {
  using namespace detail::search;
  const Lattice& lattice = state().lattice;
  if (options_.half) fail<ValueError>("VerletList: a visit needs each pair in both rows; make the list without half");
  const VisitCode code(lattice, setup, {&pair});
  const NeighborList& near = list();

  detail::Call call("visit", state().points.size);
  const Judge judge(call, lattice, state().points, state().points, true, {true, options_.rule});
  const auto read = [&](const Array& array) { return call.source(*array.code(), array.shape()); };
  const detail::Port starts = read(near.starts), indices = read(near.indices);
  const detail::Port shifts = lattice.is_periodic() && near.shifts ? read(*near.shifts) : detail::Port();
  const Fold fold = code.bind(call, code.setup, 0, store);
  call.note_loops();
  launch_each(call, "visit_listed", tuning().group_size, [&](const Value& i) {
    const Point query = judge.queries[i];
    Var state = fold.start(i);
    for_(starts.at(i), starts.at(i + 1), [&](Value at) {
      const Point source = judge.sources[indices.at(at)];
      Components shift = query.turns;
      for (int k = 0; k < lattice.ndim && lattice.is_periodic(); ++k)
        shift[k] = shifts.at(at * lattice.ndim + k) - query.turns[k] + source.turns[k];
      const Components translation = judge.cells.translation(shift, query.system);
      if_(judge.accepts(query, source, translation, {cast(0, uint32), cast(0, uint32)}),
          [&] { state = fold.add(state, Judge::pair(query, source, shift, translation)); });
    });
    fold.finish(i, state);
  });
}

Array VerletList::visit(const Source& setup, const PairFunction& pair) const {
  const detail::search::Lattice& lattice = state().lattice;
  Array states =
      empty(state().points.size, detail::search::VisitCode(lattice, setup, {&pair}).parameters[0], lattice.device);
  visit(setup, pair, states);
  return states;
}

}  // namespace particles
}  // namespace treadle

#pragma once

#include <optional>

#include "treadle/array/source.hpp"
#include "treadle/particles/cell.hpp"

// Neighbour search in 2-D and 3-D. An image of the source point j is a neighbour of the query i if the squared length
// of its separation, (x[j] - x[i]) + shift · cell, is strictly below the squared radius. Each operation of that is
// rounded to the points' type, in the same way for lists, counts and visits on every device.
//
// Bad values in arrays, such as NaN coordinates, raise ValueError at the next synchronisation.
namespace treadle {
namespace detail {
struct SearchState;
struct VerletState;
}  // namespace detail

namespace particles {

/// One radius for all points, or an array with one for each.
struct Radius {
  Radius(double fixed) : fixed(fixed) {}
  Radius(Array each) : each(std::move(each)) {}

  double fixed = 0;
  std::optional<Array> each;
};

/// Which radius counts where each point has its own: the larger of the two, the query's, or the source's.
enum class RadiusRule : uint8_t { max, gather, scatter };

/// Where the points of a search lie. By default they are one system in open space.
struct SearchOptions {
  /// Only its periodic axes matter. Points may lie outside it, and radii may exceed it.
  std::optional<Cell> cell;
  /// For a batch, each point's system, counted from 0 and in any order. Points of different systems never pair.
  std::optional<Array> systems;
  /// For a batch, a cell for each system, instead of `cell`.
  std::vector<Cell> cells;
};

/// Which pairs are counted or visited.
struct PairOptions {
  /// Whether a point pairs with itself at zero shift. Its other images, and coincident points, always count.
  bool include_self = true;
  RadiusRule rule = RadiusRule::max;
};

/// Which pairs are listed, and what is stored for each.
struct NeighborOptions {
  /// As in PairOptions.
  bool include_self = true;
  RadiusRule rule = RadiusRule::max;
  /// Lists each pair once: where i < j, or where i = j and the first shift that is not 0 is positive.
  bool half = false;
  /// Orders each row by index, and equal indices by shift.
  bool sorted = false;
  /// Which of these arrays the NeighborList gets.
  bool shifts = true, separations = false, distances = false, edges = false;
  /// Room for this many pairs. The call then does not wait for the device.
  std::optional<int64_t> capacity;
};

/// Query i has the pairs from `starts[i]` up to `starts[i + 1]`. Arrays that were not asked for are left out.
struct NeighborList {
  /// int64, with one more entry than there are queries.
  Array starts;
  /// The source point of each pair, as int32. Spare capacity holds -1 here and in `edges`, and 0 elsewhere.
  Array indices;
  /// int32, of shape (pairs, d). Without periodic axes it is a read-only view of one zero.
  std::optional<Array> shifts;
  /// In the points' type, of shapes (pairs, d) and (pairs).
  std::optional<Array> separations, distances;
  /// int64 rows of i, j and the d shifts.
  std::optional<Array> edges;
  /// The number of pairs that there are, as an int64 of no axes, and whether that exceeds the capacity, as a bool.
  /// If it does, every row is empty.
  Array count, overflowed;
};

/// The code that a visit runs for each pair: `(state, i, j, separation, distance2)` gives the next state. The indices
/// are int64, and the separation is a vector of d lanes. It may read any array, but write none.
class PairFunction {
 public:
  template <detail::Traceable Lambda>
  PairFunction(Lambda lambda, Location where = Location()) : PairFunction(detail::Callable(std::move(lambda), where)) {}
  explicit PairFunction(detail::Callable lambda) : lambda_(std::move(lambda)) {}
  /// A snippet with a value, whose parameters are those five and then one for each argument.
  PairFunction(const Snippet& snippet, std::vector<Argument> arguments, Location where = Location());

  const detail::Callable& lambda() const { return lambda_; }

 private:
  detail::Callable lambda_;
};

class NeighborSearch;

/// The points whose neighbours are wanted.
class Queries {
 public:
  /// `points` has the shape (n, d). They take a `radius` if the sources have one for each point, and `systems` in a
  /// batch.
  Queries(Array points, std::optional<Radius> radius = {}, std::optional<Array> systems = {})
      : points_(std::move(points)), radii_(std::move(radius)), systems_(std::move(systems)) {}
  /// The points of a search, which must have the cells of the sources.
  Queries(const NeighborSearch& search);

 private:
  friend struct detail::SearchState;

  Array points_;
  std::optional<Radius> radii_;
  std::optional<Array> systems_;
  std::shared_ptr<const detail::SearchState> search_;
};

/// A copy of fewer than 2^31 - 128 source points, arranged for any number of searches. Making it does not wait for the
/// device.
///
///     const NeighborSearch search(points, 2.5, {.cell = Cell({10, 10, 10})});
///     const NeighborList near = search.list({.include_self = false});
class NeighborSearch {
 public:
  /// `points` has the shape (n, d), and is float32 or float64; integers become float64.
  NeighborSearch(const Array& points, const Radius& radius, const SearchOptions& options = {});

  /// The neighbours of each of its own points, or of other queries. Throws MemoryError if they do not fit the device.
  NeighborList list(const NeighborOptions& options = {}) const { return list(*this, options); }
  NeighborList list(const Queries& queries, const NeighborOptions& options = {}) const;

  /// The lengths of those rows, as int64, without the list.
  Array count(const PairOptions& options = {}) const { return count(*this, options); }
  Array count(const Queries& queries, const PairOptions& options = {}) const;

  /// For each point i: takes a state from `setup`, passes it through `pair` for each neighbour in the order of the
  /// list, and gives it to `store`. No list is made. The state has the type that `pair` returns.
  void visit(const Source& setup, const PairFunction& pair, const Sink& store, const PairOptions& options = {}) const;
  /// The same, with the last states as a new array.
  [[nodiscard]] Array visit(const Source& setup, const PairFunction& pair, const PairOptions& options = {}) const;

  const std::shared_ptr<const detail::SearchState>& state() const { return state_; }

 private:
  std::shared_ptr<const detail::SearchState> state_;
};

inline Queries::Queries(const NeighborSearch& search) : search_(search.state()) {}

/// The list of one search.
inline NeighborList neighbors(const Array& points, const Radius& radius, const SearchOptions& where = {},
                              const NeighborOptions& options = {}) {
  return NeighborSearch(points, radius, where).list(options);
}

/// One source set of a visit.
struct Interaction {
  NeighborSearch sources;
  PairFunction pair;
  PairOptions options;
};

/// A visit of any queries, whose states pass through the neighbours in each source set in turn.
void visit(const Queries& queries, const Source& setup, const std::vector<Interaction>& interactions,
           const Sink& store);
/// The same, with the last states as a new array.
[[nodiscard]] Array visit(const Queries& queries, const Source& setup, const std::vector<Interaction>& interactions);

/// A list of the pairs within the radius plus a skin, which is kept for as long as it holds all pairs within the
/// radius.
class VerletList {
 public:
  /// The options may not ask for separations or distances, which would go stale, or for a capacity.
  explicit VerletList(double skin, const NeighborOptions& options = {});

  /// Takes the points as they are now, and builds the list anew if it might lack a pair: once a point has moved half
  /// the skin, or sooner if radii grew or cells changed. Returns whether it did, and so waits for the device.
  bool update(const Array& points, const Radius& radius, const SearchOptions& options = {});

  /// It may hold pairs beyond the radius. Like `visit`, it throws ValueError before the first update.
  const NeighborList& list() const;
  /// Visits the pairs that are within the radius at the last update, as a new search would find them.
  void visit(const Source& setup, const PairFunction& pair, const Sink& store) const;
  [[nodiscard]] Array visit(const Source& setup, const PairFunction& pair) const;

 private:
  const detail::VerletState& state() const;

  double skin_;
  NeighborOptions options_;
  std::shared_ptr<const detail::VerletState> state_;
};

}  // namespace particles
}  // namespace treadle

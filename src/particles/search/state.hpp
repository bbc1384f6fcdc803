#pragma once

#include "particles/search/structure.hpp"

namespace treadle::detail {

/// What a NeighborSearch holds. It never changes.
struct SearchState {
  SearchState(const Array& points, const particles::Radius& radius, const particles::SearchOptions& options);

  /// Queries that were checked against these sources, and arranged for them.
  struct Arranged {
    search::Points points;
    /// Whether they are the sources themselves.
    bool are_own;
  };
  Arranged arrange(const particles::Queries& queries, particles::RadiusRule rule) const;

  const search::Lattice lattice;
  const std::unique_ptr<const search::Structure> structure;
};

/// The rows of a search's own list for its first `count` points. The others are not looked at as queries.
particles::NeighborList list_leading(const SearchState& search, int64_t count,
                                     const particles::NeighborOptions& options);

}  // namespace treadle::detail

#pragma once

#include "support/data.hpp"
#include "treadle/particles/neighbors.hpp"

namespace treadle::test {

/// Points on the host. Their numbers are kept as doubles, but are exact in `dtype`.
struct Swarm {
  int64_t size() const { return std::ssize(x) / ndim; }
  Array points() const;
  particles::Radius radius_argument() const;
  std::optional<Array> systems_argument() const;
  particles::SearchOptions options() const;
  particles::NeighborSearch search() const { return {points(), radius_argument(), options()}; }
  particles::Queries queries() const { return {points(), radius_argument(), systems_argument()}; }

  int ndim = 3;
  DType dtype = float32;
  std::vector<double> x;
  double radius = 0;
  /// Used instead of `radius` if there are any.
  std::vector<double> radii;
  std::vector<int32_t> systems;
  /// None, one for all, or one for each system.
  std::vector<particles::Cell> cells;
};

/// Seeded numbers that are exact in float32. With `steps`, they are multiples of 1 / steps, which makes ties common.
std::vector<double> scattered(int64_t count, double low, double high, unsigned seed, int steps = 0);

/// A pair: i, j and the shift, which is 0 past the number of axes.
using Edge = std::array<int64_t, 5>;

/// Tries every pair at every shift that could matter, in the clouds' own precision. The result is sorted. Without
/// `queries`, they are the sources.
std::vector<Edge> brute_force(const Swarm& sources, const particles::NeighborOptions& options = {},
                              const Swarm* queries = nullptr);

/// The pairs of a list, in its order.
std::vector<Edge> edges_of(const particles::NeighborList& list);

/// Whether a list has these pairs, each once, with its rows in any order.
testing::AssertionResult lists(const particles::NeighborList& list, const std::vector<Edge>& expected);

/// A pair function whose uint32 state, from 0, depends on each j and on their order.
particles::PairFunction digest();
/// What that should give for each row of a list.
std::vector<uint32_t> digests_of(const particles::NeighborList& list);

/// Checks the list, the counts and a visit against brute force and each other.
void expect_all_agree(const Swarm& sources, const particles::PairOptions& options = {}, const Swarm* queries = nullptr);

}  // namespace treadle::test

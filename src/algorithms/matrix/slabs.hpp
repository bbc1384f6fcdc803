#pragma once

#include "algorithms/matrix/product.hpp"

// A slab is what a tile of the result needs of one operand, for one step along the inner direction.
namespace treadle::detail::matrix {

using Tile = MatrixSettings::Tile;

/// The lanes of a 16-byte access.
inline int width_of(const Product& product) { return static_cast<int>(16 / product.lane.size()); }

/// How an operand's slabs get into local memory.
struct SlabPlan {
  SlabPlan(Product& product, const Factor& factor, Direction side, const Tile& tile);

  const Factor& factor;
  /// Rows or columns; and the direction in which neighbouring work-items read.
  Direction side, fastest;
  /// A slab's extent along `side` and along the inner direction, and the distance of its terms in local memory.
  int length, depth, pitch;
  /// A work-item's share of a slab, and how many of those it reads at once.
  int items, run;
};

/// Two slabs of an operand in local memory, with the inner direction slow, and a work-item's share of a third.
class Slabs {
 public:
  /// `first` is where the tile starts along the side.
  Slabs(const Product& product, const SlabPlan& plan, const Place& matrix, const Value& first);

  /// Reads the slab that starts at `begin` into registers. Past an edge it repeats the last elements: their sums are
  /// dropped, except from `end` on, where they must give way to zeros if the slab may be short.
  void fetch(const Value& begin, const Value& end, bool may_be_short);
  /// Moves what was fetched to one of the two slabs.
  void stash(const Value& slab) const;
  /// `count` elements of term `term + own_term`. Workers take turns at runs of 16 bytes.
  std::vector<Parts> load(const Value& slab, int term, const Value& own_term, const Value& worker, int count) const;

 private:
  std::pair<Value, Value> position_of(int item) const;

  const Product& product_;
  const SlabPlan& plan_;
  /// The lanes of one part of one slab.
  int plane_;
  View memory_;
  Place matrix_;
  Value first_;
  std::vector<Var> held_;
};

}  // namespace treadle::detail::matrix

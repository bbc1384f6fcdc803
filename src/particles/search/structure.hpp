#pragma once

#include "particles/search/points.hpp"

// What finds candidates: a grid for one radius, and a tree for many. Neither needs the host to know anything of the
// points but their number, so building one never waits for the device.
namespace treadle::detail::search {

/// Queries that look for candidates together. They are of one system.
struct Block {
  Box box;
  /// The largest of their radii.
  Value radius;
  Value system;
};

/// The weights, 0 or 1, of the two radii of a pair. The larger of the weighted radii counts.
struct RadiusWeights {
  Value query, source;
};

/// The slots from `begin` up to `end`, as int32. There may be none.
struct Run {
  Value begin, end;
};

/// One pass through a structure, in traced code. It gives each candidate once, and in an order that all blocks share.
struct Walk {
  std::function<Value()> has_more;
  std::function<Run()> next;
};

/// A structure as the kernels of one call see it.
class Walker {
 public:
  virtual ~Walker() = default;

  /// How far from a block its neighbours can be.
  virtual Value reach(const Block& block, const RadiusWeights& weights) const = 0;
  /// Whether a query should join the block that `first` began, which would then have this box.
  virtual Value joins(const Point& first, const Point& query, const Box& box) const = 0;
  /// Whether all lanes of a subgroup must take each walk together, which then gives them the candidates of all.
  /// A lane that needs none names a negative system.
  virtual bool walks_in_step() const { return false; }
  /// The sources that this translation may bring near the block.
  virtual Walk walk(const Block& block, const RadiusWeights& weights, const Components& translation) const = 0;
};

class Structure {
 public:
  virtual ~Structure() = default;

  /// Other points, in an order in which those that are near each other tend to follow each other.
  virtual Points arrange(const Points& queries) const = 0;
  virtual std::unique_ptr<Walker> bind(Call& call) const = 0;

  /// The sources, in the order to which runs refer.
  Points points;
};

/// The lattice must outlive the structure.
std::unique_ptr<Structure> make_grid(const Lattice& lattice, const Points& points);
std::unique_ptr<Structure> make_tree(const Lattice& lattice, const Points& points);

}  // namespace treadle::detail::search

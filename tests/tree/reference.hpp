#pragma once

#include <map>
#include <set>

#include "support/data.hpp"
#include "treadle/tree.hpp"

// Trees on the host, made straight from their definitions.
namespace treadle::test {

using Numbers = std::vector<int>;
using Reals = std::vector<double>;

/// Each number of dimensions has kernels of its own, so only the quick compilers get both.
std::vector<int> tested_dimensions();

/// Converts on the host, so that it compiles nothing.
Array upload(const Reals& values, DType dtype, const Shape& shape);
Reals download(const Array& array);
std::vector<Numbers> rows_of(const tree::Rows& rows);

/// One set of particles. Radii and weights may be empty.
struct Cloud {
  Reals points, radii;
  std::vector<int64_t> weights;
};

/// Standard normal points, with radii of 2^U(-10, 0) if they are wanted.
Cloud normal_cloud(int count, int dimensions, bool has_radii, unsigned seed);

/// What a tree is built from. The arrays among the options are left out.
struct Scene {
  tree::Tree build() const;
  double rounded(double value) const { return dtype == float32 ? static_cast<float>(value) : value; }

  int d;
  Cloud sources;
  std::optional<Cloud> targets;
  tree::Options options = {.leaf_limit = 30};
  DType dtype = widest_real();
};

/// A cell of the grid of some level.
struct Place {
  auto operator<=>(const Place&) const = default;
  bool touches(const Place& other) const;

  int level = 0;
  std::array<int64_t, 3> cell{};
};

/// A copy of a tree's boxes.
struct HostTree {
  struct Set {
    Set(const tree::Particles& particles);
    /// The user's numbers of a box's own particles, in tree order.
    Numbers own(int box) const;

    Numbers user_ids, sorted_ids, starts, own_counts, cumulative_counts;
    /// Axis by axis.
    Reals points, radii;
  };

  explicit HostTree(const tree::Tree& tree);
  int size() const { return static_cast<int>(places.size()); }
  bool is_leaf(int box) const;

  int d;
  std::vector<Place> places;
  Numbers parents, children, flags;
  Reals centers;
  Set sources, targets;
};

/// Compares all of a tree with one that is built by recursion.
void expect_tree_by_definition(const Scene& scene, const tree::Tree& tree);
/// Checks what holds for the particles of any tree, in linear time.
void expect_particles_in_place(const Scene& scene, const tree::Tree& tree);

}  // namespace treadle::test

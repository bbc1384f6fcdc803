#pragma once

#include "array/passing.hpp"
#include "treadle/lang.hpp"
#include "treadle/particles/neighbors.hpp"

// Periodic images. All that knows of cells is here: the structures see only open space, once for each image.
namespace treadle::detail::search {

inline constexpr std::string_view label = "neighbors";

/// One traced value for each axis.
using Components = std::vector<Value>;

/// The corners of the box around some points.
struct Box {
  Components low, high;
};

/// These cost less than `minimum` and `maximum`, and give `b` if either is NaN.
inline Value lesser(const Value& a, const Value& b) { return where(a < b, a, b); }
inline Value greater(const Value& a, const Value& b) { return where(a > b, a, b); }

/// The distance from 1 to the next number of a real type.
inline double epsilon_of(DType real) { return real == float32 ? 0x1p-23 : 0x1p-52; }

/// The cells of a search: none, one for all systems, or one for each.
class Lattice {
 public:
  /// A radius may span this many heights of its cell, so that a shift fits in 10 bits.
  static constexpr int most_images = 480;

  Lattice(const particles::SearchOptions& options, int ndim, DType real, Device device);

  const std::vector<particles::Cell>& cells() const { return cells_; }
  bool is_periodic() const { return is_periodic_; }
  /// The bound on the numbers of systems.
  int64_t system_limit() const;
  /// Throws ValueError if the radius spans too many cells.
  void check_radius(double radius) const;
  /// A bound on the components of the translations by which points come within this radius of each other.
  double longest_translation(double radius) const;
  /// A number of pairs that this many points of one system must have with each other, wherever they lie.
  double least_pairs(int64_t points, double radius) const;
  /// Makes a call run on this device, which private arrays alone would not.
  void settle_device(Call& call) const { call.use_array(*anchor_, {}); }

  const int ndim;
  const DType real;
  const Device device;

 private:
  friend class BoundLattice;

  StoredPointer anchor_ = stored(empty(0, int32, device).code());
  std::vector<particles::Cell> cells_;
  bool is_periodic_ = false, has_cell_per_system_;
  /// The numbers of one cell are arguments; those of several are a table.
  std::vector<Scalar> numbers_;
  std::optional<Array> table_;
};

/// A lattice as the kernels of one call see it. `system` is that of the points concerned.
class BoundLattice {
 public:
  BoundLattice(Call& call, const Lattice& lattice);

  /// `shift · cell`. It is empty without periodic axes.
  Components translation(const Components& shift, const Value& system) const;

  struct Wrapped {
    /// The point less the translation by `turns`. One that lies in its cell is left as it is.
    Components x, turns;
    /// False if it is so far away that its place in the cell is lost to rounding.
    Value is_valid;
  };
  Wrapped wrap(const Components& x, const Value& system) const;

  /// Whether a radius spans no more than most_images cells.
  Value admits(const Value& radius, const Value& system) const;

  /// The least and greatest shifts, as int32, that may bring a wrapped point within `reach` of the box.
  Box images(const Box& box, const Value& reach, const Value& system) const;
  /// Runs `body(shift)` for each of those, in rising order.
  void for_each_shift(const Box& images, const std::function<void(const Components&)>& body) const;

  bool is_periodic() const { return lattice_.is_periodic_; }

 private:
  Value number(int axis, int field, const Value& system) const;
  /// What the rounding errors of a point's fraction along an axis are proportional to.
  Value magnitude(const Components& x, int axis, const Value& system) const;

  const Lattice& lattice_;
  std::vector<Call::ScalarArgument> numbers_;
  std::optional<Call::ArrayArgument> table_;
};

/// The one formula by which pairs are judged. Its call must forbid contraction. Swapping the points and negating the
/// translation negates the result exactly, so that pairs are mutual.
Components separation(const Components& from, const Components& to, const Components& translation);
Value squared_length(const Components& vector);

}  // namespace treadle::detail::search

#pragma once

#include <functional>

#include "treadle/particles/cell.hpp"
#include "treadle/particles/set.hpp"

// Ghosts are the images of particles that lie within a layer beyond the periodic and mirror faces of a cell.
namespace treadle::particles {

/// A copy of points of shape (n, d), with each periodic axis brought into the cell from any distance. Points within the
/// cell keep their bits. In a box, a result that rounds to the upper face becomes the lower one.
[[nodiscard]] Array wrap(const Array& points, const Cell& cell);

/// How far ghosts reach, and what they copy. With several sets, each of `properties`, `vectors` and `smoothing_length`
/// applies to those that have it.
struct GhostOptions {
  /// That of the layer, at most the cell's height on each axis that is not open.
  /// By default, 2 × `radius_scale` × the largest smoothing length of any particle that is no ghost.
  std::optional<double> width = {};
  /// What ghosts take from their parents besides the position; the rest get fill values. If empty, all.
  std::vector<std::string> properties = {};
  /// The properties that a mirror reflects. (Braces here would crash GCC 12 where a template makes these options.)
  std::vector<std::string> vectors = std::vector<std::string>(1, "velocity");
  /// The names of the properties that hold these two.
  std::string position = "position";
  std::string smoothing_length = "h";
  /// The radius of a particle's support, in smoothing lengths.
  double radius_scale = 2;
};

class Ghosts;

/// Removes the set's old ghosts, wraps the other particles, which keep their order, and appends new ghosts, by parent
/// and then by mask. If it fails, as for a position that is not finite, nothing has changed.
Ghosts update_ghosts(ParticleSet& set, const Cell& cell, const GhostOptions& options = {});
/// The same for several sets, with one width.
std::vector<Ghosts> update_ghosts(const std::vector<std::reference_wrapper<ParticleSet>>& sets, const Cell& cell,
                                  const GhostOptions& options = {});

/// The ghosts that one update made: the last `size()` particles of their set.
class Ghosts {
 public:
  /// How many there are.
  int64_t size() const { return parents_.size(); }
  /// The index of the first ghost, and so the number of other particles.
  int64_t start() const { return tags_.size() - size(); }
  /// That of the layer.
  double width() const { return width_; }
  /// The int64 index of each ghost's parent. It is read-only, as are the masks.
  const Array& parents() const { return parents_; }
  /// The uint8 9(sx + 1) + 3(sy + 1) + (sz + 1), where s is +1 for the image of a particle near the lower face of an
  /// axis, -1 near the upper face, and else 0.
  const Array& masks() const { return masks_; }

  /// Gives the ghosts their parents' present values, shifted and reflected as before, in place and without waiting.
  /// No names means what the update copied. The set's particles must not have changed in number or order since then.
  void refresh(const ParticleSet& set, const std::vector<std::string>& properties = {}) const;

 private:
  friend std::vector<Ghosts> update_ghosts(const std::vector<std::reference_wrapper<ParticleSet>>&, const Cell&,
                                           const GhostOptions&);

  /// Leaves `set` in any state if it fails.
  Ghosts(ParticleSet& set, const Cell& cell, double width, GhostOptions options);
  /// No names means all. New ghosts get fill values for the rest.
  void fill(std::string_view operation, const ParticleSet& set, const std::vector<std::string>& copied,
            bool are_new) const;

  Cell cell_;
  double width_;
  GhostOptions options_;
  Array parents_, masks_;
  /// The set has another array as soon as its particles move.
  Array tags_;
};

}  // namespace treadle::particles

#pragma once

#include "treadle/distributed/communicator.hpp"
#include "treadle/particles/neighbors.hpp"
#include "treadle/particles/set.hpp"

// Particle sets that are spread over ranks. All ranks' sets must have the same properties. Each call here is
// collective, and one that fails changes nothing.
namespace treadle {
namespace detail {
struct HaloState;
struct Territories;
}  // namespace detail

namespace distributed {

/// Where the particles lie.
struct DecompositionOptions {
  /// Only its periodic axes matter, and particles may lie outside it. By default, space is open.
  std::optional<particles::Cell> cell = {};
  /// The property that holds their coordinates.
  std::string position = "position";
};

/// Copies of other ranks' particles: the last `size()` of their set, with the tag `remote`. Each is there once, at its
/// own position, so a search with the cell finds its periodic images.
class Halo {
 public:
  explicit Halo(std::shared_ptr<const detail::HaloState> state) : state_(std::move(state)) {}

  /// The number of copies.
  int64_t size() const;
  /// The index of the first copy, and so the number of this rank's own particles.
  int64_t start() const;
  /// For each particle of the set, copies included, its int64 index among the own particles of all ranks.
  const Array& global_indices() const;

  /// Gives the copies the present values of these properties, or with no names of all, in place. The set's particles
  /// must not have changed in number or order.
  void refresh(const particles::ParticleSet& set, const std::vector<std::string>& properties = {}) const;

 private:
  std::shared_ptr<const detail::HaloState> state_;
};

/// The neighbours of one rank's particles, and the copies that some of them are.
struct Neighborhood {
  Halo halo;
  /// It has a row for each of this rank's own particles. Its indices are those of the set.
  particles::NeighborList list;
};

/// Gives each rank a stretch of a Morton curve, and the particles on it. Whatever changes a set here first removes the
/// particles that are not real.
class Decomposition {
 public:
  /// Balances the set.
  Decomposition(particles::ParticleSet& set, Communicator ranks, DecompositionOptions options = {});

  /// Sorts all particles along the curve, and cuts it anew so that each rank has its `Communicator::block` of them.
  void balance(particles::ParticleSet& set);
  /// Sends the particles that have left this rank's stretch to their new owners. If a rank would then have more than
  /// one and a half times its share, it balances instead.
  void migrate(particles::ParticleSet& set);
  /// Migrates, and appends a halo with all other particles that are within `width` of one of this rank's.
  Halo update_halo(particles::ParticleSet& set, double width);
  /// Updates the halo, and lists the neighbours of this rank's particles. The options may not have a capacity. A half
  /// list has a pair that spans two ranks on both.
  Neighborhood neighbors(particles::ParticleSet& set, double radius, const particles::NeighborOptions& options = {});

 private:
  Communicator ranks_;
  DecompositionOptions options_;
  std::shared_ptr<const detail::Territories> territories_;
};

}  // namespace distributed
}  // namespace treadle

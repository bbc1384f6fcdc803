#pragma once

#include "pde/linear.hpp"
#include "pde/terms.hpp"

// The fused kernels, in which each line of both fields stays on the chip through several transforms. Where L is
// separable, D is a transform, a product and a transform back along each axis in turn.
namespace treadle::detail::waves {

/// One pass over the state, which applies D along one axis. A phase in the middle stands between two such factors.
struct LineSweep {
  int axis;
  std::optional<Phase> first, middle, last;
  /// With both a first and a last phase it takes whole steps, and this many.
  int64_t steps = 1;
  /// Instead of D, it only leads from the spectrum along its axis to its one phase, and from there back.
  bool is_spectral = false;
};

/// Whether the lines along an axis fit the chip.
bool can_sweep(const Mesh& mesh, int axis);

// These work in place. The propagator is separable and normalised, unless the sweep is spectral.
void launch_sweep(const LineSweep& sweep, const Model& model, const Linear& linear, const Clock& clock,
                  const Array& propagator, const Array& a, const Array& b);
/// A sweep with no phase. It takes the components one by one, and all equations share its kernel.
void propagate_along(int axis, const Mesh& mesh, const Linear& linear, const Array& propagator, const Array& a,
                     const Array& b);

}  // namespace treadle::detail::waves

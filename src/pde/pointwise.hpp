#pragma once

#include "pde/terms.hpp"

// The kernels that take each point alone. States have the mesh's layout.
namespace treadle::detail::waves {

/// One phase of a plain step, in place.
void apply_phase(Phase phase, const Model& model, const Clock& clock, const Array& a, const Array& b);

/// result = N(a + b / 2), at the middle of the step. `result` may be `b`.
void midpoint_change(const Model& model, const Clock& clock, const Array& a, const Array& b, const Array& result);

/// For a model without a grid: all of `count` steps. The propagator has one factor for each component.
void step_without_grid(const Model& model, const Clock& clock, int64_t count, const Array& propagator,
                       const Array& psi);

/// Stores what F and V add to the density of the energy, as the real part, and to that of ⟨H⟩, as the imaginary part.
void energy_densities(const Model& model, const Array& psi, const Array& densities);

}  // namespace treadle::detail::waves

#pragma once

#include "treadle/distributed/communicator.hpp"
#include "treadle/pde/evolve.hpp"

namespace treadle::distributed {

/// Evolves an ensemble that is cut by trajectory: `psi` is this rank's block of (trajectories, components, grid). Each
/// trajectory gets the noise that it would on one device.
///
/// The run has this rank's states and per-trajectory values, and the means, standard errors and errors of the whole
/// ensemble. Tolerances and `until` are refused, since they would act on each rank's trajectories alone. `filter` and
/// `progress` see only this rank's. Each rank has a checkpoint of its own, whose name ends as in ".2-of-4".
pde::Run evolve(const Array& psi, const Communicator& ranks, const pde::Equation& equation,
                const pde::Options& options);

}  // namespace treadle::distributed

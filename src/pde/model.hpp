#pragma once

#include "array/lambda.hpp"
#include "pde/mesh.hpp"
#include "treadle/pde/evolve.hpp"

namespace treadle::detail::waves {

/// The limits that a counter of the noise sets.
inline constexpr int deepest_level = 23;
inline constexpr int64_t noise_positions = int64_t{1} << 40, noise_trajectories = int64_t{1} << 32;

using InputNames = std::vector<std::string_view>;

/// An equation on a mesh, with its terms traced and checked. Those that it lacks have no code.
struct Model {
  /// Step i of level 0 starts at `start + i * step`.
  Model(const Mesh& mesh, const pde::Equation& equation, const pde::Noise& noise, double start, double step);

  /// Each level halves the step; -1 doubles it.
  double step_at(int level) const;
  double time_after(int64_t steps) const { return start + static_cast<double>(steps) * step; }
  /// The types of `psi` and `x`.
  DType psi_type() const;
  DType point_type(DType real) const;
  /// A term of the values of these names and types. It must give numbers.
  TracedLambda trace(const pde::Term& term, const std::string& name, const InputNames& inputs,
                     const std::vector<DType>& types) const;

  Mesh mesh;
  pde::Equation equation;
  /// Its seed and sources are filled in.
  pde::Noise noise;
  double start, step;
  TracedLambda drift{}, diffusion{}, potential{}, linear{}, projector{};
  /// The potential, if it is an array.
  std::optional<Array> potential_values;
  /// Set in imaginary time, where it has the shape (trajectories, components).
  std::optional<Array> chemical_potential;
};

/// The number of parts of a term's result; 0 for a bare number.
int part_count(DType result);
/// That of one component. A bare number serves them all.
Value part_for(const Value& result, int component);
/// Spreads the parts of a Source along the axis that lies `trailing` from the back, where its own extent is 1 if it has
/// that axis. They are converted to `dtype`, and then scaled.
Source spread_parts(const Source& results, int count, int trailing, DType dtype, Device device, double scale = 1);

}  // namespace treadle::detail::waves

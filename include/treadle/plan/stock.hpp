#pragma once

#include "treadle/algorithms/matrix.hpp"
#include "treadle/algorithms/operator.hpp"
#include "treadle/fft/transforms.hpp"
#include "treadle/plan/computation.hpp"
#include "treadle/random/generator.hpp"

// Treadle's algorithms as computations. Each has a dense "output" and then an "input" of the given type, unless it says
// otherwise, and may work in place. Axes default to all.
namespace treadle::computations {

/// Axis k of the output is `axes[k]` of the input; by default, the axes are reversed.
Computation transpose(const ArrayType& type, const std::vector<int>& axes = {});

/// The output lacks the axes that are combined.
Computation reduce(const ArrayType& type, const Operator& op, const Axes& axes = {});
/// Running totals with and without each value itself. Both run through the axes, flattened in the order given.
Computation scan(const ArrayType& type, const Operator& op, const Axes& axes = {});
Computation exclusive_scan(const ArrayType& type, const Operator& op, const Axes& axes = {});
/// (Σ|x|^p)^(1/p) for a positive `p`, or the largest |x| for an infinite one. Integers give float64.
Computation norm(const ArrayType& type, double p = 2, const Axes& axes = {});

/// The inputs are "a" and "b". The axes before their last two broadcast, or else must hold as many matrices.
Computation matmul(const ArrayType& a, const ArrayType& b, const MatmulOptions& options = {});

/// Moves position i of each axis to (i + "shift") mod its extent.
Computation roll(const ArrayType& type, const Axes& axes = {});

/// The complex transform. These two have a boolean scalar "inverse", which is false by default.
Computation fft(const ArrayType& type, const Axes& axes = {}, treadle::fft::Norm norm = treadle::fft::Norm::backward);
/// Moves position i of each axis to (i + ⌊n/2⌋) mod n.
Computation fftshift(const ArrayType& type, const Axes& axes = {});

/// Points and weights on which the integral of F^order · φn is exact, where F is any sum of the first `modes` of the
/// functions φn(x) = Hn(x) e^(-x²/2) / √(2ⁿ n! √π), and so is φn.
struct HarmonicGrid {
  std::vector<double> points, weights;
};
/// It is computed on the host, by Gauss-Hermite quadrature.
HarmonicGrid harmonic_grid(int64_t modes, int order = 1);

/// The axes of a harmonic_transform, its grid and its direction.
struct HarmonicOptions {
  Axes axes;
  /// That of the harmonic_grid along each of them.
  int order = 1;
  /// From coefficients to values on the grid, rather than back.
  bool inverse = false;
};
/// Between values on a grid and the coefficients of φn. `modes` is the type of the coefficients, in either direction.
Computation harmonic_transform(const ArrayType& modes, const HarmonicOptions& options = {});

/// Fills an "output" of this type. The computation has its own copy of the generator, which each call advances.
Computation random_fill(const ArrayType& type, const random::Distribution& distribution,
                        const random::Generator& generator = random::Generator());

}  // namespace treadle::computations

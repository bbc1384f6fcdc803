// The matrix between two surfaces commutes with reflections. So it falls into a block for each choice of even or odd
// along the axes, and their decompositions take 4^d times less work.

#include "fmm/fit.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace treadle::detail::multipole {
namespace {

/// A unit vector of one parity, which lies on the reflections of one node. An index may occur more than once.
struct Orbit {
  std::vector<int32_t> indices;
  std::vector<double> weights;
};

std::vector<Orbit> orbits_of(const std::vector<std::vector<int32_t>>& symmetries, unsigned reflections,
                             unsigned odd_axes) {
  std::vector<Orbit> orbits;
  for (int32_t first = 0; first < symmetries[0].size(); ++first) {
    Orbit orbit;
    double own_weight = 0;
    for (unsigned reflection = 0; reflection < reflections; ++reflection) {
      orbit.indices.push_back(symmetries[reflection][first]);
      orbit.weights.push_back(std::popcount(reflection & odd_axes) % 2 == 0 ? 1 : -1);
      if (orbit.indices.back() == first) own_weight += orbit.weights.back();
    }
    if (own_weight == 0 || std::ranges::min(orbit.indices) < first) continue;
    for (double& weight : orbit.weights) weight /= std::sqrt(own_weight * reflections);
    orbits.push_back(std::move(orbit));
  }
  return orbits;
}

/// Each row of the result is an orbit's sum of rows.
Dense combine_rows(const std::vector<Orbit>& orbits, const Dense& matrix) {
  Dense sums(std::ssize(orbits), matrix.columns);
  for (int64_t row = 0; row < sums.rows; ++row) {
    for (size_t k = 0; k < orbits[row].indices.size(); ++k) {
      const double weight = orbits[row].weights[k], *from = matrix[orbits[row].indices[k]];
      double* to = sums[row];
      for (int64_t column = 0; column < sums.columns; ++column) to[column] += weight * from[column];
    }
  }
  return sums;
}

void spread_column(const std::vector<Orbit>& orbits, const Dense& from, int64_t from_column, double factor, Dense& to,
                   int64_t to_column) {
  for (int64_t row = 0; row < from.rows; ++row) {
    for (size_t k = 0; k < orbits[row].indices.size(); ++k)
      to[orbits[row].indices[k]][to_column] += factor * orbits[row].weights[k] * from[row][from_column];
  }
}

}  // namespace

Fit fit_surface(const Sampler& sample, const Surface& surface, double half_width, DType real) {
  const Dense matrix = sample.for_fit(surface.outer(half_width), surface.inner(half_width), half_width);
  const auto symmetries = surface.symmetries(sample.kernel.parts());
  const unsigned reflections = 1 << sample.dimensions;

  std::vector<std::pair<std::vector<Orbit>, Singular>> blocks;
  double largest = 0;
  for (unsigned odd_axes = 0; odd_axes < reflections; ++odd_axes) {
    const std::vector<Orbit> orbits = orbits_of(symmetries, reflections, odd_axes);
    if (orbits.empty()) continue;
    const Dense block = transposed(combine_rows(orbits, transposed(combine_rows(orbits, matrix))));
    const Singular& singular = blocks.emplace_back(orbits, decompose(block, 0, block.rows)).second;
    if (!singular.values.empty()) largest = std::max(largest, singular.values[0]);
  }

  // The second bound keeps the reciprocals finite where a kernel has all but died out.
  const double least = real == float32 ? std::max(3e-8 * largest, 1e-35) : std::max(5e-16 * largest, 1e-290);
  Fit fit{Dense(matrix.rows, matrix.rows), Dense(matrix.rows, matrix.rows)};
  int64_t column = 0;
  for (const auto& [orbits, singular] : blocks) {
    for (int64_t k = 0; k < std::ssize(singular.values) && singular.values[k] > least; ++k, ++column) {
      spread_column(orbits, singular.left, k, 1 / singular.values[k], fit.left, column);
      spread_column(orbits, singular.right, k, 1, fit.right, column);
    }
  }
  return fit;
}

}  // namespace treadle::detail::multipole

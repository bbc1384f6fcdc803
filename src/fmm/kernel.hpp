#pragma once

#include <array>

#include "array/code.hpp"
#include "treadle/fmm/kernel.hpp"

namespace treadle::detail::multipole {

enum class Family : uint8_t { laplace, helmholtz, formula };

struct KernelState {
  Family family;
  bool is_complex = false;
  /// Helmholtz's k.
  std::complex<double> wavenumber;
  /// A user's G and those of its derivatives that were given, each traced for float32 and for float64.
  std::vector<std::array<CodePointer, 2>> formulas;
  int source_components = 1, target_components = 1;

  /// The real numbers in one of its values.
  int parts() const { return is_complex ? 2 : 1; }
  /// Whether G(s r) = G(r) / s, so that one set of operators serves all levels.
  bool is_homogeneous(int dimensions) const { return family == Family::laplace && dimensions == 3; }
  bool is_logarithm(int dimensions) const { return family == Family::laplace && dimensions == 2; }
};

/// A fit by the logarithm fails on a surface where that vanishes. So fits take distances in this many half-widths.
inline constexpr double logarithm_unit = 8;

}  // namespace treadle::detail::multipole

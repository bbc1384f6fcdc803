#pragma once

#include <string>
#include <vector>

#include "runtime/backend.hpp"

namespace treadle::detail {

/// A kind of machine for which a bundle holds kernels.
struct BundleTarget {
  /// Throws ValueError, with the names that there are.
  static BundleTarget named(std::string_view name);
  /// Those whose kernels a device can run, best first.
  static std::vector<BundleTarget> of_device(std::string_view id, Dialect dialect);

  /// The id of the device on which to run a program, so that it traces this target's kernels.
  std::string stand_in() const;
  /// Makes the CPU or the simulator choose the kernels that this target would.
  void shape(Backend& backend) const;
  /// Throws CompilerLog.
  std::string compile(const KernelText& kernel) const;

  /// That of its folder in a bundle.
  std::string name;
  Dialect dialect = Dialect::cpu;
  /// For a CPU.
  int simd_bytes = 0;
  /// For a GPU.
  int architecture = 0, compute_units = 0, local_kibibytes = 0;
};

}  // namespace treadle::detail

#pragma once

#include "lang/kernel_text.hpp"
#include "lang/routine.hpp"

namespace treadle::detail {

/// What a call knows of its kernel, beyond what was traced.
struct KernelTraits {
  int group_size = 1;
  int subgroup_size = 1;
  /// If not 0, a GPU's compiler limits registers so that this many groups fit one multiprocessor.
  int resident_groups = 0;
  /// False rules out fast maths too.
  bool contracts = true;

  struct Pointer {
    /// Whether no other parameter reaches memory that this one reaches and either writes.
    bool is_exclusive = false;
    /// In bytes; 0 promises only that of its type.
    int alignment = 0;
  };
  /// One for each of the routine's parameters.
  std::vector<Pointer> pointers;
};

/// Prints a kernel, leaving out the parameters that it does not use.
KernelText print_kernel(const Routine& kernel, const KernelTraits& traits, Dialect dialect);

}  // namespace treadle::detail

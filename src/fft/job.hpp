#pragma once

#include "array/code.hpp"
#include "treadle/core/axes.hpp"

namespace treadle::detail::fourier {

/// A complex transform over some axes of an index space, as a sequence of passes.
struct Job {
  /// Checks the codes before it writes anything.
  void run(const Code& from, const Code& to) const;

  std::string_view label;
  Shape shape;
  AxisList axes;
  /// That of the arithmetic, and of the result, which may be the real part alone.
  DType dtype, result_type;
  bool is_inverse = false;
  double scale = 1;
  /// If there is one, the job transforms forward, multiplies by it, and transforms back.
  const Code* response = nullptr;
  /// An array of the job's shape and type that it may overwrite, if there is one. It may be the input.
  CodePointer scratch;
  /// Whether a split axis is put in order by the first pass instead of the last. Then the others can work in the
  /// result.
  bool spares_memory = false;
};

}  // namespace treadle::detail::fourier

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
  /// An array of the job's shape and type that it may overwrite once it has read its input, if there is one.
  CodePointer scratch;
};

}  // namespace treadle::detail::fourier

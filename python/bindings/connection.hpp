#pragma once

#include "treadle/array/source.hpp"

namespace treadle::python {

/// An array parameter of a computation, as its body passes it on to kernels and nested computations.
struct Connection {
  Argument argument;
};

}  // namespace treadle::python

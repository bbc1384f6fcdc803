#pragma once

#include <variant>

#include "treadle/array/creation.hpp"

// The parameters have NumPy's names. They must be finite in the type that is drawn.
namespace treadle::random {

/// Reals strictly between `low` and `high`.
struct Uniform {
  double low = 0, high = 1;
};

/// Integers from `low` up to `high`, all exactly as likely.
struct Integers {
  Scalar low, high;
  Endpoint endpoint = Endpoint::excluded;
};

/// Real or complex. Each part of a complex number has the deviation `scale` / √2.
struct Normal {
  std::complex<double> loc = 0;
  double scale = 1;
};

/// A density proportional to x^(shape - 1) e^(-x / scale).
struct Gamma {
  double shape = 1, scale = 1;
};

/// Angles from -π to π, with a density proportional to e^(kappa cos(x - mu)).
struct VonMises {
  double mu = 0, kappa = 0;
};

using Distribution = std::variant<Uniform, Integers, Normal, Gamma, VonMises>;

}  // namespace treadle::random

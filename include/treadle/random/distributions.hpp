#pragma once

#include <variant>

#include "treadle/array/creation.hpp"
#include "treadle/array/source.hpp"

// The parameters have NumPy's names, and must be finite in the type that is drawn. Each is a number, or a Source that
// broadcasts to the shape that is drawn. A bad value in a Source is a ValueError of the next synchronisation.
namespace treadle::random {

/// Reals strictly between `low` and `high`.
struct Uniform {
  Source low = 0, high = 1;
};

/// Integers from `low` up to `high`, all exactly as likely.
struct Integers {
  Source low = 0, high = 0;
  Endpoint endpoint = Endpoint::excluded;
};

/// Real or complex. Each part of a complex number has the deviation `scale` / √2.
struct Normal {
  Source loc = 0, scale = 1;
};

/// A density proportional to x^(shape - 1) e^(-x / scale).
struct Gamma {
  Source shape = 1, scale = 1;
};

/// Angles from -π to π, with a density proportional to e^(kappa cos(x - mu)).
struct VonMises {
  Source mu = 0, kappa = 0;
};

/// What a Generator draws from.
using Distribution = std::variant<Uniform, Integers, Normal, Gamma, VonMises>;

}  // namespace treadle::random

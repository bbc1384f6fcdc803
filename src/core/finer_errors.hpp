#pragma once

#include "treadle/core/error.hpp"

// Errors that a front end can tell from their bases, because NumPy does.
namespace treadle::detail {

/// An axis that is not there.
struct AxisError : IndexError {
  using IndexError::IndexError;
};

/// An integer that a type cannot hold.
struct OverflowError : ValueError {
  using ValueError::ValueError;
};

}  // namespace treadle::detail

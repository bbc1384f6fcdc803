#pragma once

#include <vector>

#include "treadle/array/printing.hpp"

// How NumPy writes single elements.
namespace treadle::detail {

/// The elements of one array, in a common notation and padded so that their points line up.
std::vector<std::string> aligned_texts(const std::vector<Scalar>& elements, const PrintOptions& options);

/// An element by itself, with all the digits that tell it from its neighbours.
std::string lone_text(const Scalar& element);

}  // namespace treadle::detail

#pragma once

#include "treadle/array/array.hpp"
#include "treadle/particles/cell.hpp"

// The geometry of ghosts. All arithmetic is in the type of the points, and in a box it rounds as that of one axis
// would.
namespace treadle::detail {

struct Imaged {
  /// The points, wrapped.
  Array points;
  /// For each, a uint32 whose bit m is set if it has the image of mask m.
  Array images;
  /// An int64 that names a point which is not finite and no ghost, or is -1.
  Array stray;
};

/// Wraps points of shape (n, d), and finds their images within a layer. Without tags, none is a ghost.
Imaged find_images(std::string_view operation, const Array& points, const std::optional<Array>& tags,
                   const particles::Cell& cell, double width);

/// Points are shifted and reflected, and vectors only reflected.
enum class Quantity { point, vector };

/// Turns each row into its image, in place. Components past the cell's axes stay as they are.
void take_images(std::string_view operation, const Array& rows, Quantity quantity, const Array& masks,
                 const particles::Cell& cell);

}  // namespace treadle::detail

#pragma once

#include "result_file.hpp"
#include "treadle/particles/neighbors.hpp"

namespace treadle::cli {

/// Writes a row for each pair: i and j, and the shift and the distance if the list has them.
void save_pairs(ResultFile& file, const particles::NeighborList& list);

}  // namespace treadle::cli

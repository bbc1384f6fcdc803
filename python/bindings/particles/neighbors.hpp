#pragma once

#include "array.hpp"
#include "treadle/particles/neighbors.hpp"

namespace treadle::python {

/// Gives the fields of `treadle.particles.NeighborList`.
template <>
struct Convert<particles::NeighborList> {
  static constexpr auto name = const_name("list[typing.Any]");
  static nb::object to(const particles::NeighborList& list) {
    return to_python(std::vector<std::optional<Array>>{list.starts, list.indices, list.shifts, list.separations,
                                                       list.distances, list.edges, list.count, list.overflowed});
  }
};

}  // namespace treadle::python

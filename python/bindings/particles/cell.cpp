// `treadle.particles.Cell` derives from this class, so any binding can take a `const Cell&`.

#include "treadle/particles/cell.hpp"

#include "convert.hpp"

namespace treadle::python {

void bind_cell(nb::module_& module) {
  using particles::Cell;
  const auto construct = [](Cell* self, const auto& edges, const std::vector<int>& kinds,
                            const std::vector<double>& origin) {
    std::vector<particles::Boundary> boundaries;
    boundaries.reserve(kinds.size());
    for (const int kind : kinds) boundaries.push_back(static_cast<particles::Boundary>(kind));
    new (self) Cell(edges, boundaries, origin);
  };
  const auto listed = [](const Cell& cell, const Cell::Vector& vector) {
    return std::vector<double>(vector.begin(), vector.begin() + cell.ndim());
  };
  nb::class_<Cell>(module, "Cell")
      .def("__init__",
           [=](Cell* self, nb::handle edges, bool triclinic, const std::vector<int>& kinds,
               const std::vector<double>& origin) {
             if (triclinic) return construct(self, from_python<std::vector<std::vector<double>>>(edges), kinds, origin);
             construct(self, from_python<std::vector<double>>(edges), kinds, origin);
           })
      .def("_ndim", &Cell::ndim)
      .def("_origin", [=](const Cell& cell) { return listed(cell, cell.origin()); })
      .def("_vector", [=](const Cell& cell, int axis) { return listed(cell, cell.vector(axis)); })
      .def("_reciprocal", [=](const Cell& cell, int axis) { return listed(cell, cell.reciprocal(axis)); })
      .def("_boundary", [](const Cell& cell, int axis) { return static_cast<int>(cell.boundary(axis)); })
      .def("_height", &Cell::height)
      .def("_is_box", &Cell::is_box)
      .def("_volume", &Cell::volume);
}

}  // namespace treadle::python

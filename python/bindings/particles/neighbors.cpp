// The neighbour search. `treadle.particles` turns its keywords into these classes.

#include "treadle/particles/neighbors.hpp"

#include "argument.hpp"
#include "callable.hpp"
#include "particles/neighbors.hpp"

namespace treadle::python {

template <>
struct Convert<particles::Radius> {
  static constexpr auto name = const_name("float | treadle._array.Array");
  static particles::Radius from(nb::handle object) {
    if (PyFloat_Check(object.ptr())) return from_python<double>(object);
    return from_python<Array>(object);
  }
};

void bind_neighbors(nb::module_& module) {
  using namespace particles;
  using MaybeArray = const std::optional<Array>&;
  nb::class_<SearchOptions>(module, "SearchOptions")
      .def("__init__", [](SearchOptions* self, const std::optional<Cell>& cell, MaybeArray systems,
                          const std::vector<Cell>& cells) {
        new (self) SearchOptions{cell, systems, cells};
      });
  nb::class_<NeighborOptions>(module, "NeighborOptions")
      .def("__init__", [](NeighborOptions* self, bool include_self, int rule, bool half, bool sorted, bool shifts,
                          bool separations, bool distances, bool edges, std::optional<int64_t> capacity) {
        new (self) NeighborOptions{
            include_self, static_cast<RadiusRule>(rule), half, sorted, shifts, separations, distances, edges, capacity};
      });
  nb::class_<PairFunction>(module, "PairFunction")
      .def_static("of_function", [](const detail::Callable& function) { return PairFunction(function); })
      .def_static(
          "of_snippet",
          [](const Snippet& snippet, const Arguments& arguments) {
            return PairFunction(snippet, arguments, Location("Snippet", 1));
          },
          unlocked);

  nb::class_<Queries> queries(module, "Queries");
  nb::class_<NeighborSearch>(module, "NeighborSearch")
      .def(nb::init<const Array&, const Radius&, const SearchOptions&>(), unlocked)
      .def("list", nb::overload_cast<const Queries&, const NeighborOptions&>(&NeighborSearch::list, nb::const_),
           unlocked)
      .def(
          "count",
          [](const NeighborSearch& search, const Queries& queries, bool include_self, int rule) {
            return search.count(queries, {include_self, static_cast<RadiusRule>(rule)});
          },
          unlocked);
  queries.def(nb::init<Array, std::optional<Radius>, std::optional<Array>>())
      .def_static("of_search", [](const NeighborSearch& search) { return Queries(search); });

  nb::class_<Interaction>(module, "Interaction")
      .def("__init__",
           [](Interaction* self, const NeighborSearch& sources, const PairFunction& pair, bool include_self, int rule) {
             new (self) Interaction{sources, pair, {include_self, static_cast<RadiusRule>(rule)}};
           });
  module.def(
      "visit_neighbors",
      [](const Queries& queries, const Source& setup, const std::vector<Interaction>& interactions,
         const std::optional<Sink>& store) -> std::optional<Array> {
        if (!store) return particles::visit(queries, setup, interactions);
        particles::visit(queries, setup, interactions, *store);
        return std::nullopt;
      },
      unlocked);

  // An update works on a copy, which shares the list, so that threads need no lock.
  nb::class_<VerletList>(module, "VerletList")
      .def(nb::init<double, const NeighborOptions&>())
      .def(
          "updated",
          [](VerletList list, const Array& points, const Radius& radius, const SearchOptions& options) {
            const bool was_rebuilt = list.update(points, radius, options);
            return std::pair(list, was_rebuilt);
          },
          unlocked)
      .def("list", &VerletList::list)
      .def(
          "visit",
          [](const VerletList& list, const Source& setup, const PairFunction& pair,
             const std::optional<Sink>& store) -> std::optional<Array> {
            if (!store) return list.visit(setup, pair);
            list.visit(setup, pair, *store);
            return std::nullopt;
          },
          unlocked);
}

}  // namespace treadle::python

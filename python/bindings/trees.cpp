// Adaptive trees. `treadle.tree` copies the fields of these classes into dataclasses of the same names.

#include <nanobind/stl/array.h>

#include "array.hpp"
#include "treadle/array/manipulation.hpp"
#include "treadle/tree.hpp"

namespace treadle::python {
namespace {

/// Kernels follow the numbers in a tree without checking them, so Python gets views that it cannot write.
Array sealed(const Array& array) { return broadcast_to(array, array.shape()); }

template <class Struct, class... Bases>
class TreeClass : public nb::class_<Struct, Bases...> {
 public:
  using nb::class_<Struct, Bases...>::class_;

  TreeClass& array(const char* name, Array Struct::*member) {
    this->def_prop_ro(
        name, [member](const Struct& object) { return sealed(object.*member); }, unlocked);
    return *this;
  }
  template <class Member>
  TreeClass& value(const char* name, Member Struct::*member) {
    this->def_prop_ro(name, [member](const Struct& object) { return object.*member; });
    return *this;
  }
};

void bind_tree_particles(nb::module_& module) {
  using tree::FilteredTargets, tree::LinkedPoints, tree::Particles;
  TreeClass<tree::Rows>(module, "TreeRows").array("starts", &tree::Rows::starts).array("lists", &tree::Rows::lists);
  TreeClass<Particles>(module, "TreeParticles")
      .array("points", &Particles::points)
      .array("user_ids", &Particles::user_ids)
      .array("sorted_ids", &Particles::sorted_ids)
      .array("box_starts", &Particles::box_starts)
      .array("own_counts", &Particles::own_counts)
      .array("cumulative_counts", &Particles::cumulative_counts)
      .def_prop_ro(
          "radii", [](const Particles& set) { return set.radii ? std::optional(sealed(*set.radii)) : std::nullopt; },
          unlocked)
      .def("owning_boxes", &tree::owning_boxes, unlocked);
  TreeClass<LinkedPoints, Particles>(module, "TreeLinkedPoints")
      .array("source_starts", &LinkedPoints::source_starts)
      .array("source_counts", &LinkedPoints::source_counts);
  TreeClass<FilteredTargets, Particles>(module, "TreeFilteredTargets")
      .array("unfiltered_ids", &FilteredTargets::unfiltered_ids)
      .value("user_ids_by_box", &FilteredTargets::user_ids_by_box);
}

void bind_traversal(nb::module_& module) {
  using tree::BoxSet, tree::Traversal;
  TreeClass<BoxSet>(module, "TreeBoxSet").array("boxes", &BoxSet::boxes).value("level_starts", &BoxSet::level_starts);
  TreeClass<Traversal>(module, "TreeTraversal")
      .value("source_boxes", &Traversal::source_boxes)
      .value("target_boxes", &Traversal::target_boxes)
      .value("source_ancestors", &Traversal::source_ancestors)
      .value("targets_and_ancestors", &Traversal::targets_and_ancestors)
      .value("list1", &Traversal::list1)
      .value("list2", &Traversal::list2)
      .value("list3", &Traversal::list3)
      .value("list4", &Traversal::list4)
      .value("list3_close", &Traversal::list3_close)
      .value("list4_close", &Traversal::list4_close)
      .array("neighbors", &Traversal::neighbors);
}

tree::Tree build_tree(const Array& sources, const std::optional<Array>& targets,
                      const std::optional<Array>& source_radii, const std::optional<Array>& target_radii,
                      const std::optional<Array>& source_weights, const std::optional<Array>& target_weights,
                      int64_t leaf_limit, int mode, double stick_out_factor, int stick_out, int max_level,
                      double min_box_extent, double min_root_extent) {
  return tree::build(sources, {targets, source_radii, target_radii, source_weights, target_weights, leaf_limit,
                               static_cast<tree::Mode>(mode), stick_out_factor, static_cast<tree::StickOut>(stick_out),
                               max_level, min_box_extent, min_root_extent});
}

}  // namespace

void bind_trees(nb::module_& module) {
  using tree::Tree;
  bind_tree_particles(module);
  bind_traversal(module);
  TreeClass<Tree>(module, "Tree")
      .value("root_extent", &Tree::root_extent)
      .value("stick_out_factor", &Tree::stick_out_factor)
      .value("level_starts", &Tree::level_starts)
      .array("centers", &Tree::centers)
      .array("cells", &Tree::cells)
      .array("levels", &Tree::levels)
      .array("parents", &Tree::parents)
      .array("flags", &Tree::flags)
      .array("children", &Tree::children)
      .array("successors", &Tree::successors)
      .value("sources", &Tree::sources)
      .value("targets", &Tree::targets)
      .value("sources_are_targets", &Tree::sources_are_targets)
      .def_prop_ro("bounding_box",
                   [](const Tree& tree) { return std::pair(tree.bounding_box.low, tree.bounding_box.high); })
      .def(
          "traverse", [](const Tree& tree, bool merges) { return tree::traverse(tree, {merges}); }, unlocked)
      .def(
          "tight_bounds",
          [](const Tree& tree, const tree::Particles& particles) {
            const tree::Bounds bounds = tree::tight_bounds(tree, particles);
            return std::pair(bounds.low, bounds.high);
          },
          unlocked)
      .def("list3_by_level", &tree::list3_by_level, unlocked)
      .def("link_points", &tree::link_points, unlocked)
      .def("filter_targets", &tree::filter_targets, unlocked)
      .def("leaves_by_ball", &tree::leaves_by_ball, unlocked)
      .def("balls_by_leaf", &tree::balls_by_leaf, unlocked)
      .def("greatest_ball_distances", &tree::greatest_ball_distances, unlocked);
  module.def("build_tree", &build_tree, unlocked);
}

}  // namespace treadle::python

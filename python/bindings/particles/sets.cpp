// Particle sets and ghosts. These calls let other threads run, so none changes a set that Python holds: they change a
// copy, which shares the elements, and return it.

#include "array.hpp"
#include "treadle/particles/ghosts.hpp"

namespace treadle::python {
namespace {

using particles::ParticleSet;

ParticleSet::Values by_name(const std::vector<std::string>& names, const std::vector<Array>& arrays) {
  ParticleSet::Values values;
  for (size_t k = 0; k < names.size(); ++k) values.emplace(names[k], arrays.at(k));
  return values;
}

/// Binds `change(set, arguments...)` as a method that returns the changed copy and the result.
template <class Result, class... Parameters>
void def_change(nb::class_<ParticleSet>& type, const char* name, Result (*change)(ParticleSet&, Parameters...)) {
  const auto on_copy = [change](ParticleSet set, Parameters... arguments) {
    if constexpr (std::is_void_v<Result>) {
      change(set, arguments...);
      return set;
    } else {
      Result result = change(set, arguments...);
      return std::pair(std::move(set), std::move(result));
    }
  };
  type.def(name, on_copy, unlocked);
}

std::pair<int64_t, Array> as_pair(const particles::Rearrangement& done) { return {done.count, done.map}; }

void bind_changes(nb::class_<ParticleSet>& type) {
  using Name = const std::string&;
  using Stride = std::optional<int64_t>;
  using Fill = const std::optional<Scalar>&;
  def_change(
      type, "add_filled", +[](ParticleSet& set, Name name, DType dtype, Stride stride, Fill fill) {
        set.add(name, dtype, {stride, fill});
      });
  def_change(
      type, "add", +[](ParticleSet& set, Name name, const Array& values, Stride stride, Fill fill) {
        set.add(name, values, {stride, fill});
      });
  def_change(
      type, "add_constant", +[](ParticleSet& set, Name name, const Array& values) { set.add_constant(name, values); });
  def_change(
      type, "drop", +[](ParticleSet& set, Name name) { set.drop(name); });
  def_change(
      type, "resize", +[](ParticleSet& set, int64_t size) { set.resize(size); });
  def_change(
      type, "append", +[](ParticleSet& set, const std::vector<std::string>& names, const std::vector<Array>& arrays) {
        set.append(by_name(names, arrays));
      });
  def_change(
      type, "permute", +[](ParticleSet& set, const Source& order) { set.permute(order); });
  def_change(
      type, "remove",
      +[](ParticleSet& set, const Source& indices, bool align) { return as_pair(set.remove(indices, {align})); });
  def_change(
      type, "remove_if",
      +[](ParticleSet& set, const Source& mask, bool align) { return as_pair(set.remove_if(mask, {align})); });
  def_change(
      type, "remove_tagged",
      +[](ParticleSet& set, int32_t tag, bool align) { return as_pair(set.remove_tagged(tag, {align})); });
  def_change(
      type, "align", +[](ParticleSet& set) { return as_pair(set.align()); });
  def_change(
      type, "sort_in_space", +[](ParticleSet& set, Name position) { return set.sort_in_space(position); });
}

void bind_ghosts(nb::module_& module) {
  using particles::Ghosts;
  using Names = std::vector<std::string>;
  nb::class_<Ghosts>(module, "Ghosts")
      .def_prop_ro("start", &Ghosts::start)
      .def_prop_ro("width", &Ghosts::width)
      .def_prop_ro("parents", &Ghosts::parents)
      .def_prop_ro("masks", &Ghosts::masks)
      .def("refresh", &Ghosts::refresh, unlocked);
  module.def("wrap_points", &particles::wrap, unlocked);
  module.def(
      "update_ghosts",
      [](std::vector<ParticleSet> sets, const particles::Cell& cell, std::optional<double> width,
         const Names& properties, const Names& vectors, const std::string& position,
         const std::string& smoothing_length, double radius_scale) {
        std::vector<Ghosts> ghosts = particles::update_ghosts(
            {sets.begin(), sets.end()}, cell, {width, properties, vectors, position, smoothing_length, radius_scale});
        return std::pair(std::move(sets), std::move(ghosts));
      },
      unlocked);
}

}  // namespace

void bind_particle_sets(nb::module_& module) {
  nb::class_<ParticleSet> type(module, "ParticleSet");
  type.def_static(
          "of_size", [](int64_t size, DeviceLike device) { return ParticleSet(size, device); }, unlocked)
      .def_static(
          "of_arrays",
          [](const std::vector<std::string>& names, const std::vector<Array>& arrays) {
            return ParticleSet(by_name(names, arrays));
          },
          unlocked)
      .def_prop_ro("size", &ParticleSet::size)
      .def_prop_ro("device", &ParticleSet::device)
      .def("array", &ParticleSet::operator[])
      .def("contains", &ParticleSet::contains)
      .def("properties", &ParticleSet::properties)
      .def("constants", &ParticleSet::constants)
      .def("stride", &ParticleSet::stride)
      .def("fill_value", &ParticleSet::fill_value)
      .def("copy", &ParticleSet::copy, unlocked)
      .def("extract", &ParticleSet::extract, unlocked);
  bind_changes(type);
  bind_ghosts(module);
}

}  // namespace treadle::python

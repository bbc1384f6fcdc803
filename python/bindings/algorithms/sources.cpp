// Sources and Sinks, and the algorithms that only connect them.

#include "algorithms.hpp"
#include "array/call.hpp"
#include "array/lambda.hpp"
#include "core/composite.hpp"
#include "core/promotion.hpp"
#include "treadle/algorithms/indexing.hpp"
#include "treadle/algorithms/sort.hpp"
#include "treadle/array/elementwise.hpp"

namespace treadle::python {
namespace {

/// A number, or a tuple of those to any depth up to `levels`.
Scalar nested_scalar(nb::handle object, int levels) {
  if (!PyTuple_Check(object.ptr()) || levels == 0) return from_python<Scalar>(object);
  std::vector<Scalar> parts;
  std::vector<DType> types;
  for (const nb::handle part : object) types.push_back(parts.emplace_back(nested_scalar(part, levels - 1)).dtype());
  return detail::assemble_scalar(detail::tuple_type(types), parts);
}

}  // namespace

void bind_sources(nb::module_& module) {
  module.def(
      "snippet_source",
      [](const std::optional<Shape>& shape, const Snippet& snippet, const Arguments& arguments) {
        return shape ? Source(*shape, snippet, arguments) : Source(snippet, arguments);
      },
      unlocked);
  module.def(
      "snippet_sink", [](const Snippet& snippet, const Arguments& arguments) { return Sink(snippet, arguments); },
      unlocked);
  module.def(
      "function_source", [](const Shape& shape, const detail::Callable& function) { return Source(shape, function); },
      unlocked);
  module.def(
      "range_source",
      [](const Range& range, const detail::Callable& function) {
        return Source(detail::range_source(range, function));
      },
      unlocked);
  module.def(
      "function_sink", [](const detail::Callable& function) { return Sink(function); }, unlocked);
  module.def("map_sources", [](nb::handle function, nb::typed<nb::tuple, nb::object, nb::ellipsis> arguments,
                               std::vector<Source> sources) {
    const detail::Callable callable = callable_with(function, std::move(arguments), nb::dict(), sources.size());
    const Unlocked tracing;
    return detail::map(callable, std::move(sources));
  });
  module.def("constant_tuple", [](nb::handle parts) { return Source(nested_scalar(parts, 16)); });
  module.def("zip_sources", &zip, unlocked);
  module.def("unzip_sinks", &unzip, unlocked);
  module.def("positions", &positions, unlocked);
  module.def(
      "gather",
      [](const Source& values, const Source& indices, std::optional<int> axis) {
        return axis ? gather(values, indices, *axis) : gather(values, indices);
      },
      unlocked);
  module.def(
      "scatter",
      [](const Output& array, const Source& indices, std::optional<int> axis) {
        return axis ? scatter(array, indices, *axis) : scatter(array, indices);
      },
      unlocked);

  module.def(
      "source_device", [](const Source& source) { return detail::device_for(*source.code()); }, unlocked);
  module.def(
      "evaluate_into", [](Source from, const Sink& to) { evaluate(std::move(from), to); }, unlocked);
  module.def("for_each", &detail::for_each, unlocked);
  module.def(
      "multi_take_put",
      [](const std::vector<Output>& to, Source to_indices, const std::vector<Array>& from, Source from_indices,
         const std::vector<int64_t>& from_offsets) {
        multi_take_put({to.begin(), to.end()}, std::move(to_indices), from, std::move(from_indices), from_offsets);
      },
      unlocked);
}

void bind_algorithms(nb::module_& module) {
  bind_snippets(module);
  bind_sources(module);
  bind_primitives(module);
  bind_lists(module);
}

}  // namespace treadle::python

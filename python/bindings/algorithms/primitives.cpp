// Reductions, scans, selections and sorts by the user's code.

#include "algorithms.hpp"
#include "treadle/algorithms.hpp"

namespace treadle::python {

/// A Boxed Predicate, or a mask.
template <>
struct Convert<Predicate> {
  static constexpr auto name = io_name("object", "Predicate");
  static Predicate from(nb::handle object) {
    if (const Predicate* predicate = unboxed<Predicate>(object)) return *predicate;
    return from_python<Source>(object);
  }
  static nb::object to(const Predicate& predicate) { return nb::cast(Boxed<Predicate>{predicate}); }
};

/// The tuple (axis, descending, key_bits).
template <>
struct Convert<SortOptions> {
  static constexpr auto name = const_name("tuple[int, bool, int | None]");
  static SortOptions from(nb::handle object) {
    const Fields fields(object, 3, 3, "(axis, descending, key_bits)");
    return {fields.get<int>(0), fields.get<bool>(1), fields.get<std::optional<int>>(2)};
  }
};

namespace {

using Sources = std::vector<Source>;
using Sinks = std::vector<Sink>;

void bind_reductions(nb::module_& module) {
  module.def(
      "reduce_to_array",
      [](Source values, const Operator& op, const Axes& axes, bool keeps_dims) {
        return reduce(std::move(values), op, keeps_dims ? keepdims(axes) : axes);
      },
      unlocked);
  module.def(
      "reduce_to_sink",
      [](Source values, const Operator& op, const Axes& axes, bool keeps_dims, const Sink& results) {
        reduce(std::move(values), op, keeps_dims ? keepdims(axes) : axes, results);
      },
      unlocked);
  module.def("segmented_reduce_to_array", nb::overload_cast<Source, Source, const Operator&>(&segmented_reduce),
             unlocked);
  module.def("segmented_reduce_to_sink",
             nb::overload_cast<Source, Source, const Operator&, const Sink&>(&segmented_reduce), unlocked);
  module.def("reduce_by_key",
             nb::overload_cast<Source, Source, const Operator&, const Sink&, const Sink&>(&reduce_by_key), unlocked);

  module.def(
      "matmul_to_sink", [](Source a, Source b, const Sink& result) { matmul(std::move(a), std::move(b), result); },
      unlocked);

  module.def(
      "scan",
      [](Source values, const Operator& op, const Sink& output, bool is_exclusive, const Axes& axes,
         std::optional<Source> segment_starts, bool sequential) {
        const ScanOptions options{axes, std::move(segment_starts), sequential};
        is_exclusive ? exclusive_scan(std::move(values), op, output, options)
                     : scan(std::move(values), op, output, options);
      },
      unlocked);
}

void bind_selections(nb::module_& module) {
  nb::class_<Boxed<Predicate>>(module, "Predicate")
      .def_static("equal", &Predicate::equal, unlocked)
      .def_static(
          "of_function", [](const detail::Callable& test) { return Predicate(test); }, unlocked)
      .def_static(
          "of_snippet",
          [](const Snippet& snippet, const Arguments& arguments) { return Predicate(snippet, arguments); }, unlocked);
  module.def("copy_if", nb::overload_cast<Source, Predicate, const Sink&>(&copy_if), unlocked);
  module.def("remove_if", nb::overload_cast<Source, Predicate, const Sink&>(&remove_if), unlocked);
  module.def("unique_consecutive", nb::overload_cast<Source, Predicate, const Sink&>(&unique_consecutive), unlocked);
  module.def("partition_if", nb::overload_cast<Source, Predicate, const Sink&, const Sink&>(&partition_if), unlocked);
}

void bind_sorts(nb::module_& module) {
  module.def(
      "sort_by_key",
      [](Source keys, Sources values, std::optional<Source> offsets, const Sinks& outputs, const SortOptions& options) {
        offsets ? segmented_sort_by_key(std::move(keys), std::move(values), std::move(*offsets), outputs, options)
                : sort_by_key(std::move(keys), std::move(values), outputs, options);
      },
      unlocked);
  module.def("segmented_sort", nb::overload_cast<Source, Source, const Sink&, const SortOptions&>(&segmented_sort),
             unlocked);
  module.def("segmented_argsort",
             nb::overload_cast<Source, Source, const Sink&, const SortOptions&>(&segmented_argsort), unlocked);

  nb::class_<Comparison>(module, "Comparison")
      .def_static(
          "of_function", [](const detail::Callable& less) { return Comparison(less); }, unlocked)
      .def_static(
          "of_snippet",
          [](const Snippet& snippet, const Arguments& arguments) { return Comparison(snippet, arguments); }, unlocked);
  module.def("merge_sort", nb::overload_cast<Source, const Comparison&, const Sink&, int>(&merge_sort), unlocked);
}

}  // namespace

void bind_primitives(nb::module_& module) {
  bind_reductions(module);
  bind_selections(module);
  bind_sorts(module);
}

}  // namespace treadle::python

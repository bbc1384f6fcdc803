// Snippets, and the algorithms that are made of them.

#include "algorithms.hpp"
#include "scalars.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/algorithms/scan.hpp"

namespace treadle::python {

using detail::Indices;

/// None, a count, a `range` or a slice.
template <>
struct Convert<Indices> {
  static constexpr auto name = const_name("range | slice | typing.SupportsIndex");
  static constexpr bool takes_none = true;
  static Indices from(nb::handle object) {
    if (object.is_none()) return {};
    if (PySlice_Check(object.ptr())) return from_python<Slice>(object);
    return from_python<Range>(object);
  }
};

template <>
struct Convert<Declared> {
  static constexpr auto name = const_name("tuple[numpy.dtype[typing.Any], str, bool, bool]");
  static Declared from(nb::handle object) {
    const Fields fields(object, 2, 4, "a parameter (dtype, name, is_array, is_const)");
    return {fields.get<DType>(0), fields.get<std::string>(1), fields.get<bool>(2), fields.get<bool>(3)};
  }
  static nb::object to(const Declared& declared) {
    return nb::make_tuple(to_python(declared.dtype), declared.name, declared.is_array, declared.is_const);
  }
};

template <>
struct Convert<Scan::LookBehind> {
  static constexpr auto name = const_name("collections.abc.Sequence[str | int]");
  static Scan::LookBehind from(nb::handle object) {
    const Fields fields(object, 2, 3, "a look-behind (name, array, offset)");
    return {fields.get<std::string>(0), fields.get<std::string>(1), fields.get<int>(2)};
  }
};

Declaration Convert<Declaration>::from(nb::handle object) {
  if (nb::isinstance<nb::str>(object)) return from_python<std::string>(object);
  return from_python<std::vector<Declared>>(object);
}

SnippetOptions Convert<SnippetOptions>::from(nb::handle object) {
  const Fields fields(object, 3, 3, "(name, preamble, options)");
  return {fields.get<std::string>(0), fields.get<std::string>(1), fields.get<std::vector<std::string>>(2)};
}

namespace {

template <class Algorithm>
auto call_over(const Algorithm& algorithm, const Indices& indices, Arguments arguments) {
  if (const auto* range = std::get_if<Range>(&indices)) return algorithm.over(*range).call(arguments);
  if (const auto* slice = std::get_if<Slice>(&indices)) return algorithm.over_slice(*slice).call(arguments);
  return algorithm.call(arguments);
}

}  // namespace

void bind_snippets(nb::module_& module) {
  using Text = const std::string&;
  module.def("parse_declaration", [](const Declaration& declaration) { return declaration.parameters(); });

  nb::class_<Snippet>(module, "Snippet")
      .def(
          "__init__",
          [](Snippet* self, DType result, const Declaration& parameters, Text code, const SnippetOptions& options) {
            new (self) Snippet(result, parameters, code, options, Location("Snippet", 1));
          },
          unlocked);

  nb::class_<Elementwise>(module, "Elementwise")
      .def(nb::init<const Declaration&, Text, const SnippetOptions&>(), unlocked)
      .def("call", &call_over<Elementwise>, unlocked);

  nb::class_<Reduction>(module, "Reduction")
      .def(
          "__init__",
          [](Reduction* self, DType dtype, const Declaration& parameters, Text map, Text combine, Text neutral,
             bool commutative, const SnippetOptions& options) {
            new (self) Reduction({dtype, parameters, map, combine, neutral, commutative, options});
          },
          unlocked)
      .def("call", &call_over<Reduction>, unlocked, gives_scalars);

  nb::class_<Scan>(module, "Scan")
      .def(
          "__init__",
          [](Scan* self, DType dtype, const Declaration& parameters, Text input, Text combine, Text neutral,
             Text output, Text segment_start, const std::vector<Scan::LookBehind>& look_behind, bool sequential,
             const SnippetOptions& options) {
            new (self) Scan(
                {dtype, parameters, input, combine, neutral, output, segment_start, look_behind, sequential, options});
          },
          unlocked)
      .def(
          "call",
          [](const Scan& scan, std::optional<int64_t> size, Arguments arguments) {
            size ? scan.over(*size).call(arguments) : scan.call(arguments);
          },
          unlocked);
}

}  // namespace treadle::python

// Lists of lists.

#include "algorithms.hpp"
#include "algorithms/lists/from_lambda.hpp"
#include "treadle/algorithms/grouping.hpp"

namespace treadle::python {

template <>
struct Convert<ListDefinition> {
  static constexpr auto name = const_name("collections.abc.Sequence[object]");
  static ListDefinition from(nb::handle object) {
    const Fields fields(object, 2, 4, "a list (name, dtype, shares_counts_with, eliminate_empty)");
    return {fields.get<std::string>(0), fields.get<DType>(1), fields.get<std::optional<std::string>>(2).value_or(""),
            fields.get<bool>(3)};
  }
};

/// The tuple (index_type, omit, capacities).
template <>
struct Convert<ListOptions> {
  static constexpr auto name = const_name("tuple[object, collections.abc.Iterable[str], dict[str, int]]");
  static ListOptions from(nb::handle object) {
    const Fields fields(object, 3, 3, "(index_type, omit, capacities)");
    ListOptions options{fields.get<DType>(0), fields.get<std::vector<std::string>>(1)};
    for (const auto [name, capacity] : fields.get<nb::dict>(2)) {
      options.capacities[from_python<std::string>(name)] = integer_from(capacity, "a capacity");
    }
    return options;
  }
};

template <>
struct Convert<Lists> {
  static constexpr auto name = const_name("dict[str, list[typing.Any]]");
  static nb::object to(const Lists& lists) {
    nb::dict result;
    for (const auto& [name, list] : lists) result[to_python(name)] = to_python(list);
    return result;
  }
};

nb::object Convert<List>::to(const List& list) {
  return to_python(std::vector<std::optional<Array>>{list.starts, list.lists, list.count, list.nonempty_indices,
                                                     list.num_nonempty_lists, list.compressed_indices});
}

namespace {

Lists build_by_function(int64_t objects, const std::vector<ListDefinition>& lists, nb::handle generate,
                        const ListOptions& options) {
  const detail::ListLayout layout("build_lists", lists);
  detail::Key context;
  for (const ListDefinition& list : lists) context.add(list.name).add(list.dtype.id());
  const auto make_inputs = [&](detail::Trace& trace) -> InputMaker::result_type {
    const detail::Traced object = input_parameters(trace, std::array{int64}, true)[0];
    const Emitter append = [appends = detail::Appends(layout)](const auto& names, const auto& values, Location where) {
      if (names.size() != 1 || values.size() != 1) {
        detail::misuse(where, "append takes a list's name and one value, as in append(\"near\", j)");
      }
      appends.append(
          names[0], [&] { return values[0]; }, where);
      return Value();
    };
    return {object, append};
  };
  const detail::BoundRoutine generator = routine_of(generate, "generator", context, make_inputs);
  const Unlocked building;
  return build_lists(layout, objects, options, generator);
}

}  // namespace

void bind_lists(nb::module_& module) {
  module.def("build_lists", &build_by_function);
  module.def("group_by_key", &group_by_key, unlocked);

  nb::class_<ListBuilder>(module, "ListBuilder")
      .def(
          "__init__",
          [](ListBuilder* self, const std::vector<ListDefinition>& lists, const Declaration& parameters,
             const std::string& source, const SnippetOptions& options) {
            new (self) ListBuilder({lists, parameters, source, options});
          },
          unlocked)
      .def(
          "call",
          [](const ListBuilder& builder, std::optional<int64_t> objects, const ListOptions& options,
             Arguments arguments) {
            return objects ? builder.over(*objects, options).call(arguments) : builder.call(arguments);
          },
          unlocked);
}

}  // namespace treadle::python

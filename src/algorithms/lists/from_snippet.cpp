#include "algorithms/lists/build.hpp"
#include "array/bound_snippet.hpp"
#include "lang/access.hpp"
#include "lang/print/spelling.hpp"

namespace treadle {
namespace detail {
namespace {

/// The C parameters that stand for lists and their places are named after the list's position.
std::string name_for(std::string_view what, int list) { return fmt::format("tr_{}_{}", what, list); }

/// The body of a list's APPEND macro. from_lambda.cpp has the same in traced code.
std::string append_statement(const ListLayout& layout, int list, bool is_counting) {
  const int leader = layout.leader_of(list);
  if (is_counting) return list == leader ? fmt::format("{{ ++*tr_next_{}; }}", list) : "{}";
  const std::string store = fmt::format("if (tr_keeps_{0}) tr_items_{0}[*tr_next_{1} - 1] = {2}(__VA_ARGS__);", list,
                                        leader, layout[list].dtype == bool_ ? "!!" : "");
  if (list != leader) {
    return fmt::format("{{ if (tr_begin_{0} < *tr_next_{0} && *tr_next_{0} <= tr_end_{0}) {1} }}", leader, store);
  }
  return fmt::format(
      "{{ if (*tr_next_{0} < tr_end_{0}) {{ ++*tr_next_{0}; {1} }} else *tr_next_{0} = tr_end_{0} + 1; }}", list,
      store);
}

/// The macros NAME_ARG_DECL and NAME_ARGS, with their trailing commas.
struct ParameterMacros {
  void add(const std::string& type, const std::string& name) {
    declarations += fmt::format("{} {}, ", type, name);
    names += name + ", ";
  }
  void define(std::string_view name, std::vector<std::string>& options) const {
    options.insert(options.end(), {"-D", fmt::format("{}_ARG_DECL={}", name, declarations)});
    options.insert(options.end(), {"-D", fmt::format("{}_ARGS={}", name, names)});
  }

  std::string declarations, names;
};

std::string array_type(DType dtype, bool is_const) {
  return fmt::format("__global {}{} *", is_const ? "const " : "", stored_type(dtype));
}

/// The call of the user's `generate` in one pass. Macros come as options, which leaves the user's lines as they are.
SnippetPointer pass_snippet(const ListBuilder::Definition& definition, const ListLayout& layout, DType index_type,
                            bool is_counting) {
  std::vector<std::string> options = definition.options.options;
  options.insert(options.end(), {"-D", is_counting ? "PLB_COUNT_STAGE" : "PLB_WRITE_STAGE", "-D",
                                 "index_type=" + value_type(index_type)});
  ParameterMacros lists, user;
  for (int list = 0; list < layout.size(); ++list) {
    options.insert(options.end(), {"-D", fmt::format("APPEND_{}(...)={}", layout[list].name,
                                                     append_statement(layout, list, is_counting))});
    if (layout.is_leader(list)) lists.add(is_counting ? "long *" : "index_type *", name_for("next", list));
    if (is_counting) continue;
    if (layout.is_leader(list)) {
      lists.add("index_type", name_for("end", list));
      lists.add("index_type", name_for("begin", list));
    }
    lists.add(array_type(layout[list].dtype, false), name_for("items", list));
    lists.add("bool", name_for("keeps", list));
  }
  for (const Declared& parameter : definition.parameters.parameters()) {
    user.add(parameter.is_array ? array_type(parameter.dtype, parameter.is_const) : value_type(parameter.dtype),
             parameter.name);
  }
  lists.define("LIST", options);
  user.define("USER", options);
  const std::string& preamble = definition.options.preamble;
  const auto unit =
      std::make_shared<const CUnit>((preamble.empty() ? "" : preamble + '\n') + definition.source, options);
  return std::make_shared<const SnippetState>(DType(), definition.parameters,
                                              "generate(LIST_ARGS USER_ARGS (index_type)tr_object)", unit, layout.label,
                                              "the call of generate");
}

/// A user's argument, checked: an array in memory, or else a scalar of the parameter's type.
struct Passed {
  StoredPointer array;
  Scalar scalar;
};

class SnippetGenerator final : public Code {
 public:
  SnippetGenerator(const SnippetState& snippet, const ListLayout& layout, std::span<const Passed> arguments,
                   std::vector<StoredPointer> items)
      : snippet_(snippet), layout_(layout), arguments_(arguments), items_(std::move(items)) {}

  void bind(Call& call, const Binding& /*binding*/) const override {
    call.mix(snippet_.key);
    for (size_t k = 0; k < arguments_.size(); ++k) {
      const SnippetState::Parameter& parameter = snippet_.parameters[k];
      if (arguments_[k].array) {
        call.use_array(*arguments_[k].array, {Pass::pointer, true, !parameter.is_const, false, parameter.name});
      } else {
        call.use_scalar(arguments_[k].scalar);
      }
    }
    for (const StoredPointer& array : items_) {
      call.mix(array != nullptr);
      if (array) call.use_array(*array, {.pass = Pass::pointer, .is_written = true, .name = "items"});
    }
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    const Location here;
    std::vector<CArgument> passed = {{"tr_object", index.flat}};
    for (const SnippetState::Parameter& parameter : snippet_.parameters) {
      const Value value =
          parameter.is_array ? address_as(cursor.view().address(), parameter.dtype, here) : cursor.scalar();
      passed.push_back({parameter.name, value, parameter.is_array && !parameter.is_const});
    }
    const std::vector<ListPlace> places = unpack_places(inputs[0]);
    for (int list = 0; list < layout_.size(); ++list) {
      if (!layout_.is_leader(list)) continue;
      passed.push_back({name_for("next", list), places[list].next.address(), true});
      passed.push_back({name_for("end", list), places[list].end});
      passed.push_back({name_for("begin", list), places[list].begin});
    }
    pass_items(cursor, passed);
    call_snippet(snippet_, DType(), std::move(passed), here);
    return pack_places(places);
  }

 private:
  /// Nothing is stored through the pointer of an omitted list, so that of any other stands in.
  void pass_items(Cursor& cursor, std::vector<CArgument>& passed) const {
    std::vector<Value> addresses;
    for (const StoredPointer& array : items_) addresses.push_back(array ? cursor.view().address() : Value());
    const auto any = std::ranges::find_if(addresses, [](const Value& address) { return !!address.dtype(); });
    for (int list = 0; list < items_.size(); ++list) {
      const Value address = address_as(items_[list] ? addresses[list] : *any, layout_[list].dtype, Location());
      passed.push_back({.name = name_for("items", list), .value = address, .is_written = true, .is_read = false});
      passed.push_back({name_for("keeps", list), constant(bool_, items_[list] != nullptr, Location())});
    }
  }

  const SnippetState& snippet_;
  const ListLayout& layout_;
  std::span<const Passed> arguments_;
  std::vector<StoredPointer> items_;
};

}  // namespace
}  // namespace detail

struct ListBuilder::State {
  struct Snippets {
    detail::SnippetPointer count, write;
  };

  explicit State(const Definition& definition)
      : layout(detail::label_of(definition.options, "ListBuilder"), definition.lists),
        narrow{detail::pass_snippet(definition, layout, int32, true),
               detail::pass_snippet(definition, layout, int32, false)},
        wide{detail::pass_snippet(definition, layout, int64, true),
             detail::pass_snippet(definition, layout, int64, false)} {}

  detail::ListLayout layout;
  /// For int32 and int64 indices.
  Snippets narrow, wide;
};

ListBuilder::ListBuilder(const Definition& definition) : state_(std::make_shared<const State>(definition)) {}

Lists ListBuilder::call(std::span<Argument> arguments) const {
  const detail::ListLayout& layout = state_->layout;
  const State::Snippets& snippets = options_.index_type == int32 ? state_->narrow : state_->wide;
  const auto& parameters = snippets.count->parameters;
  detail::require_argument_count(layout.label, parameters.size(), arguments.size());
  std::vector<detail::Passed> passed(arguments.size());
  for (size_t k = 0; k < arguments.size(); ++k) {
    detail::require_matching(parameters[k], arguments[k], layout.label);
    if (parameters[k].is_array) {
      if (arguments[k].role == Argument::Role::source && !parameters[k].is_const) {
        detail::fail<TypeError>("{}: '{}' is not const, so it cannot be a Source or host data; pass an Array",
                                layout.label, parameters[k].name);
      }
      passed[k].array = detail::stored_argument(arguments[k], layout.label);
    } else {
      passed[k].scalar = detail::scalar_for(parameters[k], arguments[k], layout.label);
    }
  }
  const int64_t objects =
      objects_ ? *objects_ : element_count(detail::SnippetSpace(*snippets.count, arguments, {}).shape);
  return detail::build_lists(layout, objects, options_, [&](const std::vector<detail::StoredPointer>& items) {
    return std::make_shared<const detail::SnippetGenerator>(items.empty() ? *snippets.count : *snippets.write, layout,
                                                            passed, items);
  });
}

}  // namespace treadle

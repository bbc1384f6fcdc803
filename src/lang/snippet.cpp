#include "lang/snippet.hpp"

#include "core/composite.hpp"
#include "lang/access.hpp"

namespace treadle {
namespace detail {

SnippetState::SnippetState(DType result, Declaration declaration, std::string code,
                           std::shared_ptr<const CUnit> preamble, std::string label, std::string role,
                           std::initializer_list<std::string_view> hidden)
    : result(result),
      body(std::make_shared<const CBody>(std::move(code), std::move(preamble))),
      label(std::move(label)),
      role(std::move(role)),
      loops(body->mentions("for") || body->mentions("while")) {
  if (result && result.kind() == Kind::array)
    fail<TypeError>("{}: C cannot return the fixed array {}", this->label, result);
  key.add(body->key()).add(result.id()).add(this->label);
  for (const Declared& declared : declaration.parameters()) {
    const bool is_mentioned =
        body->mentions(declared.name) && std::find(hidden.begin(), hidden.end(), declared.name) == hidden.end();
    parameters.push_back(
        {declared, is_mentioned, declared.is_array && is_mentioned ? body->use_of(declared) : CArrayUse()});
    key.add(declared.name).add(declared.dtype.id()).add(declared.is_array).add(declared.is_const).add(is_mentioned);
  }
  for (size_t offer = 0; offer < std::size(offer_names); ++offer) {
    const auto takes_name = [&](const Parameter& parameter) {
      return parameter.is_mentioned && parameter.name == offer_names[offer];
    };
    if (body->mentions(offer_names[offer]) && std::none_of(parameters.begin(), parameters.end(), takes_name)) {
      offers_taken |= 1U << offer;
    }
  }
}

Value call_snippet(const SnippetState& snippet, DType result, std::vector<CArgument> arguments, Location where) {
  Trace& caller = Trace::current(where);
  const CNeeds& needs = snippet.body->needs();
  if (needs.local_variables) {
    fail<CompileError>("{}: only a whole kernel can declare __local variables; pass a local array", snippet.label);
  }
  if (needs.work_item) arguments.insert(arguments.begin(), {"tr_self", grid_point(false, where)});

  Routine routine{.name = "snippet", .result = result, .c = {snippet.body, snippet.role}};
  std::vector<Value> passed;
  bool writes_device_memory = false;
  for (const CArgument& argument : arguments) {
    passed.push_back(caller.materialize(argument.value, where));
    const Space space = caller.node_of(passed.back(), where).space;
    routine.parameters.push_back(static_cast<int>(routine.nodes.size()));
    routine.nodes.push_back(
        {.op = Op::parameter, .type = argument.value.dtype(), .text = argument.name, .space = space});
    routine.uses.push_back({.is_used = true, .is_read = argument.is_read, .is_written = argument.is_written});
    if (argument.element) routine.c.elements.push_back(*argument.element);
    writes_device_memory |= argument.is_written && space == Space::device_memory;
  }
  analyze(routine);
  const auto callee = std::make_shared<const Routine>(std::move(routine));
  return unless_surplus(writes_device_memory && !needs.barriers ? Space::device_memory : Space::none, result, where,
                        [&] { return call_routine(callee, passed, where); });
}

bool is_passable(DType actual, DType declared) {
  const auto is_integral = [](DType type) { return type.is_integer() || type == bool_; };
  return have_same_layout(actual, declared) ||
         (is_integral(actual) && declared.is_integer() && actual.size() == declared.size());
}

DType grid_point_type() {
  const DType axes = DType::array(int64, max_c_grid_rank);
  return DType::record("tr_grid_point", {{"rank", int32},
                                         {"global_id", axes},
                                         {"local_id", axes},
                                         {"group_id", axes},
                                         {"global_size", axes},
                                         {"local_size", axes},
                                         {"num_groups", axes},
                                         {"global_offset", axes}});
}

Value grid_point(bool reversed, Location where, const std::vector<Value>& offset) {
  const GridFrame& frame = Trace::current(where).kernel_frame("get_global_id and its kin", where);
  const int rank = static_cast<int>(frame.group_shape.size());
  if (rank > max_c_grid_rank) misuse(where, "C code takes grids of up to {} axes, not {}", max_c_grid_rank, rank);
  const DType axes = DType::array(int64, max_c_grid_rank);
  const auto per_axis = [&](const std::vector<Value>& values, int beyond) {
    std::vector<Operand> padded(max_c_grid_rank, Operand(beyond));
    for (int axis = 0; axis < rank; ++axis) padded[axis] = values[reversed ? rank - 1 - axis : axis];
    return make(axes, padded, where);
  };
  const std::vector<Value> group_shape(frame.group_shape.begin(), frame.group_shape.end());
  std::vector<Value> ids = frame.index, starts(rank, Value(0));
  for (size_t given = 0; given < offset.size(); ++given) {
    const size_t axis = reversed ? rank - 1 - given : given;
    starts[axis] = offset[given];
    ids[axis] = ids[axis] + offset[given];
  }
  const Var point =
      make(grid_point_type(),
           {rank, per_axis(ids, 0), per_axis(frame.local_index, 0), per_axis(frame.group_index, 0),
            per_axis(frame.size, 1), per_axis(group_shape, 1), per_axis(frame.group_count, 1), per_axis(starts, 0)},
           where);
  return point.address();
}

}  // namespace detail

Snippet::Snippet(DType result, Declaration parameters, std::string code, const SnippetOptions& options, Location where)
    : state_(std::make_shared<const detail::SnippetState>(result, std::move(parameters), std::move(code),
                                                          detail::preamble_of(options),
                                                          detail::label_of(options, "snippet"), "the snippet")),
      where_(where) {}

Value Snippet::call(const std::vector<detail::Traced>& arguments) const {
  const detail::SnippetState& snippet = *state_;
  if (arguments.size() != snippet.parameters.size()) {
    detail::misuse(where_, "{} takes {} arguments, but got {}", snippet.label, snippet.parameters.size(),
                   arguments.size());
  }
  std::vector<detail::CArgument> passed;
  for (size_t k = 0; k < arguments.size(); ++k) {
    const detail::SnippetState::Parameter& parameter = snippet.parameters[k];
    const std::string what = fmt::format("'{}' of {}", parameter.name, snippet.label);
    const std::optional<View>& view = arguments[k].view;
    if (parameter.is_array != view.has_value()) {
      detail::misuse(where_, "{} is {}", what, view ? "a scalar, but got an array" : "an array, but got a scalar");
    }
    if (!view) {
      passed.push_back({parameter.name, detail::convert_implicitly(arguments[k].value, parameter.dtype,
                                                                   detail::Loss::precision, what, where_)});
    } else if (!detail::is_passable(view->dtype(), parameter.dtype)) {
      detail::misuse(where_, "{} is an array of {}, but got one of {}", what, parameter.dtype, view->dtype());
    } else if (!view->is_contiguous()) {
      detail::misuse(where_, "{} must be contiguous; pass a copy of the array", what);
    } else {
      passed.push_back(
          {parameter.name, detail::address_as(view->address(), parameter.dtype, where_), parameter.use.is_written});
    }
  }
  return detail::call_snippet(snippet, snippet.result, std::move(passed), where_);
}

}  // namespace treadle

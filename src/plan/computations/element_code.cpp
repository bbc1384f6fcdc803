#include "plan/computations/element_code.hpp"

#include "lang/inlining.hpp"

namespace treadle {
namespace detail {
namespace {

using computations::Role;

/// The indices of the lambda that is being traced, for its Position.
thread_local std::span<const Traced> traced_indices;

class IndicesScope {
 public:
  explicit IndicesScope(std::span<const Traced> indices) : outer_(std::exchange(traced_indices, indices)) {}
  IndicesScope(const IndicesScope&) = delete;
  IndicesScope& operator=(const IndicesScope&) = delete;
  ~IndicesScope() { traced_indices = outer_; }

 private:
  std::span<const Traced> outer_;
};

bool is_own_element(const Routine& routine, const Node& offset, size_t rank) {
  if (offset.op != Op::offset) return false;
  const std::vector<int> indices = index_nodes(routine, offset);
  const auto first = routine.parameters.begin();
  return rank == 0 || indices == std::vector{*first} || std::ranges::equal(indices, std::span(first + 1, rank));
}

void find_accesses(ElementCode::Use& use, const Routine& routine, size_t rank) {
  const int array = routine.parameters[use.position];
  use.is_read = routine.uses[use.position].is_read;
  use.is_written = routine.uses[use.position].is_written;
  for (size_t id = 0; id < routine.nodes.size(); ++id) {
    const Node& node = routine.nodes[id];
    if (routine.is_live[id] && std::ranges::count(node.operands, array) > 0)
      use.at_own_index &= is_own_element(routine, node, rank);
  }
  const auto is_atomic = [&](const Node& node) {
    return node.op == Op::atomic && root_of(routine, node.operands[0]) == array;
  };
  use.reads_back =
      use.at_own_index ? std::ranges::any_of(routine.nodes, is_atomic) : may_read_back(routine, use.position);
  use.overwrites = use.at_own_index && !may_leave(routine) && std::ranges::any_of(routine.blocks[0], [&](int id) {
                     if (routine.nodes[id].op != Op::store) return false;
                     const Node& address = routine.nodes[routine.nodes[id].operands[0]];
                     return address.op == Op::offset && address.operands[0] == array;
                   });
}

}  // namespace

ElementCode::ElementCode(Signature parameters, const Callable& lambda, Shape shape, std::string_view label)
    : signature(std::move(parameters)), space(std::move(shape)), uses(signature.size()) {
  Callable whole;
  whole.takes_view.resize(1 + space.size());
  whole.has_captures = lambda.has_captures;
  whole.where = lambda.where;
  whole.body = [&](std::span<const Traced> indices) {
    Trace& trace = Trace::current(lambda.where);
    std::vector<Traced> arguments = {indices[0]};
    for (size_t k = 0; k < signature.size(); ++k) {
      const auto& [name, role, type, default_value] = signature[k];
      uses[k].position = trace.routine().parameters.size();
      const auto rank = static_cast<int>(type.shape.size());
      arguments.push_back(role == Role::scalar
                              ? Traced(trace.parameter(type.dtype))
                              : Traced(view_parameter(trace, type.dtype, Space::device_memory, rank, false, name)));
    }
    const IndicesScope scope(indices.subspan(1));
    return lambda("per-element code, which gets the index and then each parameter,", arguments);
  };
  bound = trace_closure(whole, "element", std::vector(1 + space.size(), int64));
  if (bound.routine->result) misuse(lambda.where, "{}: the code returns a value; store it in an output", label);

  for (size_t k = 0; k < signature.size(); ++k) {
    const Parameter& parameter = signature[k];
    if (parameter.role == Role::scalar) continue;
    Use& use = uses[k];
    use.at_own_index = parameter.type.shape == space;
    find_accesses(use, *bound.routine, space.size());
    if ((use.is_read && !parameter.is_input()) || (use.is_written && !parameter.is_output())) {
      misuse(lambda.where, "{}: the code {} '{}', which is only {}", label, parameter.is_input() ? "writes" : "reads",
             parameter.name, describe_role(parameter.role));
    }
  }
}

}  // namespace detail

namespace computations {

Position::Position(const Value& flat) : Value(flat) {
  for (const detail::Traced& index : detail::traced_indices) indices_.emplace_back(index.value);
}

Value Position::operator[](int axis) const {
  if (axis < -ndim() || axis >= ndim()) detail::fail<IndexError>("Position: there is no axis {} of {}", axis, ndim());
  return indices_[axis < 0 ? axis + ndim() : axis].value;
}

Value flat_index(const View& array, const std::vector<int>& groups, const std::vector<Operand>& indices,
                 Location where) {
  int64_t axes = 0;
  for (const int count : groups) axes += count < 0 ? INT32_MAX : count;
  if (axes != array.ndim() || groups.size() != indices.size()) {
    detail::misuse(where, "flat_index: it needs groups that add up to the array's {} axes, and an index for each",
                   array.ndim());
  }
  Value flat = cast(0, int64);
  for (size_t k = 0, axis = 0; k < groups.size(); ++k) {
    for (int left = groups[k]; left > 0; --left) flat = flat * array.shape(static_cast<int>(axis++), where);
    flat = flat + indices[k];
  }
  return flat;
}

Transformation::Transformation(Signature signature, detail::Callable lambda)
    : signature_(detail::checked_signature(std::move(signature), "Transformation")), lambda_(std::move(lambda)) {
  for (const Parameter& parameter : signature_) {
    if (parameter.role != Role::inout) continue;
    detail::fail<TypeError>("Transformation: '{}' is in-out; use an input and an output, and give both one name",
                            parameter.name);
  }
}

}  // namespace computations
}  // namespace treadle

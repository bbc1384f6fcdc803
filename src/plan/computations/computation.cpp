// Running a body: its Sources and Sinks are built from the leaves of the tree.

#include "array/call.hpp"
#include "plan/computations/read_back.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/runtime/queue.hpp"

namespace treadle {
namespace detail {
namespace {

using computations::Role;

class Wiring {
 public:
  Wiring(const ComputationState& state, std::span<const Argument> arguments) : state_(state) {
    for (size_t k = 0; k < arguments.size(); ++k) {
      const Parameter& parameter = state.signature[k];
      const Connection& leaf = leaves_[parameter.name] = connection_for(parameter, arguments[k], state.options.name);
      if (leaf.sink) note_writes(parameter.name, leaf.sink);
    }
  }

  Connection root(const Parameter& parameter) {
    const std::string& name = parameter.name;
    if (parameter.role == Role::scalar) return leaves_.at(name);
    const ComputationState::Node& node = state_.nodes.at(name);
    // The body knows that these two are one array.
    if (parameter.role == Role::inout && !node.feed && !node.drain && !is_overwritten(*leaves_.at(name).source, name))
      return leaves_.at(name);
    return {parameter.is_input() ? source(name, state_.options.in_place) : nullptr,
            parameter.is_output() ? sink(name) : nullptr};
  }

 private:
  struct Written {
    std::string_view name;
    StoredPointer array;
  };

  void note_writes(const std::string& name, const CodePointer& sink) {
    std::vector<StoredPointer> arrays;
    if (!find_written_arrays(sink, arrays))
      fail<TypeError>("{}: '{}' needs an array, or an output of the calling computation", state_.options.name, name);
    for (const Written& other : written_) {
      if (std::ranges::none_of(arrays, [&](const StoredPointer& array) { return array->may_overlap(*other.array); }))
        continue;
      fail<ValueError>("{}: the outputs '{}' and '{}' overlap, but an element can have only one writer",
                       state_.options.name, other.name, name);
    }
    for (StoredPointer& array : arrays) written_.push_back({name, std::move(array)});
  }

  /// Whether any output but `exception` may write what a Source reads.
  bool is_overwritten(const Code& source, std::string_view exception = {}) const {
    Call probe(state_.options.name, source.shape);
    probe.source(source);
    return std::ranges::any_of(
        written_, [&](const Written& one) { return one.name != exception && probe.may_touch(*one.array); });
  }

  CodePointer source(const std::string& name, bool may_overlap) {
    if (const auto& feed = state_.nodes.at(name).feed) return transformed(*feed, may_overlap);
    const CodePointer& leaf = leaves_.at(name).source;
    if (may_overlap || !is_overwritten(*leaf)) return leaf;
    CodePointer& copy = copies_[name];
    if (!copy) copy = evaluate(Source(leaf)).code();
    return copy;
  }

  CodePointer sink(const std::string& name) {
    const auto& drain = state_.nodes.at(name).drain;
    // A transformation loads before it stores, but another one may have stored by then.
    return drain ? transformed(*drain, state_.options.in_place && written_.size() == 1) : leaves_.at(name).sink;
  }

  CodePointer transformed(const ComputationState::Link& link, bool may_overlap) {
    std::vector<Connection> connections(link.names.size());
    for (size_t k = 0; k < connections.size(); ++k) {
      if (k == link.connector) continue;
      const Parameter& parameter = link.code->signature[k];
      if (parameter.role == Role::scalar) connections[k] = leaves_.at(link.names[k]);
      if (parameter.is_input()) connections[k].source = source(link.names[k], may_overlap);
      if (parameter.is_output()) connections[k].sink = sink(link.names[k]);
    }
    return fuse(link.code, std::move(connections), link.connector);
  }

  const ComputationState& state_;
  std::map<std::string, Connection> leaves_;
  std::map<std::string, CodePointer> copies_;
  std::vector<Written> written_;
};

}  // namespace

void ComputationState::run(std::span<const Argument> arguments) const {
  const auto is_array = [](const Argument& argument) { return argument.role == Argument::Role::array; };
  const auto first = std::ranges::find_if(arguments, is_array);
  const Use device(Queue::current(first != arguments.end() ? Array(first->code).device() : Device::current()));
  Wiring wiring(*this, arguments);
  std::vector<Connection> connections;
  for (const Parameter& root : roots) connections.push_back(wiring.root(root));
  with_memory(
      std::move(connections), [&](size_t root) { return !options.in_place && reads_back(*this, root); },
      [&](std::vector<Connection> ready) { body(computations::Arguments(roots, std::move(ready))); });
}

}  // namespace detail

namespace computations {

using detail::ComputationState;

Computation::Computation(Signature signature, Body body, ComputationOptions options) {
  if (!body) detail::fail<ValueError>("{}: the body is empty", options.name);
  ComputationState state{detail::checked_signature(std::move(signature), options.name), {}, std::move(body), options};
  for (const Parameter& root : state.roots) state.nodes.emplace(root.name, ComputationState::Node{root});
  state.list_leaves();
  state_ = std::make_shared<const ComputationState>(std::move(state));
}

const Signature& Computation::signature() const { return state_->signature; }

const Parameter& Computation::operator[](std::string_view name) const {
  return state_->signature[detail::position_in(state_->signature, name, state_->options.name)];
}

Computation Computation::connect(std::string_view parameter, const Transformation& transformation,
                                 std::string_view connector, const std::map<std::string, std::string>& names) const {
  auto state = std::make_shared<ComputationState>(*state_);
  state->connect(parameter, transformation, connector, names);
  return Computation(std::move(state));
}

Computation Computation::with_layout(std::string_view parameter, const Strides& strides,
                                     std::optional<int64_t> offset) const {
  auto state = std::make_shared<ComputationState>(*state_);
  Parameter& array = state->visible_node(parameter, "with_layout").parameter;
  if (array.role == Role::scalar) detail::fail<TypeError>("with_layout: '{}' is a scalar", parameter);
  array.type = ArrayType(array.type.shape, array.type.dtype, strides, offset);
  state->list_leaves();
  return Computation(std::move(state));
}

void Computation::call(std::span<const Named> arguments) const {
  state_->run(detail::match_arguments(state_->signature, arguments, state_->options.name));
}

Computation pure_parallel(Signature signature, const detail::Callable& lambda, std::optional<Shape> guide) {
  const std::string name = "pure_parallel";
  signature = detail::checked_signature(std::move(signature), name);
  const auto first = std::ranges::find_if(signature, [](const Parameter& one) { return one.role != Role::scalar; });
  if (!guide && first == signature.end()) detail::fail<ValueError>("{}: without arrays, it needs a guide", name);
  const Shape space = guide ? *guide : first->type.shape;
  element_count(space);
  const auto code = std::make_shared<const detail::ElementCode>(signature, lambda, space, name);
  const auto body = [code, name](const Arguments& arguments) {
    std::vector<detail::Connection> connections;
    for (const Parameter& parameter : code->signature)
      connections.push_back(detail::connection_for(parameter, arguments[parameter.name], name));
    detail::with_memory(
        std::move(connections), [&](size_t k) { return code->uses[k].reads_back; },
        [&](std::vector<detail::Connection> ready) {
          evaluate(false, Sink(detail::fuse(code, std::move(ready), {})));
        });
  };
  return {std::move(signature), body, {name, true}};
}

}  // namespace computations
}  // namespace treadle

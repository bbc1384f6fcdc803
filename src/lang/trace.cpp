#include "lang/trace.hpp"

#include <atomic>

#include "lang/access.hpp"

namespace treadle::detail {
namespace {

thread_local Trace* current_trace = nullptr;

uint64_t new_scope_id() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

}  // namespace

Trace::Trace(std::string name, Trace* parent) : parent_(parent), interrupted_(current_trace) {
  routine_.name = std::move(name);
  routine_.nodes.reserve(32);
  routine_.blocks.emplace_back();
  scopes_.push_back({new_scope_id(), 0, false});
  current_trace = this;
}

Trace::~Trace() { current_trace = interrupted_; }

Trace& Trace::current(Location where) {
  if (current_trace == nullptr) {
    misuse(where, "this needs traced code: a Kernel, or a lambda given to a Source, a Sink or an algorithm");
  }
  return *current_trace;
}

GridFrame& Trace::kernel_frame(std::string_view what, Location where) {
  std::optional<GridFrame>& found = root().frame;
  if (!found) misuse(where, "{} needs a Kernel; a per-element lambda has only the index that it is passed", what);
  return *found;
}

Value Trace::handle(int node, uint64_t scope) const {
  Value value;
  value.dtype_ = routine_.nodes[node].type;
  value.node_ = node;
  value.trace_ = scopes_[0].id;
  value.scope_ = scope;
  return value;
}

bool Trace::is_open(uint64_t scope) const {
  const auto matches = [&](const Scope& open) { return open.id == scope; };
  return scope == 0 || std::any_of(scopes_.begin(), scopes_.end(), matches) || (parent_ && parent_->is_open(scope));
}

Value Trace::parameter(DType type, Space space, std::string name) {
  const auto position = static_cast<int64_t>(routine_.parameters.size());
  routine_.parameters.push_back(static_cast<int>(routine_.nodes.size()));
  routine_.nodes.push_back(
      {.op = Op::parameter, .type = type, .text = std::move(name), .number = position, .space = space});
  return handle(routine_.parameters.back(), scopes_[0].id);
}

Value Trace::constant(const Scalar& value) {
  const DType type = value.dtype();
  if (type.count() > 0) {
    std::vector<Value> parts;
    for (int position = 0; position < type.count(); ++position) parts.push_back(constant(value[position]));
    return add({Op::make, type}, parts, Location());
  }
  routine_.nodes.push_back({.op = Op::constant, .type = type, .constant = value.astype(type)});
  return handle(static_cast<int>(routine_.nodes.size()) - 1, scopes_[0].id);
}

Value Trace::add(Node node, std::span<const Value> operands, Location where) {
  for (const Value& operand : operands) node.operands.push_back(id_of(operand, where));
  node.where = where;
  const int id = static_cast<int>(routine_.nodes.size());
  routine_.nodes.push_back(std::move(node));
  routine_.blocks[scopes_.back().block].push_back(id);
  return handle(id, scopes_.back().id);
}

void Trace::fill(const Value& owner, bool otherwise, const std::function<void()>& body) {
  Node& node = routine_.nodes[owner.node_];
  int& block = otherwise ? node.otherwise : node.body;
  if (block == 0) {
    block = static_cast<int>(routine_.blocks.size());
    routine_.blocks.emplace_back();
  }
  scopes_.push_back({new_scope_id(), block, node.op != Op::branch});
  struct Close {
    ~Close() { scopes.pop_back(); }
    std::vector<Scope>& scopes;
  } close{scopes_};
  body();
}

bool Trace::is_last(const Value& statement) const {
  const std::vector<int>& block = routine_.blocks[scopes_.back().block];
  return statement.trace_ == scopes_[0].id && !block.empty() && block.back() == statement.node_;
}

bool Trace::is_in_loop() const {
  return std::any_of(scopes_.begin(), scopes_.end(), [](const Scope& scope) { return scope.is_loop; });
}

Value Trace::materialize(const Value& value, Location where) {
  if (!value.dtype_) misuse(where, "this Value is empty, or comes from a function that returns nothing");
  if (!is_open(value.scope_)) {
    misuse(where,
           "this value was made or assigned in a block or kernel that has ended; use a Var, declared before the "
           "block, for what a branch or loop changes");
  }
  if (literal(value) != nullptr) {
    Trace& owner = root();
    const auto captured = owner.captures_numbers && value.may_vary_ && value.dtype_.kind() != Kind::array
                              ? owner.captures->capture(value.literal_)
                              : std::nullopt;
    return captured ? materialize(*captured, where) : constant(value.literal_);
  }
  if (value.trace_ == scopes_[0].id) return value;
  if (parent_ == nullptr) misuse(where, "this value belongs to another kernel or lambda");

  const auto [place, is_new] = imported_.try_emplace({value.trace_, value.node_});
  if (is_new) {
    const Space space = parent_->node_of(value, where).space;
    if (space == Space::none && value.dtype_.kind() == Kind::array) {
      misuse(where, "a Function cannot use a fixed array's value from outside; put it in a Var");
    }
    place->second = parameter(value.dtype_, space).node_;
    imports_.push_back(value);
  }
  return handle(place->second, scopes_[0].id);
}

int Trace::id_of(const Value& value, Location where) { return materialize(value, where).node_; }

bool Trace::is_own_index(const Value& value) const {
  return own_index && value.trace_ == own_index->trace_ && value.node_ == own_index->node_;
}

Value Trace::retyped(const Value& literal, DType dtype) {
  Value result(literal);
  result.literal_ = literal.literal_.astype(dtype);
  result.dtype_ = dtype;
  return result;
}

std::optional<int64_t> Trace::fixed_integer(const Value& value) {
  if (!value.dtype_ || !value.dtype_.is_integer() || !is_open(value.scope_)) return std::nullopt;
  if (literal(value) != nullptr) {
    if (value.may_vary_ && root().captures_numbers) return std::nullopt;
    return value.literal_.as<int64_t>();
  }
  if (value.trace_ != scopes_[0].id || routine_.nodes[value.node_].op != Op::constant) return std::nullopt;
  return routine_.nodes[value.node_].constant.as<int64_t>();
}

void Trace::rebind(Value& handle, const Value& to) {
  const bool is_valid_here = current_trace != nullptr && current_trace->is_open(to.scope_);
  handle.scope_ = is_valid_here ? current_trace->scopes_.back().id : to.scope_;
  handle.dtype_ = to.dtype_;
  handle.literal_ = to.literal_;
  handle.may_vary_ = to.may_vary_;
  handle.node_ = to.node_;
  handle.trace_ = to.trace_;
}

void Trace::leave(const Value& result, Location where) {
  if (!result.dtype()) {
    leaves_without_result_ = true;
    add({Op::leave}, {}, where);
  } else if (frame) {
    misuse(where, "a kernel returns no value; store it in an array");
  } else if (result.dtype().kind() == Kind::array) {
    misuse(where, "a fixed array cannot be returned; wrap it in a tuple");
  } else {
    const Typed type = typed(result);
    const Typed common = common_result_.dtype ? promote(common_result_, type, Rules::kernels) : type;
    if (!common.dtype)
      misuse(where, "this returns {}, and an earlier return gives {}", type.dtype, common_result_.dtype);
    results_agree_ &= !common_result_.dtype || common_result_.dtype == type.dtype;
    common_result_ = common;
    routine_.result = declared_result ? declared_result : common.dtype;
    add({Op::leave}, {declared_result ? convert(result, declared_result, where) : result}, where);
  }
  if (leaves_without_result_ && routine_.result) misuse(where, "either every return gives a value, or none does");
}

std::shared_ptr<const Routine> Trace::finish() {
  analyze(routine_);
  return std::make_shared<const Routine>(std::move(routine_));
}

TracedRoutine trace_routine(const std::string& name, Trace* parent, Location where,
                            const std::function<Value(Trace&)>& body) {
  for (DType declared;;) {
    Trace trace(name, parent);
    trace.declared_result = declared;
    const Value result = body(trace);
    if (result.dtype()) {
      trace.leave(result, where);
    } else if (const DType type = trace.common_result()) {
      // Each path should have returned by now, which C cannot know.
      trace.leave(trace.constant(Scalar(type, nullptr)), where);
    }
    if (declared || trace.results_agree()) return {trace.finish(), trace.imports()};
    declared = trace.common_result();
  }
}

Value call_routine(const std::shared_ptr<const Routine>& routine, std::span<const Value> arguments, Location where) {
  return Trace::current(where).add({.op = Op::call, .type = routine->result, .callee = routine}, arguments, where);
}

void append_view(std::vector<Value>& arguments, const View& view, bool with_strides) {
  arguments.push_back(view.address());
  for (int axis = 0; axis < view.ndim(); ++axis) arguments.push_back(convert(view.shape(axis), int64, Location()));
  for (int axis = 0; with_strides && axis < view.ndim(); ++axis) {
    arguments.push_back(convert(view.stride(axis), int64, Location()));
  }
}

View view_parameter(Trace& trace, DType dtype, Space space, int ndim, bool with_strides, const std::string& name) {
  const Value address = trace.parameter(dtype, space, name);
  const auto per_axis = [&](int count, const char* what) {
    std::vector<Value> values;
    for (int axis = 0; axis < count; ++axis) values.push_back(trace.parameter(int64, Space::none, what));
    return values;
  };
  std::vector<Value> shape = per_axis(ndim, "extent");
  return {address, std::move(shape), per_axis(with_strides ? ndim : 0, "stride")};
}

}  // namespace treadle::detail

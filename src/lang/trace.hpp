#pragma once

#include <map>
#include <optional>

#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "lang/routine.hpp"
#include "treadle/lang/detail/callable.hpp"

namespace treadle::detail {

/// Throws a TypeError that names the user's line.
template <class... Values>
[[noreturn]] void misuse(Location where, fmt::format_string<const Values&...> format, const Values&... values) {
  fail<TypeError>("{}:{}: {}", where.file, where.line, fmt::vformat(format, fmt::make_format_args(values...)));
}

/// What a kernel's work-items know. Each list has one entry for each axis.
struct GridFrame {
  std::vector<Value> index, size, local_index, group_index, group_count;
  Shape group_shape;
  Value flat_local_index, flat_group_index, local_memory;
  int subgroup_size = 1;
  /// Set where some work-items lie outside the grid and must still reach barriers: whether this one is inside.
  std::optional<Value> is_inside;
  /// Local arrays start here, after the local memory that the call sizes.
  std::optional<Value> local_start;
  int64_t local_bytes = 0;
};

/// Turns the host values that a lambda uses into run-time arguments.
class Captures {
 public:
  virtual ~Captures() = default;
  /// Nothing if the value should become a constant instead.
  virtual std::optional<Value> capture(const Scalar& value) = 0;
};

/// Builds one Routine. While it lives, it is what the language's operations on this thread add to.
class Trace {
 public:
  /// A function that may use the values of `parent`; or, without one, a kernel or a per-element lambda.
  explicit Trace(std::string name, Trace* parent = nullptr);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  /// Throws if nothing is being traced.
  static Trace& current(Location where);
  Trace& root() { return parent_ != nullptr ? parent_->root() : *this; }
  /// Throws, naming `what`, outside a kernel.
  GridFrame& kernel_frame(std::string_view what, Location where);

  /// A new parameter. The name is a hint for readers, except in a C function.
  Value parameter(DType type, Space space = Space::none, std::string name = "");
  /// A number, or a composite made of constants.
  Value constant(const Scalar& value);
  /// Adds a node to the open block.
  Value add(Node node, std::span<const Value> operands, Location where);
  Value add(Node node, std::initializer_list<Value> operands, Location where) {
    return add(std::move(node), std::span(operands.begin(), operands.size()), where);
  }
  /// Traces `body` as the body, or the else-part, of a branch or loop.
  void fill(const Value& owner, bool otherwise, const std::function<void()>& body);
  /// Whether nothing has been added to the open block since this statement.
  bool is_last(const Value& statement) const;
  bool is_in_loop() const;

  /// A literal becomes a constant or a captured argument of its own type. A value of an outer trace is passed in.
  Value materialize(const Value& value, Location where);
  const Node& node_of(const Value& value, Location where) { return routine_.nodes[id_of(value, where)]; }
  bool is_own_index(const Value& value) const;

  /// Returns from the routine. The result type must be `declared_result`, if there is one.
  void leave(const Value& result, Location where);
  /// False if the results returned so far differ in type, so that the body must be traced again with
  /// `declared_result` set to common_result().
  bool results_agree() const { return results_agree_; }
  DType common_result() const { return common_result_.dtype; }

  Routine& routine() { return routine_; }
  /// The parent's values that the last parameters stand for.
  const std::vector<Value>& imports() const { return imports_; }
  std::shared_ptr<const Routine> finish();

  /// The host value, if this is a literal.
  static const Scalar* literal(const Value& value) { return value.literal_.dtype() ? &value.literal_ : nullptr; }
  /// A literal of another type, which varies if the first does.
  static Value retyped(const Value& literal, DType dtype);
  /// The integer that a value is while tracing, unless it is to be a run-time argument.
  std::optional<int64_t> fixed_integer(const Value& value);
  static void rebind(Value& handle, const Value& to);

  /// Set in a kernel.
  std::optional<GridFrame> frame;
  /// Set in a per-element lambda.
  Captures* captures = nullptr;
  bool captures_numbers = false;
  std::optional<Value> own_index;
  DType declared_result;

  /// The Functions traced so far for this trace.
  struct Instance {
    std::shared_ptr<const Callable> function;
    std::shared_ptr<const Routine> routine;
    std::vector<Value> imports;
  };
  std::map<std::pair<uint64_t, uint64_t>, Instance> instances;
  /// The Function that this is the trace of.
  const Callable* function = nullptr;
  Trace* parent() const { return parent_; }

 private:
  struct Scope {
    uint64_t id;
    int block;
    bool is_loop;
  };

  int id_of(const Value& value, Location where);
  Value handle(int node, uint64_t scope) const;
  bool is_open(uint64_t scope) const;

  Routine routine_;
  Trace* parent_;
  Trace* interrupted_;
  std::vector<Scope> scopes_;
  std::vector<Value> imports_;
  std::map<std::pair<uint64_t, int>, int> imported_;
  Typed common_result_;
  bool results_agree_ = true, leaves_without_result_ = false;
};

struct TracedRoutine {
  std::shared_ptr<const Routine> routine;
  std::vector<Value> imports;
};
/// Traces `body`, which adds the parameters and returns the result, if any. It runs a second time if its results
/// differ in type.
TracedRoutine trace_routine(const std::string& name, Trace* parent, Location where,
                            const std::function<Value(Trace&)>& body);

/// Calls a routine with a value or address for each parameter.
Value call_routine(const std::shared_ptr<const Routine>& routine, std::span<const Value> arguments, Location where);

/// The addresses and values that stand for a View in a call, and the View that a routine makes of them.
void append_view(std::vector<Value>& arguments, const View& view, bool with_strides);
View view_parameter(Trace& trace, DType dtype, Space space, int ndim, bool with_strides, const std::string& name);

}  // namespace treadle::detail

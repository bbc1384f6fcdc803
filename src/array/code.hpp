#pragma once

#include <span>

#include "treadle/array/array.hpp"

namespace treadle::detail {

class Call;
class Cursor;

/// A position in a call's index space, in traced code.
struct Index {
  /// In row-major order, as an int64. Empty for code that has no index, such as an operator.
  Value flat;
  /// Along the call's merged axes, if there are several.
  std::vector<Value> coordinates;
  /// Which of the call's index spaces it lies in.
  int space = 0;

  /// Where one of the call's arrays has its element.
  struct Element {
    int array;
    Value offset, address;
  };
  /// An algorithm that does its own addressing gives these instead of `coordinates`.
  std::vector<Element> elements;
  /// Along each axis of the space, as int64s, if they are at hand.
  std::vector<Value> position;
};

/// How a piece of code takes part in a call.
struct Binding {
  bool is_sink = false;
  /// Whether its indices are those of the call's index space.
  bool in_space = true;
  /// The types of the values that it will be given.
  std::span<const DType> inputs;
};

/// Immutable per-element code with its arguments: what an Array, Source, Sink or Operator holds.
///
/// Every call binds its code, which must be cheap; only a call that finds no kernel for its key has the code emit
/// itself.
class Code {
 public:
  enum class Form : uint8_t { stored, lazy, constant, expression, other };

  Code(Form form, DType dtype, const Shape& shape) : Code(form, dtype, shape, element_count(shape)) {}
  Code(Form form, DType dtype, const Shape& shape, int64_t size) : form(form), dtype(dtype), size(size), shape(shape) {}
  /// Code that takes its shape from the call.
  Code() : form(Form::other), has_shape(false), size(1) {}
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;
  virtual ~Code() = default;

  /// Adds its arguments to the call, and to the call's key all else that `emit` depends on.
  virtual void bind(Call& call, const Binding& binding) const = 0;
  /// Traces the code, taking from the cursor what `bind` added, in the same order.
  virtual Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const = 0;
  /// Whether it may look at the input at this position.
  virtual bool uses_input(size_t position) const { return position == 0; }

  Form form;
  bool has_shape = true;
  /// That of its value, if it has one.
  DType dtype;
  int64_t size;
  Shape shape;
};

/// A pointer that does not keep its code alive.
inline CodePointer borrow(const Code& code) { return {CodePointer(), &code}; }

/// Throws the TypeError for a Source or operator that writes to an array.
[[noreturn]] void refuse_impure(std::string_view label, std::string_view code, std::string_view array);

/// Throws ValueError unless code that needs its own index has the shape of the call's index space.
void require_call_shape(const Code& code, const Call& call);

}  // namespace treadle::detail

#pragma once

#include "array/stored.hpp"
#include "runtime/fork_safe_mutex.hpp"

namespace treadle::detail {

/// A word for a call's key that tells a class of Code from all others. Its low byte is free.
template <class Class>
uint64_t tag_of(const Class& /*code*/) {
  static char site;
  return reinterpret_cast<uintptr_t>(&site) << 8;
}

/// A host scalar, passed as a run-time argument.
class Constant final : public Code {
 public:
  explicit Constant(const Scalar& value) : Code(Form::constant, value.dtype(), {}, 1), value(value) {}

  void bind(Call& call, const Binding& binding) const override;
  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override;

  Scalar value;
};

/// What bounds the size of a fused kernel.
struct Weight {
  int nodes = 0, arrays = 0;
  int64_t scalar_bytes = 0;

  int64_t argument_bytes(size_t rank) const { return scalar_bytes + arrays * static_cast<int64_t>(16 + 8 * rank); }
};

using Operands = SmallVector<CodePointer, 3>;

/// What an expression takes from its operands.
struct Outline {
  Shape shape;
  int64_t size;
  Weight weight;
};

/// One step of array arithmetic.
class Expression : public Code {
 public:
  Expression(DType dtype, const Outline& outline, Operands&& operands)
      : Code(Form::expression, dtype, outline.shape, outline.size),
        weight(outline.weight),
        operands(std::move(operands)) {}

  /// Assigns itself to an array and returns true, if it has a faster way than element by element.
  virtual bool take_shortcut(const Array& /*target*/) const { return false; }

  const Weight weight;
  /// All that it reads.
  const Operands operands;
};

/// An array that is still an expression, until something needs its elements in memory.
class Lazy final : public Code {
 public:
  Lazy(CodePointer expression, Device device, Weight weight);

  void bind(Call& call, const Binding& binding) const override;
  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override;

  /// The expression, or the stored result.
  CodePointer current() const;
  StoredPointer evaluate() const;
  bool is_evaluated() const { return is_evaluated_.load(std::memory_order_acquire); }

  const Device device;
  /// That of the expression.
  const Weight weight;

 private:
  /// The serial number of the recording that made it, or 0. It is never fused into the work of another.
  const uint64_t recording_;
  mutable ForkResetMutex evaluation_mutex_;
  mutable CodePointer expression_;
  mutable std::atomic<bool> is_evaluated_ = false;
};

inline bool is_array(const Code& code) { return code.form == Code::Form::stored || code.form == Code::Form::lazy; }

/// That of a stored or lazy array.
Device device_of(const Code& array);

/// That of the arrays that two Sources read; else the current one.
Device device_for(std::string_view operation, const Code& a, const Code& b);

/// A lazy array's expression, which then no longer follows that array; any other code itself.
CodePointer unwrap(CodePointer code);

/// The same values as another type.
CodePointer converted(CodePointer code, DType dtype);

/// A new array of the same values, repeated to fill a shape to which they broadcast.
Array spread(const Array& array, const Shape& shape);

/// An upper bound on the bytes of arguments that an array or expression needs in a call of this rank.
int64_t argument_bytes(const Code& code, size_t rank);

}  // namespace treadle::detail

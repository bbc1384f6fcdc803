#pragma once

#include <string_view>
#include <vector>

#include "treadle/core/scalar.hpp"
#include "treadle/lang/detail/operation.hpp"

namespace treadle {

struct Operand;
class Var;

namespace detail {
class Trace;
template <class T>
concept NumberReference = Number<std::remove_cvref_t<T>>;
}  // namespace detail

/// A line of the user's program. As a default argument, it is the line of the call.
struct Location {
  explicit Location(const char* file = __builtin_FILE(), int line = __builtin_LINE()) : file(file), line(line) {}

  const char* file;
  int line;
};

/// A value in traced code. The value never changes, but the handle can be rebound; it is then valid only within the
/// traced block in which that was done. Use a Var for what a branch or loop changes.
class Value {
 public:
  /// No value.
  Value() = default;
  /// A weak literal.
  template <detail::NumberReference T>
  Value(T&& number)  // NOLINT(bugprone-forwarding-reference-overload): it is constrained
      : dtype_(dtype_of<std::remove_cvref_t<T>>()),
        literal_(number),
        may_vary_(!std::is_same_v<T, int> && !std::is_same_v<T, unsigned> && !std::is_same_v<T, bool>) {}
  /// A value from the host, of any type.
  Value(Scalar literal) : dtype_(literal.dtype()), literal_(std::move(literal)), may_vary_(true) {}
  Value(const Value&) = default;
  Value& operator=(const Value& other) &;

  /// It is known while tracing.
  DType dtype() const { return dtype_; }
  /// A field of a struct.
  Value field(std::string_view name, Location where = Location()) const;
  /// A lane of a vector, an element of a fixed array, or, by a literal position, a part of a complex number or struct.
  Value operator[](const Operand& position) const;

 private:
  friend class detail::Trace;

  DType dtype_;
  Scalar literal_;
  /// False for what is surely written out in the program, such as `2`.
  bool may_vary_ = false;
  int node_ = -1;
  uint64_t trace_ = 0, scope_ = 0;
};

/// What the language's functions and operators take: a Value, Var or number, and the line that errors will name.
struct Operand {
  Operand(const Value& value, Location where = Location()) : value(value), where(where) {}
  Operand(const Var& variable, Location where = Location());
  Operand(const Scalar& literal, Location where = Location()) : value(literal), where(where) {}
  template <detail::NumberReference T>
  Operand(T&& number, Location where = Location())  // NOLINT(bugprone-forwarding-reference-overload)
      : value(std::forward<T>(number)), where(where) {}

  Value value;
  Location where;
};

namespace detail {
Value apply(Operation operation, std::initializer_list<const Operand*> operands);
}

// Operators follow NumPy's type rules, except that they never slip into double precision and that booleans count as
// int32 in arithmetic. Integer `/` and `%` truncate as in C++, and give 0 for a divisor of 0. A shift by a negative
// count, or by the width or more, shifts every bit out. As in C, `+`, `-` and `*` must not overflow int32 or int64.
#define TREADLE_OPERATOR(symbol, name)                               \
  inline Value operator symbol(const Operand& a, const Operand& b) { \
    return detail::apply(detail::Operation::name, {&a, &b});         \
  }
TREADLE_BINARY_OPERATORS(TREADLE_OPERATOR)
TREADLE_COMPARISONS(TREADLE_OPERATOR)
#undef TREADLE_OPERATOR
#define TREADLE_OPERATOR(symbol, name) \
  inline Value operator symbol(const Operand& a) { return detail::apply(detail::Operation::name, {&a}); }
TREADLE_UNARY_OPERATORS(TREADLE_OPERATOR)
#undef TREADLE_OPERATOR

/// These could not short-circuit. Use `&` and `|`, or and_ and or_.
Value operator&&(const Operand&, const Operand&) = delete;
Value operator||(const Operand&, const Operand&) = delete;

/// Converts as Scalar::astype does, on every device.
Value cast(const Operand& value, DType dtype);
/// The same bits as another integer or real type of the same size.
Value bit_cast(const Operand& value, DType dtype);
/// `a` if `condition` holds, else `b`. Both are evaluated.
Value where(const Operand& condition, const Operand& a, const Operand& b);
/// A complex number, vector, fixed array or struct from all its parts.
Value make(DType dtype, const std::vector<Operand>& parts, Location where = Location());
/// Several values as one, of an unnamed struct type. `[k]` takes them out again.
Value tuple(const std::vector<Operand>& parts, Location where = Location());

}  // namespace treadle

#pragma once

#include <functional>

#include "treadle/lang/value.hpp"

// Control flow on the device. Each body is run once, at once, to trace it. Plain C++ `if` and `for` act while tracing.
namespace treadle {

/// What if_ returns, so that `.elif_` and `.else_` can follow it directly.
class Branch {
 public:
  /// The condition is evaluated only if all before it were false.
  Branch elif_(const std::function<Value()>& condition, const std::function<void()>& body,
               Location where = Location()) &&;
  /// The body runs if no condition held.
  void else_(const std::function<void()>& body, Location where = Location()) &&;

 private:
  friend Branch if_(const Operand&, const std::function<void()>&);
  Branch() = default;

  std::vector<Value> chain_;
};

/// The body runs where the condition is not zero.
Branch if_(const Operand& condition, const std::function<void()>& body);

/// A hint about a loop to the device's compiler.
enum class Loop {
  /// Leave it to the compiler.
  plain,
  /// Unroll it fully, which keeps fixed arrays that it indexes in registers.
  unrolled,
  /// Do not unroll it.
  rolled,
};

/// What a counted loop repeats.
using LoopBody = std::function<void(Value counter)>;

/// Loops as Python's `range` does. The bounds are evaluated once, and the counter has their common type,
/// which must also hold the first value past `stop`.
void for_(Loop hint, const Operand& start, const Operand& stop, const Operand& step, const LoopBody& body);
inline void for_(Loop hint, const Operand& start, const Operand& stop, const LoopBody& body) {
  for_(hint, start, stop, {1, stop.where}, body);
}
inline void for_(Loop hint, const Operand& stop, const LoopBody& body) { for_(hint, {0, stop.where}, stop, body); }
inline void for_(const Operand& start, const Operand& stop, const Operand& step, const LoopBody& body) {
  for_(Loop::plain, start, stop, step, body);
}
inline void for_(const Operand& start, const Operand& stop, const LoopBody& body) {
  for_(Loop::plain, start, stop, body);
}
inline void for_(const Operand& stop, const LoopBody& body) { for_(Loop::plain, stop, body); }

/// The condition is evaluated before each round.
void while_(const std::function<Value()>& condition, const std::function<void()>& body, Location where = Location());

/// Leave the innermost loop, and go on to its next round.
void break_(Location where = Location());
void continue_(Location where = Location());
/// Leaves the kernel, Function or per-element lambda. A C++ `return` only leaves the body that it stands in.
void return_(Location where = Location());
void return_(const Operand& value);

/// `a && b()` and `a || b()`: the second part runs only if it is needed.
Value and_(const Operand& a, const std::function<Value()>& b);
Value or_(const Operand& a, const std::function<Value()>& b);

namespace detail {
struct Format {
  Format(const char* text, Location where = Location()) : text(text), where(where) {}
  Format(std::string_view text, Location where = Location()) : text(text), where(where) {}

  std::string_view text;
  Location where;
};
void print(const Format& format, const std::vector<Value>& values);
}  // namespace detail

/// C's printf for up to 32 integers and reals; length modifiers are not needed. The output appears by the next
/// synchronisation.
template <class... Values>
void printf(const detail::Format& format, const Values&... values) {
  detail::print(format, {Value(values)...});
}

}  // namespace treadle

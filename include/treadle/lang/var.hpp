#pragma once

#include "treadle/lang/value.hpp"

namespace treadle {

/// What `a[i]` gives: the value, loaded at once, and the place that it came from. Only a temporary can be assigned to.
/// A store may lose range or precision, but not a fraction or an imaginary part; a Var's parts may lose nothing.
class Ref : public Value {
 public:
  Ref(const Value& loaded, const Value& address, Location where) : Value(loaded), address_(address), where_(where) {}
  Ref(const Ref&) = default;

  /// Stores to the place.
  void operator=(const Operand& value) &&;
  void operator=(const Ref& other) && { std::move(*this) = Operand(other, where_); }

  /// The parts of a temporary are places too, so `p[i].field("x") = 0` stores.
  Value field(std::string_view name, Location where = Location()) const& { return Value::field(name, where); }
  Ref field(std::string_view name, Location where = Location()) &&;
  Value operator[](const Operand& position) const& { return Value::operator[](position); }
  Ref operator[](const Operand& position) &&;

  /// For Treadle's own use, as is the first constructor.
  const Value& address() const { return address_; }
  Location location() const { return where_; }

 private:
  Value address_;
  Location where_;
};

/// A mutable local of any type, fixed arrays included. Its type is that of its first value. Copying makes a new one.
class Var {
 public:
  /// A variable that starts at this value.
  Var(const Value& initial, Location where = Location()) : Var(Operand(initial, where)) {}
  template <detail::NumberReference T>
  Var(T&& initial, Location where = Location())  // NOLINT(bugprone-forwarding-reference-overload)
      : Var(Operand(std::forward<T>(initial), where)) {}
  /// Zeros.
  explicit Var(DType dtype, Location where = Location());
  /// It saves clearing a large fixed array.
  static Var uninitialized(DType dtype, Location where = Location());
  Var(const Var& other, Location where = Location()) : Var(Operand(other, where)) {}
  /// Takes over the variable. `other` is left empty, or std::swap would silently lose one of the values.
  Var(Var&& other) noexcept : address_(std::exchange(other.address_, Value())), where_(other.where_) {}
  /// Exchanges the values on the device. Call it without `std::`.
  friend void swap(Var& a, Var& b) {  // NOLINT(bugprone-exception-escape): misuse throws, as everywhere
    const Value first = a;
    a = b;
    b = Operand(first, b.where_);
  }

  /// Narrowing needs a cast.
  void operator=(const Operand& value);
  template <class Same>
  requires std::same_as<std::remove_cvref_t<Same>, Var>
  void operator=(Same&& other) { *this = Operand(other, other.where_); }
  /// A copy assignment would compete with the first form, which knows the user's line. `volatile` rules it out.
  void operator=(const volatile Var&) = delete;

  /// The value that it has here.
  operator Value() const { return Operand(*this, where_).value; }
  DType dtype() const { return address_.dtype(); }
  /// A field, a lane or an element, to read or to assign to.
  Ref field(std::string_view name, Location where = Location()) const;
  Ref operator[](const Operand& position) const;

  /// For Treadle's own use.
  const Value& address() const { return address_; }

 private:
  struct At {};
  explicit Var(const Operand& initial);
  Var(At, const Value& address, Location where) : address_(address), where_(where) {}

  Value address_;
  Location where_;
};

// The assignments += -= *= /= %= &= |= ^= <<= >>=, for a Var or an element.
#define TREADLE_OPERATOR(symbol, name)                                                                             \
  inline void operator symbol##=(Var& a, const Operand& b) { a = Operand(Operand(a, b.where) symbol b, b.where); } \
  inline void operator symbol##=(Ref&& a, const Operand& b) {                                                      \
    const Operand result(Operand(a, b.where) symbol b, b.where);                                                   \
    std::move(a) = result;                                                                                         \
  }
TREADLE_BINARY_OPERATORS(TREADLE_OPERATOR)
#undef TREADLE_OPERATOR

}  // namespace treadle

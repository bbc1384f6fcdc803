#pragma once

#include "lang/trace.hpp"

// Conversions, parts and memory accesses: the pieces from which the language's public functions are built.
namespace treadle::detail {

inline Typed typed(const Value& value) {
  const Scalar* literal = Trace::literal(value);
  return {value.dtype(), literal != nullptr && literal->is_weak()};
}

/// A constant that never becomes a run-time argument.
Value constant(DType dtype, const Scalar& value, Location where);

/// What `cast` does.
Value convert(const Value& value, DType to, Location where);

/// How much an implicit conversion may lose.
enum class Loss { nothing, precision };
/// Converts for a store or a parameter, or throws an error that names `what`.
Value convert_implicitly(const Value& value, DType to, Loss allowed, std::string_view what, Location where);

/// A boolean from any real number.
Value as_condition(const Operand& value);
/// Checks that a value is an integer.
Value as_index(const Operand& value);

int field_position(DType whole, std::string_view name, Location where);
/// The position, checked, if it is known while tracing. Only vectors and fixed arrays take other positions.
std::optional<int> fixed_position(DType whole, const Operand& position);
/// A part of a complex number, vector, fixed array or struct.
Value part(const Value& whole, int position, Location where);
/// The parts have the right types.
Value assemble(DType dtype, std::span<const Value> parts, Location where);

/// Any value as 32-bit words, in which form it can be shuffled or published, and back.
std::vector<Value> to_words(const Value& value, Location where);
Value from_words(DType dtype, std::span<const Value> words, Location where);
int word_count(DType dtype);

Value offset_address(const Value& address, const Value& elements, bool is_own_index, Location where);
Value address_as(const Value& address, DType dtype, Location where);
Value part_address(const Value& address, const Operand& position);
Value load(const Value& address, Location where);
/// The value has the address's type.
void store(const Value& address, const Value& value, Location where);

/// Runs `effect` on a place unless this work-item lies outside the grid and the place is in device memory.
/// Returns the effect's value, of type `result` if it has one, or else zero.
Value unless_surplus(Space space, DType result, Location where, const std::function<Value()>& effect);

}  // namespace treadle::detail

#include <cmath>

#include "lang/access.hpp"
#include "treadle/lang/math.hpp"

namespace treadle {
namespace detail {
namespace {

Value c_cast(const Value& value, DType to, Location where) {
  return Trace::current(where).add({Op::convert, to}, {value}, where);
}

/// C leaves reals outside an integer type's range undefined, and devices differ, so they never reach the cast.
Value saturate(const Value& real, DType to, Location where) {
  const bool is_signed = to.kind() == Kind::signed_integer;
  const int bits = static_cast<int>(8 * to.size()) - is_signed;
  const DType from = real.dtype();
  const Operand x(real, where), zero(constant(from, 0, where), where);
  const Value too_high = x >= constant(from, std::ldexp(1.0, bits), where);
  const Value lowest = constant(from, is_signed ? -std::ldexp(1.0, bits) : 0.0, where);
  // NOLINTNEXTLINE(misc-redundant-expression): isnan would need the maths prelude
  const Value inside = treadle::where(x < lowest, lowest, treadle::where(too_high | (x != x), zero, x));
  return treadle::where(too_high, constant(to, std::ldexp(1.0, bits), where), c_cast(inside, to, where));
}

Value convert_number(const Value& value, DType to, Location where) {
  const DType from = value.dtype();
  if (to == bool_) return Operand(value, where) != constant(from, 0, where);
  if (to.kind() == Kind::complex) {
    const bool is_complex = from.kind() == Kind::complex;
    const Value parts[] = {
        convert(value, to.element(), where),
        is_complex ? convert(part(value, 1, where), to.element(), where) : constant(to.element(), 0, where)};
    return assemble(to, parts, where);
  }
  if (from.kind() == Kind::complex) return convert(part(value, 0, where), to, where);
  return from.kind() == Kind::real && to.is_integer() ? saturate(value, to, where) : c_cast(value, to, where);
}

Value word_to_number(DType dtype, const Value*& word, Location where) {
  Value bits = *word++;
  if (dtype.size() == 8) {
    bits = convert(bits, uint64, where) | (convert(*word++, uint64, where) << 32);
  }
  return dtype.kind() == Kind::real ? bit_cast({bits, where}, dtype) : convert(bits, dtype, where);
}

Value take_words(DType dtype, const Value*& word, Location where) {
  if (dtype.count() == 0) return word_to_number(dtype, word, where);
  std::vector<Value> parts;
  for (int position = 0; position < dtype.count(); ++position) {
    parts.push_back(take_words(part_type(dtype, position), word, where));
  }
  return assemble(dtype, parts, where);
}

}  // namespace

Value constant(DType dtype, const Scalar& value, Location where) {
  return Trace::current(where).constant(value.astype(dtype));
}

Value convert(const Value& value, DType to, Location where) {
  Trace& trace = Trace::current(where);
  const DType from = value.dtype();
  if (!from || from == to) return trace.materialize(value, where);
  if (!to || !converts(from, to)) misuse(where, "{} does not convert to {}", from, to);
  if (Trace::literal(value) != nullptr) return trace.materialize(Trace::retyped(value, to), where);
  if (to.is_number()) return convert_number(value, to, where);

  std::vector<Value> parts;
  for (int k = 0; k < to.count(); ++k) {
    parts.push_back(convert(from.is_number() ? value : part(value, k, where), part_type(to, k), where));
  }
  return assemble(to, parts, where);
}

Value convert_implicitly(const Value& value, DType to, Loss allowed, std::string_view what, Location where) {
  if (!value.dtype()) return convert(value, to, where);
  const Typed from = typed(value);
  if (from.weak && !fits(*Trace::literal(value), to)) {
    misuse(where, "{} is {}, which cannot hold {}", what, to, to_string(*Trace::literal(value)));
  }
  if (!(from.weak || allowed == Loss::precision ? keeps_kind(from.dtype, to) : widens(from.dtype, to))) {
    misuse(where, "{} is {}, but the value is {}; convert it with cast()", what, to, from.dtype);
  }
  return convert(value, to, where);
}

Value as_condition(const Operand& value) {
  const DType type = value.value.dtype();
  if (type && type.kind() > Kind::real) misuse(value.where, "a condition cannot be {}; compare it", type);
  return convert(value.value, bool_, value.where);
}

Value as_index(const Operand& value) {
  const DType type = value.value.dtype();
  if (type && !type.is_integer()) misuse(value.where, "an index or count must be an integer, not {}", type);
  return Trace::current(value.where).materialize(value.value, value.where);
}

int word_count(DType dtype) {
  int count = dtype.count() > 0 ? 0 : dtype.size() == 8 ? 2 : 1;
  for (int position = 0; position < dtype.count(); ++position) count += word_count(part_type(dtype, position));
  return count;
}

std::vector<Value> to_words(const Value& value, Location where) {
  const DType dtype = value.dtype();
  std::vector<Value> words;
  for (int position = 0; position < dtype.count(); ++position) {
    for (const Value& word : to_words(part(value, position, where), where)) words.push_back(word);
  }
  if (dtype.count() > 0) return words;
  const DType bits_type = dtype.size() == 8 ? uint64 : uint32;
  const Value bits =
      dtype.kind() == Kind::real ? bit_cast({value, where}, bits_type) : convert(value, bits_type, where);
  words.push_back(convert(bits, uint32, where));
  if (dtype.size() == 8) words.push_back(convert(bits >> 32, uint32, where));
  return words;
}

Value from_words(DType dtype, std::span<const Value> words, Location where) {
  const Value* next = words.data();
  return take_words(dtype, next, where);
}

}  // namespace detail

Value cast(const Operand& value, DType dtype) { return detail::convert(value.value, dtype, value.where); }

Value bit_cast(const Operand& value, DType dtype) {
  detail::Trace& trace = detail::Trace::current(value.where);
  const Value bits = trace.materialize(value.value, value.where);
  const DType from = bits.dtype();
  const auto is_plain = [](DType type) { return type && (type.is_integer() || type.kind() == Kind::real); };
  if (!is_plain(from) || !is_plain(dtype) || from.size() != dtype.size()) {
    detail::misuse(value.where, "bit_cast: {} and {} must be integers or reals of one size", from, dtype);
  }
  if (from.is_integer() == dtype.is_integer()) return cast({bits, value.where}, dtype);
  return trace.add({.op = detail::Op::builtin, .type = dtype, .text = "as_" + std::string(dtype.c_name())}, {bits},
                   value.where);
}

}  // namespace treadle

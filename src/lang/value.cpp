#include "treadle/lang/value.hpp"

#include "lang/access.hpp"
#include "treadle/lang/math.hpp"

namespace treadle {

using detail::misuse;
using detail::Op;
using detail::Trace;

Value detail::part(const Value& whole, int position, Location where) {
  Trace& trace = Trace::current(where);
  const DType type = part_type(whole.dtype(), position);
  const Value result = trace.add({.op = Op::part, .type = type, .number = position}, {whole}, where);
  if (type.kind() != Kind::array) return result;
  // C cannot copy an array, so its value is always a list of its elements.
  std::vector<Value> elements;
  for (int k = 0; k < type.count(); ++k) elements.push_back(part(result, k, where));
  return assemble(type, elements, where);
}

Value detail::assemble(DType dtype, std::span<const Value> parts, Location where) {
  return Trace::current(where).add({Op::make, dtype}, parts, where);
}

Value& Value::operator=(const Value& other) & {  // NOLINT(bugprone-unhandled-self-assignment): it is harmless
  Trace::rebind(*this, other);
  return *this;
}

Value Value::field(std::string_view name, Location where) const {
  const Value whole = Trace::current(where).materialize(*this, where);
  return detail::part(whole, detail::field_position(dtype_, name, where), where);
}

Value Value::operator[](const Operand& position) const {
  const Value whole = Trace::current(position.where).materialize(*this, position.where);
  if (const auto fixed = detail::fixed_position(dtype_, position)) return detail::part(whole, *fixed, position.where);
  return Var(whole, position.where)[position];
}

Value where(const Operand& condition, const Operand& a, const Operand& b) {
  const Location at = condition.where;
  Trace& trace = Trace::current(at);
  for (const Operand* side : {&a, &b}) {
    if (!side->value.dtype()) trace.materialize(side->value, at);
  }
  const DType type = detail::promote(detail::typed(a.value), detail::typed(b.value), detail::Rules::kernels).dtype;
  if (!type || type.kind() == Kind::array) {
    misuse(at, "where: it cannot choose between {} and {}", a.value.dtype(), b.value.dtype());
  }
  const auto side = [&](const Operand& x) {
    return detail::convert_implicitly(x.value, type, detail::Loss::precision, "the result of where", at);
  };
  return trace.add({Op::select, type}, {detail::as_condition(condition), side(a), side(b)}, at);
}

Value make(DType dtype, const std::vector<Operand>& parts, Location where) {
  if (!dtype || dtype.count() == 0 || dtype.count() != parts.size()) {
    misuse(where, "make: {} has {} parts, but {} were given", dtype, dtype ? dtype.count() : 0, parts.size());
  }
  std::vector<Value> converted;
  for (int position = 0; position < dtype.count(); ++position) {
    converted.push_back(detail::convert_implicitly(parts[position].value, detail::part_type(dtype, position),
                                                   detail::Loss::precision, "a part given to make", where));
  }
  return detail::assemble(dtype, converted, where);
}

Value tuple(const std::vector<Operand>& parts, Location where) {
  if (parts.empty()) misuse(where, "a tuple needs at least one part");
  std::vector<Value> values;
  std::vector<DType> types;
  for (const Operand& part : parts) {
    values.push_back(Trace::current(where).materialize(part.value, where));
    types.push_back(part.value.dtype());
  }
  return detail::assemble(detail::tuple_type(types), values, where);
}

Value complex(const Operand& real, const Operand& imag) {
  const DType a = real.value.dtype(), b = imag.value.dtype();
  if (!a || !b || a.kind() > Kind::real || b.kind() > Kind::real) {
    misuse(real.where, "complex: the parts must be real, not {} and {}", a, b);
  }
  const DType common =
      detail::promote(detail::typed(real.value), detail::typed(imag.value), detail::Rules::kernels).dtype;
  return make(detail::complex_type(detail::floating_type(common, detail::Rules::kernels)), {real, imag}, real.where);
}

Value polar(const Operand& radius, const Operand& angle) {
  return complex({radius * cos(angle), radius.where}, radius * sin(angle));
}

}  // namespace treadle

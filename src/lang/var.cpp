#include "treadle/lang/var.hpp"

#include "lang/access.hpp"

namespace treadle {

using detail::Op;
using detail::Space;
using detail::Trace;

namespace detail {

int field_position(DType whole, std::string_view name, Location where) {
  try {
    return static_cast<int>(&whole.field(name) - whole.fields().data());
  } catch (const TypeError& error) {
    misuse(where, "{}", error.what());
  }
}

std::optional<int> fixed_position(DType whole, const Operand& position) {
  if (whole.count() == 0) misuse(position.where, "{} has no parts to index", whole);
  const Scalar* literal = Trace::literal(position.value);
  if (literal == nullptr || !literal->dtype().is_integer() || literal->is_stand_in()) {
    if (whole.kind() == Kind::vector || whole.kind() == Kind::array) return std::nullopt;
    misuse(position.where, "the parts of {} need a position that is known while tracing", whole);
  }
  const auto fixed = literal->as<int64_t>();
  if (fixed < 0 || fixed >= whole.count()) {
    misuse(position.where, "{} has {} parts, so there is none at {}", whole, whole.count(), fixed);
  }
  return static_cast<int>(fixed);
}

Value offset_address(const Value& address, const Value& elements, bool is_own_index, Location where) {
  Trace& trace = Trace::current(where);
  const Space space = trace.node_of(address, where).space;
  return trace.add({.op = Op::offset, .type = address.dtype(), .number = is_own_index, .space = space},
                   {address, elements}, where);
}

Value address_as(const Value& address, DType dtype, Location where) {
  if (address.dtype() == dtype) return address;
  Trace& trace = Trace::current(where);
  return trace.add({.op = Op::reinterpreted, .type = dtype, .space = trace.node_of(address, where).space}, {address},
                   where);
}

Value part_address(const Value& address, const Operand& position) {
  const Location where = position.where;
  Trace& trace = Trace::current(where);
  const DType whole = address.dtype();
  const Space space = trace.node_of(address, where).space;
  const std::optional<int> fixed = fixed_position(whole, position);
  Value index = fixed ? trace.constant(*fixed) : as_index(position);
  if (!fixed) index = trace.add({Op::checked, index.dtype()}, {index, index, trace.constant(whole.count())}, where);
  return trace.add({.op = Op::part_address, .type = part_type(whole, fixed.value_or(0)), .space = space},
                   {address, index}, where);
}

Value load(const Value& address, Location where) {
  const DType type = address.dtype();
  if (type.kind() != Kind::array) return Trace::current(where).add({Op::load, type}, {address}, where);
  std::vector<Value> elements;
  for (int k = 0; k < type.count(); ++k) elements.push_back(load(part_address(address, {k, where}), where));
  return assemble(type, elements, where);
}

void store(const Value& address, const Value& value, Location where) {
  const DType type = address.dtype();
  if (type.kind() != Kind::array) {
    Trace::current(where).add({Op::store}, {address, value}, where);
    return;
  }
  for (int k = 0; k < type.count(); ++k) store(part_address(address, {k, where}), part(value, k, where), where);
}

Value unless_surplus(Space space, DType result, Location where, const std::function<Value()>& effect) {
  const std::optional<GridFrame>& frame = Trace::current(where).root().frame;
  if (space != Space::device_memory || !frame || !frame->is_inside) return effect();
  if (!result) {
    if_({*frame->is_inside, where}, effect);
    return {};
  }
  Var value(result, where);
  if_({*frame->is_inside, where}, [&] { value = Operand(effect(), where); });
  return value;
}

}  // namespace detail

namespace {

Value declare(DType dtype, std::initializer_list<Value> initial, Location where) {
  if (!dtype) detail::misuse(where, "a Var needs a type or a first value");
  return Trace::current(where).add({.op = Op::variable, .type = dtype, .space = Space::private_memory}, initial, where);
}

void clear(const Value& address, Location where) {
  const DType type = address.dtype();
  if (type.kind() != Kind::array) {
    detail::store(address, Trace::current(where).constant(Scalar(type, nullptr)), where);
    return;
  }
  for_(type.count() <= 64 ? Loop::unrolled : Loop::plain, {detail::constant(int32, type.count(), where), where},
       [&](Value k) {
         clear(detail::part_address(address, {k, where}), where);
       });
}

void assign(const Value& address, const Operand& value) {
  const Space space = Trace::current(value.where).node_of(address, value.where).space;
  const bool is_variable = space == Space::private_memory;
  const Value converted = detail::convert_implicitly(value.value, address.dtype(),
                                                     is_variable ? detail::Loss::nothing : detail::Loss::precision,
                                                     is_variable ? "the Var" : "the array element", value.where);
  detail::unless_surplus(space, DType(), value.where, [&] {
    detail::store(address, converted, value.where);
    return Value();
  });
}

Ref part_of_variable(const Value& address, const Operand& position) {
  const Value place = detail::part_address(address, position);
  return {detail::load(place, position.where), place, position.where};
}

}  // namespace

Operand::Operand(const Var& variable, Location where) : value(detail::load(variable.address(), where)), where(where) {}

void Ref::operator=(const Operand& value) && { assign(address_, value); }

Ref Ref::field(std::string_view name, Location where) && {
  return std::move(*this)[{detail::field_position(dtype(), name, where), where}];
}

Ref Ref::operator[](const Operand& position) && {
  Trace& trace = Trace::current(position.where);
  // A load that is guarded against work-items outside the grid covers the parts too.
  const bool is_guarded = trace.node_of(address_, position.where).space == Space::device_memory && trace.root().frame &&
                          trace.root().frame->is_inside;
  if (!is_guarded) return part_of_variable(address_, position);
  return {Value::operator[](position), detail::part_address(address_, position), position.where};
}

Var::Var(const Operand& initial)
    : address_(declare(initial.value.dtype(), {initial.value}, initial.where)), where_(initial.where) {}

Var::Var(DType dtype, Location where) : address_(declare(dtype, {}, where)), where_(where) { clear(address_, where); }

Var Var::uninitialized(DType dtype, Location where) { return {At(), declare(dtype, {}, where), where}; }

void Var::operator=(const Operand& value) { assign(address_, value); }

Ref Var::field(std::string_view name, Location where) const {
  return (*this)[{detail::field_position(dtype(), name, where), where}];
}

Ref Var::operator[](const Operand& position) const { return part_of_variable(address_, position); }

}  // namespace treadle

#include "treadle/lang/atomic.hpp"

#include "lang/access.hpp"
#include "treadle/lang/math.hpp"

namespace treadle {

using detail::Op;
using detail::Space;
using detail::Trace;

namespace {

/// A place that atomics can act on.
class Cell {
 public:
  Cell(const Value& address, std::string_view operation, bool takes_reals, Location where)
      : address_(address), where_(where), space_(Trace::current(where).node_of(address, where).space) {
    const DType type = address.dtype();
    if (!(type.is_integer() && type.size() >= 4) && !(takes_reals && type.kind() == Kind::real)) {
      detail::misuse(where, "atomic_{}: it takes integers of 32 or 64 bits{}, not {}", operation,
                     takes_reals ? " and reals" : "", type);
    }
    if (space_ == Space::private_memory) {
      detail::misuse(where, "atomic_{}: it needs an element of an array, not of a Var", operation);
    }
  }

  Value operand(const Operand& value) const {
    return detail::convert_implicitly(value.value, address_.dtype(), detail::Loss::precision, "the atomic element",
                                      where_);
  }

  Value apply(const char* operation, std::vector<Value> values) const {
    const DType type = address_.dtype(), result = std::string_view(operation) == "store" ? DType() : type;
    values.insert(values.begin(), address_);
    return detail::unless_surplus(space_, result, where_, [&] {
      return Trace::current(where_).add({.op = Op::atomic, .type = result, .text = operation, .number = type.size()},
                                        values, where_);
    });
  }

  /// Replaces a real by `update` of it, through compare-and-swap on its bits.
  Value update(const std::function<Value(Value)>& update) const {
    const DType real = address_.dtype(), bits = detail::integer_type(false, real.size());
    const Cell cell(detail::address_as(address_, bits, where_), "", false, where_);
    return detail::unless_surplus(space_, real, where_, [&] {
      Var seen = cell.apply("load", {});
      while_([] { return true; },
             [&] {
               const Value expected = seen;
               seen = cell.apply("cmpxchg", {expected, bit_cast(update(bit_cast(expected, real)), bits)});
               if_(seen == expected, [] { break_(); });
             });
      return bit_cast(seen, real);
    });
  }

 private:
  Value address_;
  Location where_;
  Space space_;
};

Value bitwise(const char* operation, const Ref& place, const Operand& value) {
  const Cell cell(place.address(), operation, false, place.location());
  return cell.apply(operation, {cell.operand(value)});
}

Value replace(const char* operation, const Ref& place, const Operand& value,
              Value (*on_reals)(const Operand&, const Operand&)) {
  const Cell cell(place.address(), operation, true, place.location());
  const Value operand = cell.operand(value);
  if (place.dtype().is_integer()) return cell.apply(operation, {operand});
  return cell.update([&](Value old) { return on_reals(old, operand); });
}

void intrinsic(const char* name, Location where) {
  Trace::current(where).add({.op = Op::intrinsic, .text = name}, {}, where);
}

}  // namespace

Value atomic_add(Ref&& place, const Operand& value) {
  const Location where = place.location();
  if (place.dtype().kind() != Kind::complex) {
    const Cell cell(place.address(), "add", true, where);
    return cell.apply("add", {cell.operand(value)});
  }
  const Value term =
      detail::convert_implicitly(value.value, place.dtype(), detail::Loss::precision, "the atomic element", where);
  const auto add_part = [&](int k) { return atomic_add(Ref(place)[{k, where}], detail::part(term, k, where)); };
  return make(place.dtype(), {add_part(0), add_part(1)}, where);
}

Value atomic_min(Ref&& place, const Operand& value) { return replace("min", place, value, fmin); }

Value atomic_max(Ref&& place, const Operand& value) { return replace("max", place, value, fmax); }

Value atomic_exchange(Ref&& place, const Operand& value) {
  return replace("xchg", place, value, [](const Operand&, const Operand& next) { return next.value; });
}

Value atomic_and(Ref&& place, const Operand& value) { return bitwise("and", place, value); }

Value atomic_or(Ref&& place, const Operand& value) { return bitwise("or", place, value); }

Value atomic_xor(Ref&& place, const Operand& value) { return bitwise("xor", place, value); }

Value atomic_compare_exchange(Ref&& place, const Operand& expected, const Operand& value) {
  const Cell cell(place.address(), "compare_exchange", false, place.location());
  return cell.apply("cmpxchg", {cell.operand(expected), cell.operand(value)});
}

Value atomic_load(Ref&& place) { return Cell(place.address(), "load", false, place.location()).apply("load", {}); }

void atomic_store(Ref&& place, const Operand& value) { bitwise("store", place, value); }

void fence(Location where) { intrinsic("tr_fence", where); }

void pause(Location where) { intrinsic("tr_pause", where); }

}  // namespace treadle

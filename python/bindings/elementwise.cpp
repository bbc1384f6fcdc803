// The elementwise functions. treadle/_elementwise gives them NumPy's names and keywords.

#include <map>

#include "operands.hpp"
#include "scalars.hpp"
#include "treadle/array/functions.hpp"

namespace treadle::python {
namespace {

using detail::Operation;

#define TREADLE_FUNCTION(name) {#name, &treadle::name},
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is an operator
#define TREADLE_OPERATOR(symbol, name) {#name, &treadle::operator symbol },

nb::object unary_function(std::string_view name) {
  static const std::map<std::string_view, Array (*)(Array)> functions = {
      // clang-format off
      TREADLE_UNARY_OPERATORS(TREADLE_OPERATOR) TREADLE_UNARY_FUNCTIONS(TREADLE_FUNCTION)
      TREADLE_FUNCTION(sign) TREADLE_FUNCTION(square) TREADLE_FUNCTION(reciprocal) TREADLE_FUNCTION(sinc)
      TREADLE_FUNCTION(deg2rad) TREADLE_FUNCTION(rad2deg) TREADLE_FUNCTION(bitwise_count)
      // clang-format on
  };
  const auto call = [function = functions.at(name)](nb::handle x) {
    Array operand = array_from(x, std::nullopt);
    const Unlocked fusing;
    return function(std::move(operand));
  };
  return nb::cpp_function(call, nb::arg().none(), gives_scalars);
}

/// One that traced values do not share.
nb::object binary_formula(std::string_view name) {
  static const std::map<std::string_view, Array (*)(ArrayOperand, ArrayOperand)> functions = {
      // clang-format off
      TREADLE_FUNCTION(logical_and) TREADLE_FUNCTION(logical_or) TREADLE_FUNCTION(logical_xor)
      TREADLE_FUNCTION(heaviside) TREADLE_FUNCTION(logaddexp) TREADLE_FUNCTION(ldexp)
      TREADLE_FUNCTION(gcd) TREADLE_FUNCTION(lcm)
      // clang-format on
  };
  const auto call = [function = functions.at(name)](nb::handle a, nb::handle b) {
    OperandList operands = operands_from({a, b});
    const Unlocked fusing;
    return function(std::move(operands[0]), std::move(operands[1]));
  };
  return nb::cpp_function(call, nb::arg().none(), nb::arg().none(), gives_scalars);
}

#undef TREADLE_FUNCTION
#undef TREADLE_OPERATOR
#define TREADLE_FUNCTION(name) {#name, Operation::name},
#define TREADLE_OPERATOR(symbol, name) TREADLE_FUNCTION(name)

nb::object binary_function(std::string_view name) {
  static const std::map<std::string_view, Operation> operations = {
      // clang-format off
      TREADLE_BINARY_OPERATORS(TREADLE_OPERATOR) TREADLE_COMPARISONS(TREADLE_OPERATOR)
      TREADLE_BINARY_FUNCTIONS(TREADLE_FUNCTION)
      // clang-format on
  };
  const auto found = operations.find(name);
  if (found == operations.end()) return binary_formula(name);
  const auto call = [operation = found->second](nb::handle a, nb::handle b) { return applied(operation, a, b); };
  return nb::cpp_function(call, nb::arg().none(), nb::arg().none(), gives_scalars);
}

#undef TREADLE_FUNCTION
#undef TREADLE_OPERATOR

template <Array (*Choose)(Array, ArrayOperand, ArrayOperand)>
Array choose(const Array& test, nb::handle a, nb::handle b) {
  OperandList choices = operands_from({a, b}, test.device());
  const Unlocked fusing;
  return Choose(test, std::move(choices[0]), std::move(choices[1]));
}

Array clipped(nb::handle x, nb::handle low, nb::handle high) {
  const OperandList operands = operands_from({x, low.is_none() ? x : low, high.is_none() ? x : high});
  const auto bound = [&](nb::handle given, int k) {
    return given.is_none() ? std::nullopt : std::optional(operands[k]);
  };
  Array array = from_python<Output>(x);
  const Unlocked fusing;
  return clip(std::move(array), bound(low, 1), bound(high, 2));
}

Array are_close(nb::handle a, nb::handle b, double rtol, double atol, bool equal_nan) {
  const OperandList operands = operands_from({a, b}, std::nullopt, true);
  const Unlocked fusing;
  return isclose(operands[0], operands[1], {rtol, atol, equal_nan});
}

Array from_parts(nb::handle real, nb::handle imag) {
  const OperandList parts = operands_from({real, imag}, std::nullopt, true);
  const Array array = parts[1].code   ? Array(parts[1].code)
                      : parts[0].code ? Array(parts[0].code)
                                      : array_from(real, {});
  const Unlocked fusing;
  return parts[1].code ? complex(parts[0], array) : complex(array, parts[1].scalar);
}

/// A lazy array that still lived would be computed before the write, if it reads `to`.
void move_into(const Output& to, Boxed<Array>& from, const std::optional<Output>& mask) {
  Array values = std::move(from.value);
  const Unlocked launching;
  if (values.dtype() != to.dtype()) values = std::move(values).astype(to.dtype());
  if (mask) values = where(*mask, std::move(values), to);
  to.assign(std::move(values));
}

}  // namespace

void bind_elementwise(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("unary_function", &unary_function,
             nb::sig("def unary_function(name: str, /) -> typing.Callable[[object], treadle._array.Array]"));
  module.def("binary_function", &binary_function,
             nb::sig("def binary_function(name: str, /) -> typing.Callable[[object, object], treadle._array.Array]"));
  module.def("where", &choose<where>, any, any, any);
  module.def("if_positive", &choose<if_positive>, any, any, any);
  module.def("clip", &clipped, any, any, any);
  module.def("isclose", &are_close, any, any, any, any, any, gives_scalars);
  module.def("from_parts", &from_parts, any, any, gives_scalars);
  module.def(
      "round_to", [](const Array& x, int decimals) { return round(x, decimals); }, unlocked);
  module.def("nan_to_num", &nan_to_num, unlocked);
  module.def(
      "frexp", [](const Array& x) { return frexp(x); }, unlocked);
  module.def(
      "modf", [](const Array& x) { return modf(x); }, unlocked);
  module.def("move_into", &move_into, "Converts and assigns an array where a mask holds. It then holds nothing.");
}

}  // namespace treadle::python

// Python's operators on arrays. Small calls spend most of their time here, so none of it is written in Python.

#include "array.hpp"

namespace treadle::python {
namespace {

using detail::Operation;

/// Nothing for an object that may know better what to do with an array.
std::optional<ArrayOperand> other_operand(nb::handle object, const Array& beside) {
  if (const Array* array = unboxed<Array>(object)) return *array;
  if (std::optional<Scalar> scalar = as_scalar(object)) return std::move(*scalar);
  if (!nb::cast<bool>(imported<"treadle._operands", "is_array_like">()(object))) return std::nullopt;
  return array_from(object, beside.device());
}

Array applied(Operation operation, ArrayOperand a, ArrayOperand b) {
  const Unlocked fusing;
  return detail::apply(operation, {&a, &b});
}

nb::object binary(Operation operation, const Array& self, nb::handle object, bool is_reflected) {
  std::optional<ArrayOperand> other = other_operand(object, self);
  if (!other) return nb::not_implemented();
  return to_python(is_reflected ? applied(operation, std::move(*other), self)
                                : applied(operation, self, std::move(*other)));
}

nb::object in_place(Operation operation, nb::handle self, nb::handle object) {
  const Array target = from_python<Output>(self);
  std::optional<ArrayOperand> other = take_temporary(object);
  if (!other) other = other_operand(object, target);
  if (!other) return nb::not_implemented();
  {
    const Unlocked launching;
    ArrayOperand own(target);
    Array result = detail::apply(operation, {&own, &*other});
    if (result.ndim() != target.ndim()) {
      fail<ValueError>("an array of shape {} cannot take a result of shape {} in place", target.shape(),
                       result.shape());
    }
    target.assign(std::move(result));
  }
  return nb::borrow(self);
}

}  // namespace

void bind_operators(ArrayClass& type) {
  using Self = const Boxed<Array>&;
  const auto define = [&](const std::string& name, const char* result, auto function) {
    const std::string signature = fmt::format("def __{}__(self, other: object, /) -> {}", name, result);
    type.def(fmt::format("__{}__", name).c_str(), function, nb::sig(signature.c_str()), nb::arg().none());
  };
  const auto define_binary = [&](const std::string& name, Operation operation, bool is_reflected) {
    const bool is_equality = operation == Operation::equal || operation == Operation::not_equal;
    define(name, is_equality ? "typing.Any" : "treadle._array.Array",
           [=](Self self, nb::handle other) { return binary(operation, self.value, other, is_reflected); });
  };

  const std::pair<std::string, Operation> arithmetic[] = {
      {"add", Operation::add},         {"sub", Operation::subtract},          {"mul", Operation::multiply},
      {"truediv", Operation::divide},  {"floordiv", Operation::floor_divide}, {"mod", Operation::mod},
      {"pow", Operation::pow},         {"and", Operation::bitwise_and},       {"or", Operation::bitwise_or},
      {"xor", Operation::bitwise_xor}, {"lshift", Operation::left_shift},     {"rshift", Operation::right_shift}};
  for (const auto& entry : arithmetic) {
    const Operation operation = entry.second;
    define_binary(entry.first, operation, false);
    define_binary("r" + entry.first, operation, true);
    define("i" + entry.first, "treadle._array.Array",
           [=](nb::handle self, nb::handle other) { return in_place(operation, self, other); });
  }

  const std::pair<std::string, Operation> comparisons[] = {
      {"eq", Operation::equal},      {"ne", Operation::not_equal}, {"lt", Operation::less},
      {"le", Operation::less_equal}, {"gt", Operation::greater},   {"ge", Operation::greater_equal}};
  for (const auto& [name, operation] : comparisons) define_binary(name, operation, false);

  type.def(
          "__neg__", [](Self self) { return -self.value; }, unlocked)
      .def(
          "__invert__", [](Self self) { return ~self.value; }, unlocked)
      .def(
          "__abs__", [](Self self) { return abs(self.value); }, unlocked)
      .def(
          "__pos__", [](Self self) { return self.value.astype(self.value.dtype()); }, unlocked);
}

}  // namespace treadle::python

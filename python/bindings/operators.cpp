// Python's operators on arrays. Small calls spend most of their time here, so none of it is written in Python.

#include "lang/operations.hpp"
#include "operands.hpp"
#include "scalars.hpp"

namespace treadle::python {
namespace {

using detail::Operation;

/// False for an object that may know better what to do with an array.
bool is_operand(nb::handle object) {
  PyObject* other = object.ptr();
  return unboxed<Array>(object) != nullptr || PyFloat_Check(other) || PyLong_Check(other) || PyComplex_Check(other) ||
         nb::cast<bool>(imported<"treadle._operands", "is_array_like">()(object));
}

/// As in `[0] * a.max()`.
bool repeats_sequence(Operation operation, nb::handle self, nb::handle other) {
  return operation == Operation::multiply && (PyList_Check(other.ptr()) || PyTuple_Check(other.ptr())) &&
         is_scalar(self);
}

nb::object binary(Operation operation, nb::handle self, nb::handle other, bool is_reflected) {
  if (!is_operand(other) || repeats_sequence(operation, self, other)) return nb::not_implemented();
  return scalar_if_no_axes(to_python(is_reflected ? applied(operation, other, self) : applied(operation, self, other)));
}

/// NumPy's `same_kind`, under which a signed integer does not go into an unsigned one.
bool keeps_or_raises_kind(DType from, DType to) {
  return detail::lane_type(from).kind() <= detail::lane_type(to).kind();
}

/// It is computed at once, or `t += dt` in a loop would need a longer kernel at each step.
nb::object replacement(Operation operation, nb::handle scalar, nb::handle other) {
  nb::object result = binary(operation, scalar, other, false);
  if (const Array* array = unboxed<Array>(result); array != nullptr && array->ndim() == 0) {
    const Unlocked launching;
    array->evaluate();
  }
  return result;
}

nb::object in_place(Operation operation, nb::handle self, nb::handle other) {
  if (is_scalar(self)) return replacement(operation, self, other);
  const Array target = from_python<Output>(self);
  if (!is_operand(other)) return nb::not_implemented();
  Array result = applied(operation, self, other);
  take_temporary(other);
  if (!keeps_or_raises_kind(result.dtype(), target.dtype())) {
    fail<TypeError>("{}: an array of {} cannot take a result of {} in place; convert the other operand with astype",
                    name_of(operation), target.dtype(), result.dtype());
  }
  if (result.shape() != target.shape()) {
    fail<ValueError>("{}: an array of shape {} cannot take a result of shape {} in place", name_of(operation),
                     target.shape(), result.shape());
  }
  {
    const Unlocked launching;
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
           [=](nb::handle self, nb::handle other) { return binary(operation, self, other, is_reflected); });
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
          "__neg__", [](Self self) { return -self.value; }, unlocked, gives_scalars)
      .def(
          "__invert__", [](Self self) { return ~self.value; }, unlocked, gives_scalars)
      .def(
          "__abs__", [](Self self) { return abs(self.value); }, unlocked, gives_scalars)
      .def(
          "__pos__", [](Self self) { return self.value.astype(self.value.dtype()); }, unlocked, gives_scalars);
}

}  // namespace treadle::python

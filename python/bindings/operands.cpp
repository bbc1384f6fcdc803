#include "operands.hpp"

namespace treadle::python {
namespace {

using detail::Operation;

/// Whether this is a Python integer that neither int64 nor uint64 holds.
bool is_huge(nb::handle object) {
  if (!PyLong_Check(object.ptr())) return false;
  int overflow = 0;
  PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  return overflow < 0 || (overflow > 0 && object > nb::int_(UINT64_MAX));
}

DType dtype_of(const ArrayOperand& operand) {
  return operand.code ? Array(operand.code).dtype() : operand.scalar.dtype();
}

bool takes_only_reals(Operation operation) {
  using enum Operation;
  return operation == divide || operation == atan2 || operation == hypot || operation == copysign ||
         operation == nextafter;
}

/// Nothing unless `integers` are such. A huge integer compares with all of them as it does with 0.
std::optional<Array> compare_with_huge(Operation operation, nb::handle integers, nb::handle huge, bool is_huge_first) {
  constexpr int comparisons[] = {Py_EQ, Py_NE, Py_LT, Py_LE, Py_GT, Py_GE};
  const Array array = array_from(integers, std::nullopt);
  if (array.dtype().kind() > Kind::signed_integer) return std::nullopt;
  const nb::int_ zero(0);
  nb::handle left = zero, right = huge;
  if (is_huge_first) std::swap(left, right);
  const int holds = PyObject_RichCompareBool(
      left.ptr(), right.ptr(), comparisons[static_cast<int>(operation) - static_cast<int>(Operation::equal)]);
  if (holds < 0) throw nb::python_error();
  const Unlocked launching;
  return full(array.shape(), holds == 1, bool_, array.device());
}

}  // namespace

OperandList operands_from(std::initializer_list<nb::handle> objects, std::optional<Device> device, bool makes_reals) {
  for (const nb::handle object : objects) {
    if (const Array* array = device ? nullptr : unboxed<Array>(object)) device = array->device();
  }
  OperandList operands;
  size_t huge_count = 0;
  for (const nb::handle object : objects) {
    const bool huge = is_huge(object);
    huge_count += huge;
    operands.push_back(huge ? operand_from(nb::float_(object), device) : operand_from(object, device));
  }
  const auto is_floating = [](const ArrayOperand& operand) { return dtype_of(operand).is_floating(); };
  if (huge_count > 0 && !makes_reals && std::ranges::count_if(operands, is_floating) == huge_count) {
    throw std::overflow_error("beside integers, a Python integer must fit 64 bits; convert it with float()");
  }
  return operands;
}

Array applied(Operation operation, nb::handle a, nb::handle b) {
  if (operation >= Operation::equal && operation <= Operation::greater_equal && is_huge(a) != is_huge(b)) {
    std::optional<Array> answer =
        is_huge(a) ? compare_with_huge(operation, b, a, true) : compare_with_huge(operation, a, b, false);
    if (answer) return std::move(*answer);
  }
  OperandList operands = operands_from({a, b}, std::nullopt, takes_only_reals(operation));
  const Unlocked fusing;
  return detail::apply(operation, {&operands[0], &operands[1]});
}

}  // namespace treadle::python

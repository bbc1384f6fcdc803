#include "argument.hpp"

#include "callable.hpp"
#include "connection.hpp"

namespace treadle::python {
namespace {

/// Nothing for an object that only the package's Python understands.
std::optional<Argument> as_argument(nb::handle object) {
  if (const Array* array = unboxed<Array>(object)) return *array;
  if (std::optional<Scalar> scalar = as_scalar(object)) return std::move(*scalar);
  if (const Source* source = unboxed<Source>(object)) return *source;
  if (const Sink* sink = unboxed<Sink>(object)) return *sink;
  if (nb::isinstance<Local>(object)) return from_python<Local>(object);
  if (nb::isinstance<Connection>(object)) return nb::cast<const Connection&>(object).argument;
  return std::nullopt;
}

std::optional<Device> first_device(const nb::tuple& objects) {
  for (const nb::handle object : objects) {
    if (const Array* array = unboxed<Array>(object)) return array->device();
  }
  return std::nullopt;
}

}  // namespace

Argument argument_from(nb::handle object, std::optional<Device> device) {
  if (std::optional<Argument> argument = as_argument(object)) return std::move(*argument);
  const nb::object made = imported<"treadle._algorithms.operands", "to_argument">()(object, to_python(device));
  if (std::optional<Argument> argument = as_argument(made)) return std::move(*argument);
  fail<TypeError>("an argument cannot be {}", type_of(object));
}

Arguments Convert<Arguments>::from(nb::handle sequence) {
  if (!PyTuple_Check(sequence.ptr()) && !PyList_Check(sequence.ptr())) {
    fail<TypeError>("the arguments must be a list or tuple, not {}", type_of(sequence));
  }
  const nb::tuple objects(sequence);
  Arguments arguments;
  arguments.reserve(objects.size());
  for (const nb::handle object : objects) {
    std::optional<Argument> argument = as_argument(object);
    arguments.push_back(argument ? std::move(*argument) : argument_from(object, first_device(objects)));
  }
  return arguments;
}

Sink Convert<Sink>::from(nb::handle object) {
  if (const Sink* sink = unboxed<Sink>(object)) return *sink;
  if (const Array* array = unboxed<Array>(object)) {
    // A lazy array is computed here.
    const Unlocked computing;
    return *array;
  }
  return nb::cast<Boxed<Sink>>(imported<"treadle._algorithms.operands", "to_sink">()(object)).value;
}

Operator Convert<Operator>::from(nb::handle object) {
  if (const Operator* op = unboxed<Operator>(object)) return *op;
  return nb::cast<Boxed<Operator>>(imported<"treadle._algorithms.operators", "to_operator">()(object)).value;
}

void bind_arguments(nb::module_& module) {
  nb::class_<Local>(module, "Local", "Local memory for a kernel, sized by the call.")
      .def(
          "__init__",
          [](Local* self, int64_t count, DType dtype) {
            new (self) Local{count, dtype};
          },
          "count"_a, "dtype"_a, "Room for `count` elements in each group.")
      .def_ro("count", &Local::count, "The number of elements.")
      .def_prop_ro(
          "dtype", [](const Local& local) { return local.dtype; }, "Their type.");

  nb::class_<Boxed<Sink>>(module, "Sink").def_static("of", [](const Sink& sink) { return sink; });

  nb::class_<Boxed<Operator>>(module, "Operator")
      .def_static("plus", &Operator::plus)
      .def_static("times", &Operator::times)
      .def_static("minimum", &Operator::minimum)
      .def_static("maximum", &Operator::maximum)
      .def_static("bitwise_and", &Operator::bitwise_and)
      .def_static("bitwise_or", &Operator::bitwise_or)
      .def_static("bitwise_xor", &Operator::bitwise_xor)
      .def_static(
          "of_snippet",
          [](const Snippet& snippet, const Arguments& arguments, const Source& neutral) {
            return Operator(snippet, arguments, neutral);
          },
          unlocked)
      .def_static(
          "of_function",
          [](const detail::Callable& combine, const Source& neutral) { return Operator(combine, neutral); }, unlocked)
      .def("commutative", [](const Boxed<Operator>& op) { return op.value.commutative(); });
}

}  // namespace treadle::python

// Recorded plans, and the scalars that stand for their parameters.

#include "argument.hpp"
#include "core/symbols.hpp"
#include "exchange.hpp"
#include "treadle/plan/plan.hpp"

namespace treadle::python {
namespace {

/// A Python number if it is weak, and else a NumPy scalar.
nb::object host_number(const Scalar& value, bool is_weak) {
  if (!is_weak) return to_python(value);
  return value.dtype() == float64 ? nb::float_(value.as<double>()) : to_python(value).attr("item")();
}

Scalar derive_by(nb::object formula, const std::vector<Scalar>& stand_ins) {
  const nb::handle function = formula;
  const auto compute = [function, owner = make_owner(std::move(formula)), stand_ins](std::span<const Scalar> values) {
    const nb::gil_scoped_acquire gil;
    nb::list numbers;
    for (size_t k = 0; k < values.size(); ++k) numbers.append(host_number(values[k], stand_ins[k].is_weak()));
    return from_python<Scalar>(function(*numbers));
  };
  return detail::derive(compute, stand_ins);
}

Plan record_plan(nb::handle function, const Arguments& examples, const std::vector<std::string>& names) {
  const auto body = [&](std::span<const Argument> parameters) {
    const nb::gil_scoped_acquire gil;
    nb::list objects;
    for (const Argument& parameter : parameters)
      objects.append(parameter.code ? to_python(parameter.array()) : to_python(parameter.scalar));
    return from_python<std::vector<Array>>(function(*objects));
  };
  const Unlocked recording;
  return {body, examples, names};
}

}  // namespace

void bind_plans(nb::module_& module) {
  using StandIn = const Boxed<Scalar>&;
  nb::class_<Boxed<Scalar>>(module, "StandInBase")
      .def_prop_ro(
          "dtype", [](StandIn self) { return self.value.dtype(); }, "The type of its values.")
      .def_prop_ro("_is_weak", [](StandIn self) { return self.value.is_weak(); })
      .def_prop_ro(
          "_example",
          [](StandIn self) { return host_number(detail::Symbols::example_of(self.value), self.value.is_weak()); })
      .def(
          "_array", [](StandIn self) { return full({}, self.value, self.value.dtype()); }, unlocked);
  module.def("derive", &derive_by);

  nb::class_<Plan>(module, "Plan")
      .def_static("record", &record_plan)
      .def(
          "replay", [](const Plan& plan, Arguments arguments) { return plan.call(arguments); }, unlocked)
      .def_prop_ro("device", &Plan::device)
      .def_prop_ro("launches", &Plan::launches)
      .def_prop_ro("temporary_bytes", &Plan::temporary_bytes);
}

}  // namespace treadle::python

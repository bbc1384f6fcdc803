// Computations and transformations. `treadle.computations` gives them their classes.

#include <map>

#include "argument.hpp"
#include "callable.hpp"
#include "connection.hpp"
#include "exchange.hpp"
#include "lang/builder.hpp"
#include "plan/computations/typed.hpp"
#include "treadle/plan/stock.hpp"
#include "treadle/plan/typed.hpp"

namespace treadle::python {

namespace tc = computations;

/// From the package's class, whose strides count bytes.
template <>
struct Convert<tc::ArrayType> {
  static constexpr auto name = const_name("typing.Any");
  static tc::ArrayType from(nb::handle type) {
    const auto dtype = from_python<DType>(type.attr("dtype"));
    Strides strides = from_python<Strides>(type.attr("strides"));
    for (int64_t& stride : strides) stride /= dtype.size();
    return {from_python<Shape>(type.attr("shape")), dtype, strides,
            from_python<std::optional<int64_t>>(type.attr("offset"))};
  }
  static nb::object to(const tc::ArrayType& type) {
    Strides strides = type.strides;
    for (int64_t& stride : strides) stride *= type.dtype.size();
    return nb::make_tuple(type.shape, type.dtype, strides, type.offset);
  }
};

/// As a tuple of its name, the number of its role, its type and its default.
template <>
struct Convert<tc::Parameter> {
  static constexpr auto name = const_name("tuple[str, int, typing.Any, typing.Any]");
  static tc::Parameter from(nb::handle parts) {
    return {from_python<std::string>(parts[0]), static_cast<tc::Role>(from_python<int>(parts[1])),
            from_python<tc::ArrayType>(parts[2]), from_python<std::optional<Scalar>>(parts[3])};
  }
  static nb::object to(const tc::Parameter& parameter) {
    return nb::make_tuple(parameter.name, static_cast<int>(parameter.role), parameter.type, parameter.default_value);
  }
};

namespace {

using Objects = nb::typed<nb::tuple, nb::object, nb::ellipsis>;
using Keywords = nb::typed<nb::dict, nb::str, nb::object>;

/// `prepare(views, rank)` gets a View for each array and None for each scalar. It gives a function and its arguments,
/// with an Ellipsis for each scalar and then for each index.
detail::Callable element_lambda(const tc::Signature& signature, nb::handle function, nb::handle prepare) {
  detail::Callable lambda;
  lambda.where = from_python<detail::Callable>(function).where;
  lambda.has_captures = true;
  lambda.takes_view = {false};
  for (const tc::Parameter& parameter : signature) lambda.takes_view.push_back(parameter.role != tc::Role::scalar);
  lambda.body = [prepare, owner = make_owner(nb::borrow(prepare))](std::span<const detail::Traced> given) {
    const nb::gil_scoped_acquire gil;
    nb::list views;
    std::vector<detail::Traced> values;
    for (const detail::Traced& one : given.subspan(1)) {
      views.append(one.view ? to_python(*one.view) : nb::none());
      if (!one.view) values.push_back(one);
    }
    const tc::Position position(given[0].value);
    for (const Operand& index : position.indices()) values.emplace_back(index.value);
    const nb::object call = prepare(views, position.ndim());
    return callable_with(call[0], nb::tuple(call[1]), nb::dict(), values.size()).body(values);
  };
  return lambda;
}

/// The function gets a Scalar, or a Connection with its Source and Sink, for each parameter.
tc::Computation::Body computation_body(const tc::Signature& signature, nb::handle function) {
  return [signature, function, owner = make_owner(nb::borrow(function))](const tc::Arguments& given) {
    const nb::gil_scoped_acquire gil;
    nb::list objects;
    for (const tc::Parameter& parameter : signature) {
      const std::string& name = parameter.name;
      objects.append(parameter.role == tc::Role::scalar
                         ? to_python(given.scalar(name))
                         : nb::make_tuple(Connection{given[name]},
                                          parameter.is_input() ? to_python(given.source(name)) : nb::none(),
                                          parameter.is_output() ? to_python(given.sink(name)) : nb::none()));
    }
    function(objects);
  };
}

template <class Target>
void call_by_names(const Target& target, const Objects& objects, const Keywords& keywords,
                   std::optional<Device> device) {
  std::vector<tc::Named> arguments;
  for (const nb::handle object : objects) arguments.emplace_back(argument_from(object, device));
  for (const auto [name, object] : keywords)
    arguments.emplace_back(from_python<std::string>(name), argument_from(object, device));
  const Unlocked running;
  target.call(arguments);
}

void bind_computation_classes(nb::module_& module) {
  const nb::class_<Connection> connection(module, "Connection");
  nb::class_<tc::Transformation>(module, "Transformation")
      .def_static("of",
                  [](const tc::Signature& signature, nb::handle function, nb::handle prepare) {
                    return tc::Transformation(signature, element_lambda(signature, function, prepare));
                  })
      .def("signature", &tc::Transformation::signature)
      .def(
          "pure_parallel",
          [](const tc::Transformation& self, const std::optional<Shape>& guide) { return pure_parallel(self, guide); },
          unlocked);

  nb::class_<tc::Compiled>(module, "Compiled")
      .def("signature", &tc::Compiled::signature)
      .def("device", &tc::Compiled::device)
      .def("launches", &tc::Compiled::launches)
      .def("temporary_bytes", &tc::Compiled::temporary_bytes)
      .def("call", [](const tc::Compiled& self, const Objects& objects, const Keywords& keywords) {
        call_by_names(self, objects, keywords, self.device());
      });

  nb::class_<tc::Computation>(module, "Computation")
      .def_static("of",
                  [](const tc::Signature& signature, nb::handle body, std::string name, bool in_place) {
                    return tc::Computation(signature, computation_body(signature, body), {std::move(name), in_place});
                  })
      .def_static("pure_parallel",
                  [](const tc::Signature& signature, nb::handle function, nb::handle prepare,
                     const std::optional<Shape>& guide) {
                    const detail::Callable lambda = element_lambda(signature, function, prepare);
                    const Unlocked tracing;
                    return pure_parallel(signature, lambda, guide);
                  })
      .def("signature", &tc::Computation::signature)
      .def("parameter", &tc::Computation::operator[])
      .def(
          "connect",
          [](const tc::Computation& self, const std::string& parameter, const tc::Transformation& transformation,
             const std::string& connector, const std::vector<std::pair<std::string, std::string>>& names) {
            return self.connect(parameter, transformation, connector, {names.begin(), names.end()});
          },
          unlocked)
      .def("with_layout",
           [](const tc::Computation& self, const std::string& parameter, const tc::ArrayType& type) {
             return self.with_layout(parameter, type.strides, type.offset);
           })
      .def(
          "compile", [](const tc::Computation& self, DeviceLike device) { return self.compile(device); }, unlocked)
      .def("call", &call_by_names<tc::Computation>);
}

void bind_standard_transformations(nb::module_& module) {
  namespace standard = tc::transformations;
  module.def("copy_transformation", &standard::copy)
      .def("broadcast_transformation", &standard::broadcast)
      .def("cast_transformation", &standard::cast)
      .def("split_transformation", &standard::split_complex)
      .def("combine_transformation", &standard::combine_complex)
      .def("discard_transformation", &standard::discard)
      .def("term_transformation", [](std::string_view name, const tc::ArrayType& type,
                                     const std::optional<Scalar>& constant, DType dtype) {
        static const std::map<std::string_view, decltype(&standard::add)> makers = {{"add", standard::add},
                                                                                    {"multiply", standard::multiply},
                                                                                    {"divide", standard::divide},
                                                                                    {"abs_power", standard::abs_power},
                                                                                    {"fill", standard::fill}};
        return makers.at(name)(type, constant ? standard::Term(*constant) : standard::Term(dtype));
      });
}

void bind_stock_computations(nb::module_& module) {
  using Type = const tc::ArrayType&;
  module.def("transpose_computation", &tc::transpose)
      .def("reduce_computation", &tc::reduce)
      .def("scan_computation", &tc::scan)
      .def("exclusive_scan_computation", &tc::exclusive_scan)
      .def("norm_computation", &tc::norm)
      .def("roll_computation", &tc::roll)
      .def("fftshift_computation", &tc::fftshift)
      .def("matmul_computation",
           [](Type a, Type b, bool transpose_a, bool transpose_b) {
             return tc::matmul(a, b, {transpose_a, transpose_b});
           })
      .def("fft_computation",
           [](Type type, const Axes& axes, int norm) { return tc::fft(type, axes, static_cast<fft::Norm>(norm)); })
      .def(
          "harmonic_computation",
          [](Type modes, const Axes& axes, int order, bool inverse) {
            return tc::harmonic_transform(modes, {axes, order, inverse});
          },
          unlocked)
      .def(
          "harmonic_grid",
          [](int64_t modes, int order) {
            tc::HarmonicGrid grid = tc::harmonic_grid(modes, order);
            return std::vector{std::move(grid.points), std::move(grid.weights)};
          },
          unlocked)
      .def(
          "random_computation",
          [](Type type, const Boxed<random::Distribution>& distribution, const random::Generator& generator) {
            return tc::random_fill(type, distribution.value, generator);
          },
          unlocked);
}

Value typed_function(const Builder& builder, std::string_view name, const std::vector<Value>& values, DType result) {
  namespace typed = tc::typed;
  static const std::map<std::string_view, decltype(&typed::exp)> unary = {{"cast", typed::cast},
                                                                          {"conj", typed::conj},
                                                                          {"norm", typed::norm},
                                                                          {"exp", typed::exp},
                                                                          {"polar_unit", typed::polar_unit}};
  const std::vector<Operand> x = builder.operands(values);
  if (name == "add" || name == "mul") return (name == "add" ? typed::add : typed::mul)(x, result);
  if (x.size() == 1) return unary.at(name)(x[0], result);
  return (name == "div" ? typed::div : name == "pow" ? typed::pow : typed::polar)(x.at(0), x.at(1), result);
}

}  // namespace

void bind_computations(nb::module_& module) {
  bind_computation_classes(module);
  bind_standard_transformations(module);
  bind_stock_computations(module);
  module.def("checked_array_type", [](const tc::ArrayType& type) { return type; });
  module.def("typed_function", &typed_function);
  detail::warn_of_lost_imaginary_part = [](const std::string& message) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_WarnEx(imported<"numpy.exceptions", "ComplexWarning">().ptr(), message.c_str(), 1) != 0)
      throw nb::python_error();
  };
}

}  // namespace treadle::python

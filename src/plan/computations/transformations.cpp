// The standard transformations.

#include "core/fail.hpp"
#include "core/finer_errors.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/plan/transformation.hpp"
#include "treadle/plan/typed.hpp"

namespace treadle::computations::transformations {
namespace {

using detail::fail;

/// `formula(x, term)` of each element.
Transformation with_term(const ArrayType& from, const ArrayType& to, const Term& term,
                         const std::function<Value(const Operand&, const Operand&)>& formula) {
  Signature signature = {output("output", to), input("input", from)};
  if (const Scalar* constant = std::get_if<Scalar>(&term)) {
    return {signature,
            [=, value = *constant](const Position& i, View out, View in) { out[i] = formula(in[i], value); }};
  }
  signature.push_back(scalar("value", std::get<DType>(term)));
  return {signature, [=](const Position& i, View out, View in, Value value) { out[i] = formula(in[i], value); }};
}

ArrayType parts_of(const ArrayType& type, std::string_view name) {
  if (type.dtype.kind() != Kind::complex) fail<TypeError>("{}: the type is {}, but must be complex", name, type.dtype);
  return {type.shape, type.dtype.element()};
}

}  // namespace

Transformation copy(const ArrayType& type) {
  return {{output("output", type), input("input", type)}, [](const Position& i, View out, View in) { out[i] = in[i]; }};
}

Transformation broadcast(const ArrayType& type, const Shape& shape) {
  if (!(detail::broadcast_shapes(type.shape, shape) == shape))
    fail<ValueError>("broadcast: the shape {} does not broadcast to {}", type.shape, shape);
  return {
      {output("output", {shape, type.dtype}), input("input", type)},
      [own = type.shape, repeats = element_count(shape) != element_count(type.shape)](const Position& i, View out,
                                                                                      View in) {
        if (repeats && i.ndim() != out.ndim())
          fail<TypeError>("broadcast: it must run once for each element of its output, so it can only feed an input");
        std::vector<Operand> indices;
        for (int axis = -in.ndim(); axis < 0; ++axis) indices.emplace_back(own.end()[axis] == 1 ? 0 : i[axis]);
        out[i] = in.at(indices);
      }};
}

Transformation cast(const ArrayType& type, DType dtype) {
  return {{output("output", {type.shape, dtype}), input("input", type)},
          [](const Position& i, View out, View in) { out[i] = typed::cast(in[i], out.dtype()); }};
}

Transformation add(const ArrayType& type, const Term& term) {
  return with_term(type, type, term, [](const Operand& x, const Operand& y) {
    return typed::add({x, y}, x.value.dtype());
  });
}

Transformation multiply(const ArrayType& type, const Term& term) {
  return with_term(type, type, term, [](const Operand& x, const Operand& y) {
    return typed::mul({x, y}, x.value.dtype());
  });
}

Transformation divide(const ArrayType& type, const Term& term) {
  // Sums and products may wrap, but a divisor that did would give another quotient.
  if (const Scalar* constant = std::get_if<Scalar>(&term); constant != nullptr && !detail::fits(*constant, type.dtype))
    fail<detail::OverflowError>("divide: the type is {}, which cannot hold {}; cast first", type.dtype,
                                to_string(*constant));
  return with_term(type, type, term,
                   [](const Operand& x, const Operand& y) { return typed::div(x, y, x.value.dtype()); });
}

Transformation abs_power(const ArrayType& type, const Term& term) {
  if (!type.dtype.is_number()) fail<TypeError>("abs_power: the type is {}, but must be a number", type.dtype);
  const DType real = type.dtype.is_floating() ? detail::real_type(type.dtype) : float64;
  const Scalar* constant = std::get_if<Scalar>(&term);
  const double known = constant != nullptr && !constant->is_stand_in() ? constant->as<double>() : 0;
  return with_term(type, {type.shape, real}, term, [=](const Operand& x, const Operand& p) {
    if (known == 2) return typed::norm(x, real);
    const Value magnitude = abs(x.value.dtype().is_floating() ? x.value : treadle::cast(x, real));
    return known == 1 ? magnitude : typed::pow(magnitude, p, real);
  });
}

Transformation split_complex(const ArrayType& type) {
  const ArrayType part = parts_of(type, "split_complex");
  return {{output("real", part), output("imag", part), input("input", type)},
          [](const Position& i, View re, View im, View in) { re[i] = real(in[i]), im[i] = imag(in[i]); }};
}

Transformation combine_complex(const ArrayType& type) {
  const ArrayType part = parts_of(type, "combine_complex");
  return {{output("output", type), input("real", part), input("imag", part)},
          [](const Position& i, View out, View re, View im) { out[i] = complex(re[i], im[i]); }};
}

Transformation discard(const ArrayType& type) {
  return {{input("input", type)}, [](const Position& /*i*/, View /*in*/) {}};
}

Transformation fill(const ArrayType& type, const Term& term) {
  const auto store = [](const Position& i, View out, Value value) {
    out[i] = value.dtype() == out.dtype() ? value : typed::cast(value, out.dtype());
  };
  if (const DType* dtype = std::get_if<DType>(&term)) return {{output("output", type), scalar("value", *dtype)}, store};
  const Scalar value = detail::convert_argument(std::get<Scalar>(term), type.dtype, [] { return "fill: the output"; });
  return {{output("output", type)}, [=](const Position& i, View out) { store(i, out, value); }};
}

}  // namespace treadle::computations::transformations

#include "treadle/plan/stock.hpp"

#include <cmath>

#include "algorithms/axes/order.hpp"
#include "array/views.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/algorithms/scan.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/plan/plan.hpp"

namespace treadle::computations {
namespace {

using detail::checked_axes;
using detail::fail;

/// One call from "input" to "output".
Computation one_call(std::string name, const ArrayType& to, const ArrayType& from,
                     const std::function<void(Source, const Sink&)>& call) {
  return {{output("output", to), input("input", from)},
          [call](const Arguments& given) { call(given.source("input"), given.sink("output")); },
          {std::move(name), true}};
}

/// Nests a computation whose "results" and "values" become "output" and "input", so that its tree takes up no names.
Computation sealed(std::string name, const Signature& signature, const Computation& inner) {
  const auto body = [inner, signature](const Arguments& given) {
    std::vector<Named> arguments = {{"results", given["output"]}, {"values", given["input"]}};
    for (size_t k = 2; k < signature.size(); ++k) arguments.emplace_back(signature[k].name, given[signature[k].name]);
    inner.call(arguments);
  };
  return {signature, body, {std::move(name), true}};
}

ArrayType dense(const ArrayType& type) { return {type.shape, type.dtype}; }

void require_numbers(const ArrayType& type, std::string_view name) {
  if (!type.dtype.is_number()) fail<TypeError>("{}: it needs numbers, not {}", name, type.dtype);
}

Shape reduced_shape(const Shape& shape, const Axes& axes, std::string_view name) {
  const detail::AxisList chosen = checked_axes(axes, shape, name);
  Shape result;
  for (int axis = 0; axis < static_cast<int>(shape.size()); ++axis) {
    const bool is_reduced = detail::contains(chosen, axis);
    if (!is_reduced || axes.keeps_dims()) result.push_back(is_reduced ? 1 : shape[axis]);
  }
  return result;
}

/// Moves each of the axes by `shift_for(extent, control)`, which may be any integer.
Computation shifted(std::string name, const ArrayType& type, const Axes& axes, const Parameter& control,
                    int64_t (*shift_for)(int64_t extent, int64_t control)) {
  const detail::AxisList chosen = checked_axes(axes, type.shape, name);
  const Signature arrays = {output("output", dense(type)), input("input", type)};
  Signature outer = arrays, inner = arrays;
  outer.push_back(control);
  for (const int axis : chosen) inner.push_back(scalar(fmt::format("shift{}", axis), int64));

  detail::Callable code;
  code.takes_view = {false, true, true};
  code.takes_view.resize(1 + inner.size());
  code.body = [chosen](std::span<const detail::Traced> given) {
    // NOLINTBEGIN(bugprone-unchecked-optional-access): the Callable has checked
    const View out = *given[1].view, in = *given[2].view;
    // NOLINTEND(bugprone-unchecked-optional-access)
    const Position i(given[0].value);
    std::vector<Operand> from = i.indices();
    for (size_t k = 0; k < chosen.size(); ++k) {
      const Value moved = i[chosen[k]] - given[3 + k].value;
      from[chosen[k]] = where(moved < 0, moved + in.shape(chosen[k]), moved);
    }
    out[i] = in.at(from);
    return Value();
  };
  const auto body = [=, move = pure_parallel(inner, code)](const Arguments& given) {
    std::vector<Named> arguments = {Named(given["output"]), Named(given["input"])};
    for (const int axis : chosen) {
      const int64_t extent = std::max<int64_t>(type.shape[axis], 1);
      const auto within = [=](int64_t value) {
        const int64_t rest = shift_for(extent, value) % extent;
        return rest < 0 ? rest + extent : rest;
      };
      arguments.emplace_back(derive(within, given.scalar(control.name)));
    }
    move.call(arguments);
  };
  return {outer, body, {std::move(name), true}};
}

Shape batch_of(const Shape& shape) { return {shape.begin(), shape.end() - 2}; }

Shape with_last_two(Shape batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

}  // namespace

Computation transpose(const ArrayType& type, const std::vector<int>& axes) {
  Shape shape;
  for (const int axis : detail::checked_permutation(axes, type.shape)) shape.push_back(type.shape[axis]);
  return one_call("transpose", {shape, type.dtype}, type,
                  [=](Source from, const Sink& to) { transpose_copy(std::move(from), axes, to); });
}

Computation reduce(const ArrayType& type, const Operator& op, const Axes& axes) {
  return one_call("reduce", {reduced_shape(type.shape, axes, "reduce"), type.dtype}, type,
                  [=](Source from, const Sink& to) { treadle::reduce(std::move(from), op, axes, to); });
}

Computation scan(const ArrayType& type, const Operator& op, const Axes& axes) {
  checked_axes(axes, type.shape, "scan");
  return one_call("scan", dense(type), type,
                  [=](Source from, const Sink& to) { treadle::scan(std::move(from), op, to, {axes}); });
}

Computation exclusive_scan(const ArrayType& type, const Operator& op, const Axes& axes) {
  checked_axes(axes, type.shape, "exclusive_scan");
  return one_call("exclusive_scan", dense(type), type,
                  [=](Source from, const Sink& to) { treadle::exclusive_scan(std::move(from), op, to, {axes}); });
}

Computation norm(const ArrayType& type, double p, const Axes& axes) {
  require_numbers(type, "norm");
  if (!(p > 0)) fail<ValueError>("norm: p is {}, but must be positive", p);
  const bool is_largest = std::isinf(p);
  const Transformation power = transformations::abs_power(type, is_largest ? 1 : p);
  const ArrayType terms = power.signature()[0].type, totals(reduced_shape(type.shape, axes, "norm"), terms.dtype);
  const Transformation root({output("output", totals), input("input", totals)},
                            [=](const Position& i, View out, View in) {
                              // No values have a largest magnitude of 0.
                              out[i] = is_largest ? maximum(in[i], 0) : p == 2 ? sqrt(in[i]) : pow(in[i], 1 / p);
                            });
  return sealed("norm", {output("output", totals), input("input", type)},
                reduce(terms, is_largest ? Operator::maximum() : Operator::plus(), axes)
                    .connect("input", power, "output", {{"input", "values"}})
                    .connect("output", root, "input", {{"output", "results"}}));
}

Computation matmul(const ArrayType& a, const ArrayType& b, const MatmulOptions& options) {
  require_numbers(a, "matmul");
  require_numbers(b, "matmul");
  if (a.shape.size() < 2 || b.shape.size() < 2)
    fail<ValueError>("matmul: 'a' has the shape {} and 'b' {}, but each needs two axes", a.shape, b.shape);
  const auto extent = [](const ArrayType& type, bool is_last) { return type.shape.end()[is_last ? -1 : -2]; };
  if (extent(a, !options.transpose_a) != extent(b, options.transpose_b)) {
    fail<ValueError>("matmul: 'a' has {} columns, but 'b' has {} rows", extent(a, !options.transpose_a),
                     extent(b, options.transpose_b));
  }
  const std::optional<Shape> common = detail::broadcast_shapes(batch_of(a.shape), batch_of(b.shape));
  if (!common && element_count(batch_of(a.shape)) != element_count(batch_of(b.shape))) {
    fail<ValueError>("matmul: the batches of 'a', {}, and of 'b', {}, neither broadcast nor have one size",
                     batch_of(a.shape), batch_of(b.shape));
  }
  const Shape batch = common.value_or(batch_of(a.shape));
  const Shape b_shape = common ? b.shape : with_last_two(batch, extent(b, false), extent(b, true));
  const ArrayType product(with_last_two(batch, extent(a, options.transpose_a), extent(b, !options.transpose_b)),
                          result_type(a.dtype, b.dtype));
  const auto body = [=](const Arguments& given) {
    treadle::matmul(given.source("a"), Source(detail::reshaped(given.source("b").code(), b_shape)),
                    given.sink("output"), options);
  };
  return {{output("output", product), input("a", a), input("b", b)}, body, {"matmul", true}};
}

Computation roll(const ArrayType& type, const Axes& axes) {
  return shifted("roll", type, axes, scalar("shift", int64), [](int64_t /*extent*/, int64_t shift) { return shift; });
}

Computation fftshift(const ArrayType& type, const Axes& axes) {
  return shifted("fftshift", type, axes, scalar("inverse", bool_, false),
                 [](int64_t extent, int64_t is_inverse) { return is_inverse != 0 ? -(extent / 2) : extent / 2; });
}

/// The inverse is the conjugate of the transform of the conjugate, so one recording serves both directions.
Computation fft(const ArrayType& type, const Axes& axes, treadle::fft::Norm norm) {
  using treadle::fft::Norm;
  require_numbers(type, "fft");
  double points = 1;
  for (const int axis : checked_axes(axes, type.shape, "fft")) points *= static_cast<double>(type.shape[axis]);
  if (points == 0) fail<ValueError>("fft: the shape {} has no points along an axis to transform", type.shape);
  const ArrayType spectrum(type.shape, type.dtype == float32 || type.dtype == complex64 ? complex64 : complex128);
  const double inverse_gain = norm == Norm::backward ? 1 / points : norm == Norm::forward ? points : 1;

  const auto conjugating = [&](const ArrayType& from, double gain) {
    return Transformation({output("output", spectrum), input("input", from), scalar("inverse", bool_)},
                          [gain](const Position& i, View out, View in, Value is_inverse) {
                            const Value z = cast(in[i], out.dtype()), one = cast(1, out.dtype().element());
                            const Value factor = where(is_inverse, one * gain, one);
                            out[i] = complex(real(z) * factor, imag(z) * where(is_inverse, -factor, factor));
                          });
  };
  const Computation forward = one_call("fft", spectrum, spectrum, [=](const Source& from, const Sink& to) {
    treadle::fft::fftn(from, to, {.axes = axes, .norm = norm});
  });
  return sealed("fft", {output("output", spectrum), input("input", type), scalar("inverse", bool_, false)},
                forward.connect("input", conjugating(type, 1), "output", {{"input", "values"}, {"inverse", "inverse"}})
                    .connect("output", conjugating(spectrum, inverse_gain), "input",
                             {{"output", "results"}, {"inverse", "inverse"}}));
}

Computation random_fill(const ArrayType& type, const random::Distribution& distribution,
                        const random::Generator& generator) {
  // A copy that is thrown away checks the distribution now.
  static_cast<void>(random::Generator(generator).stream(distribution, type.shape, type.dtype));
  const auto body = [=, own = std::make_shared<random::Generator>(generator)](const Arguments& given) {
    const Sink to = given.sink("output");
    if (to.code()->form == detail::Code::Form::stored) return own->fill(distribution, Array(to.code()));
    evaluate(own->stream(distribution, type.shape, type.dtype), to);
  };
  return {{output("output", type)}, body, {"random_fill", true}};
}

}  // namespace treadle::computations

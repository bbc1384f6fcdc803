#include "fmm/problem.hpp"

#include <cmath>
#include <limits>

#include "array/call.hpp"
#include "core/fail.hpp"
#include "fmm/kernel.hpp"
#include "fmm/settings.hpp"
#include "treadle/array/manipulation.hpp"

namespace treadle::detail::multipole {
namespace {

void check_points(const char* label, const char* name, const Array& points, const Array& sources) {
  if (points.ndim() != 2 || points.shape(1) < 2 || points.shape(1) > 3)
    fail<ValueError>("{}: {} has the shape {}; it must be (n, 2) or (n, 3)", label, name, points.shape());
  if (points.shape(1) != sources.shape(1))
    fail<ValueError>("{}: the sources have {} coordinates and the targets {}", label, sources.shape(1),
                     points.shape(1));
  if (points.dtype().kind() > Kind::real)
    fail<TypeError>("{}: {} is {}; it must hold real numbers", label, name, points.dtype());
  if (points.device() != sources.device()) refuse_mixed_devices(label, sources.device(), points.device());
  constexpr int64_t most_points = std::numeric_limits<int32_t>::max() - 1024;
  if (points.shape(0) > most_points)
    fail<ValueError>("{}: there are {} {}; at most {} are possible", label, points.shape(0), name, most_points);
}

void check_kernel(const Problem& problem, const char* name, const KernelState& kernel) {
  if (kernel.family == Family::helmholtz && problem.dimensions == 2 && kernel.wavenumber == 0.0)
    fail<ValueError>("{}: Helmholtz with k = 0 has no kernel in two dimensions; use Laplace", problem.label);
  if (kernel.family != Family::formula || problem.derivatives() < kernel.formulas.size()) return;
  const bool needs_second = problem.derivatives() == 2;
  fail<ValueError>("{}: {} the {} of the {}; give it to fmm.Kernel", problem.label,
                   needs_second          ? "the gradient of dipoles needs"
                   : problem.has_dipoles ? "dipoles need"
                                         : "the gradient needs",
                   needs_second ? "second_derivative" : "derivative", name);
}

/// Numbers of shape (vectors, points, channels) as a view of shape (points, channels, vectors, parts).
Array by_point(const Array& numbers, DType real) {
  Shape shape = numbers.shape();
  shape.push_back(numbers.dtype().size() / real.size());
  return numbers.reshape(numbers.size()).view(real).reshape(shape).transpose({1, 2, 0, 3});
}

}  // namespace

Problem::Problem(const char* label, const fmm::Kernel& kernel, const Array& sources, const fmm::Options& options)
    : label(label),
      kernel(kernel),
      near(options.near),
      has_dipoles(options.dipoles),
      has_gradient(options.gradient),
      device(sources.device()) {
  const Array& targets = options.targets ? *options.targets : sources;
  check_points(label, "sources", sources, sources);
  check_points(label, "targets", targets, sources);
  real = sources.dtype() == float32 && targets.dtype() == float32 ? float32 : float64;
  dimensions = static_cast<int>(sources.shape(1));
  source_count = sources.shape(0), target_count = targets.shape(0);
  check_kernel(*this, "kernel", kernel.state());
  if (!near) return;
  check_kernel(*this, "near kernel", near->kernel.state());
  if (!(near->radius >= 0) || std::isinf(near->radius))
    fail<ValueError>("{}: the near radius is {}; it must be finite and not negative", label, near->radius);
  if (near->kernel.is_complex() && !kernel.is_complex())
    fail<TypeError>("{}: the near kernel is complex and the kernel real; make the near kernel real", label);
}

Shape Problem::leading_axes(const fmm::Weights& weights) const {
  if (weights.dipoles && !has_dipoles)
    fail<ValueError>("{}: it was not made for dipoles, which take a higher order; set its option `dipoles`", label);
  std::optional<Shape> leading;
  const auto check = [&](const char* name, const std::optional<Array>& given, const Shape& last) {
    if (!given) return;
    const Shape& shape = given->shape();
    if (shape.size() < last.size() || !std::equal(last.begin(), last.end(), shape.end() - last.size()))
      fail<ValueError>("{}: {} has the shape {}; for these sources it must end in {}", label, name, shape, last);
    if (!given->dtype().is_number()) fail<TypeError>("{}: {} is {}; it must hold numbers", label, name, given->dtype());
    if (given->device() != device) refuse_mixed_devices(label, device, given->device());
    const Shape own(shape.begin(), shape.end() - last.size());
    if (leading && !(*leading == own))
      fail<ValueError>("{}: charges has the leading axes {} and dipoles {}; they must match", label, *leading, own);
    leading = own;
  };
  check("charges", weights.charges, {source_count});
  check("dipoles", weights.dipoles, {source_count, dimensions});
  if (!leading) fail<ValueError>("{}: there are no weights; give charges, dipoles or both", label);
  return *leading;
}

fmm::Fields Problem::solve(const fmm::Weights& weights, const Summation& sum) const {
  Shape shape = leading_axes(weights);
  const int64_t vectors = element_count(shape);
  const auto is_complex = [](const std::optional<Array>& given) {
    return given && given->dtype().kind() == Kind::complex;
  };
  const int parts = kernel.is_complex() || is_complex(weights.charges) || is_complex(weights.dipoles) ? 2 : 1;
  const DType dtype = parts == 2 ? result_type(real, complex64) : real;
  const auto make = source_count == 0 ? zeros : empty;
  const Array potential = make({vectors, target_count, 1}, dtype, device);
  const Array gradient = make({vectors, target_count, has_gradient ? dimensions : 0}, dtype, device);

  const int64_t together = multipole_settings().lanes / parts;
  for (int64_t first = 0; first < vectors && source_count > 0 && target_count > 0; first += together) {
    const Slice some{first, std::min(first + together, vectors)};
    const int64_t count = std::min(together, vectors - first);
    const Batch batch{dimensions, static_cast<int>(count) * parts, weights.charges.has_value(),
                      weights.dipoles.has_value(), has_gradient};
    std::vector<Array> channels;
    for (const auto& [given, width] : {std::pair{weights.charges, 1}, {weights.dipoles, dimensions}}) {
      if (!given) continue;
      const Array numbers = given->reshape({vectors, source_count, width}).slice(some).astype(dtype);
      channels.push_back(by_point(ascontiguousarray(numbers), real));
    }
    const Array packed = channels.size() == 1 ? ascontiguousarray(channels[0]) : concatenate(channels, 1);
    const Array results = sum(batch, packed.reshape({source_count, batch.source_channels(), batch.lanes}))
                              .reshape({target_count, batch.target_channels(), count, parts});
    by_point(potential.slice(some), real).assign(results.slice({0, 1}, 1));
    if (has_gradient) by_point(gradient.slice(some), real).assign(results.slice({.start = 1}, 1));
  }

  shape.push_back(target_count);
  fmm::Fields fields{potential.reshape(shape)};
  shape.push_back(dimensions);
  if (has_gradient) fields.gradient = gradient.reshape(shape);
  return fields;
}

fmm::Options options_for(const fmm::Weights& weights, fmm::Options options) {
  options.dipoles = weights.dipoles.has_value();
  return options;
}

}  // namespace treadle::detail::multipole

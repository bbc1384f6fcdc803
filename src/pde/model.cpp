#include "pde/model.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>
#include <random>

#include "lang/trace.hpp"
#include "treadle/array/manipulation.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::detail::waves {
namespace {

constexpr int most_sources = 64;

DType tuple_of(DType part, int count) { return tuple_type(std::vector(count, part)); }

bool holds_numbers(DType result) {
  if (!result || result.kind() != Kind::record) return result && result.kind() <= Kind::complex;
  return std::ranges::all_of(result.fields(), [](const Field& part) { return part.dtype.kind() <= Kind::complex; });
}

pde::Noise completed(pde::Noise noise, const Mesh& mesh) {
  if (!noise.seed) {
    std::random_device entropy;
    noise.seed = std::uniform_int_distribution<uint64_t>()(entropy);
  }
  const int sources = noise.sources.emplace(noise.sources.value_or(mesh.components));
  if (sources < 1 || sources > most_sources)
    fail<ValueError>("{}: the noise has {} sources, but needs 1 to {}", mesh.label, sources, most_sources);
  if (noise.position < 0 || noise.position >= noise_positions)
    fail<ValueError>("{}: the noise's position is {}, but must be from 0 to 2^40 - 1", mesh.label, noise.position);
  if (noise.first_trajectory < 0 || noise.first_trajectory > noise_trajectories - mesh.trajectories) {
    fail<ValueError>("{}: the first of {} trajectories has the number {}, but all must be from 0 to 2^32 - 1",
                     mesh.label, mesh.trajectories, noise.first_trajectory);
  }
  return noise;
}

Array checked_potential(const Array& values, const Mesh& mesh) {
  if (values.dtype().kind() > Kind::complex)
    fail<TypeError>("{}: the potential is of {}, not of numbers", mesh.label, values.dtype());
  const Shape of_each = joined(mesh.components, mesh.grid);
  if (values.shape() != mesh.grid && values.shape() != of_each) {
    fail<ValueError>("{}: the potential has the shape {}, but needs {} or {}", mesh.label, values.shape(), mesh.grid,
                     of_each);
  }
  const DType dtype = values.dtype().kind() == Kind::complex ? mesh.dtype : mesh.real;
  const Array here = values.to_device(mesh.device);
  return ascontiguousarray(here.dtype() == dtype ? here : here.astype(dtype)).evaluate();
}

}  // namespace

Model::Model(const Mesh& mesh, const pde::Equation& equation, const pde::Noise& noise, double start, double step)
    : mesh(mesh), equation(equation), noise(completed(noise, mesh)), start(start), step(step) {
  const auto for_components = [&](const pde::Term& term, const char* name, const InputNames& inputs,
                                  const std::vector<DType>& types, bool may_be_shared) -> TracedLambda {
    if (!term) return {};
    TracedLambda traced = trace(term, name, inputs, types);
    const int count = part_count(traced.code->dtype);
    if (std::max(count, 1) == mesh.components || (count == 0 && may_be_shared)) return traced;
    fail<TypeError>("{}: the state has {} components, but the {} gives {}; return a tuple with a number for each",
                    mesh.label, mesh.components, name, std::max(count, 1));
  };
  const int sources = this->noise.sources.value_or(0);
  const DType psi = psi_type(), x = point_type(mesh.real), t = mesh.real, k = point_type(mesh.wide);
  const DType dw = tuple_of(noise.is_complex ? mesh.dtype : mesh.real, sources);
  drift = for_components(equation.drift, "drift", {"psi", "x", "t"}, {psi, x, t}, false);
  diffusion = for_components(equation.diffusion, "diffusion", {"psi", "x", "t", "dw"}, {psi, x, t, dw}, false);
  potential = for_components(equation.potential, "potential", {"x", "t"}, {x, t}, true);
  linear = for_components(equation.linear, "linear operator", {"k"}, {k}, true);
  if (const auto& values = equation.potential.values()) potential_values = checked_potential(*values, mesh);

  if (diffusion.code && mesh.cells * sources > int64_t{1} << 32)
    fail<ValueError>("{}: {} sources of noise on {} points are more than 2^32", mesh.label, sources, mesh.cells);
  if (!equation.projector) return;
  if (mesh.ndim() == 0) fail<ValueError>("{}: a projector needs a grid, but the box has no axes", mesh.label);
  projector = trace(equation.projector, "projector", {"k"}, {k});
  if (projector.code->dtype != bool_)
    fail<TypeError>("{}: the projector gives {}; it must say whether to keep k", mesh.label, projector.code->dtype);
}

double Model::step_at(int level) const { return std::ldexp(step, -level); }

DType Model::psi_type() const { return tuple_of(mesh.dtype, mesh.components); }

DType Model::point_type(DType real) const { return mesh.ndim() == 0 ? real : tuple_of(real, mesh.ndim()); }

TracedLambda Model::trace(const pde::Term& term, const std::string& name, const InputNames& inputs,
                          const std::vector<DType>& types) const {
  const Callable lambda = term.callable(inputs);
  if (lambda.takes_view.size() != types.size()) {
    misuse(lambda.where, "the {} must take ({}), but has {} parameters", name,
           fmt::format("{}", fmt::join(inputs, ", ")), lambda.takes_view.size());
  }
  TracedLambda traced = trace_lambda(lambda, ("the " + name).c_str(), types);
  if (!holds_numbers(traced.code->dtype))
    misuse(lambda.where, "the {} must return a number or a tuple of numbers, not {}", name, traced.code->dtype);
  return traced;
}

int part_count(DType result) { return result.kind() == Kind::record ? result.count() : 0; }

Value part_for(const Value& result, int component) {
  return part_count(result.dtype()) == 0 ? result : result[int{component}];
}

Source spread_parts(const Source& results, int count, int trailing, DType dtype, Device device, double scale) {
  std::vector<int32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Scalar factor = Scalar(scale).astype(real_type(dtype));
  const auto pick = [=](Value result, Value wanted) {
    Value picked = cast(part_for(result, 0), dtype);
    for (int k = 1; k < part_count(result.dtype()); ++k)
      picked = where(wanted == int{k}, cast(part_for(result, k), dtype), picked);
    return picked * factor;
  };
  return treadle::map(pick, {results, asarray(numbers.data(), along_axis(count, 0, 1 + trailing), int32, device)});
}

}  // namespace treadle::detail::waves

#include "pde/terms.hpp"

#include "treadle/lang.hpp"

namespace treadle::detail::waves {
namespace {

Value tuple_of_points(const Points& points) {
  std::vector<Operand> parts;
  for (const Point& point : points) parts.emplace_back(complex(point.re, point.im));
  return tuple(parts);
}

Point times_minus_i(const Point& point) { return {point.im, -point.re}; }

}  // namespace

Points add_scaled(const Points& a, const Operand& weight, const Points& b) {
  Points sums;
  for (size_t c = 0; c < a.size(); ++c) sums.push_back(a[c] + b[c].scaled(weight));
  return sums;
}

Terms::Terms(Call& call, const Model& model, const Clock& clock) : model_(model), mesh_(model.mesh) {
  const auto bind = [&](const TracedLambda& term) {
    call.mix(term.code != nullptr);
    return term.code ? call.bind(*term.code, {.in_space = false}) : Port();
  };
  drift_ = bind(model.drift), diffusion_ = bind(model.diffusion), potential_ = bind(model.potential);
  if (model.diffusion.code) increments_.emplace(call, model, clock.level);
  if (model.potential_values) potential_values_ = pass_array(call, *model.potential_values, "potential");
  if (model.chemical_potential) chemical_potential_ = pass_array(call, *model.chemical_potential, "chemical_potential");
  call.mix(model.potential_values.has_value() << 1 | model.chemical_potential.has_value());

  const auto number = [&](double value, DType dtype) { return call.scalar(Scalar(value).astype(dtype)); };
  const double span = model.step_at(clock.level);
  first_ = call.scalar(clock.first), offset_ = call.integer(clock.offset);
  start_ = number(model.start, mesh_.wide), tick_ = number(model.chemical_potential ? 0 : span, mesh_.wide);
  span_ = number(span, mesh_.real);
  for (int axis = 0; axis < mesh_.ndim(); ++axis) {
    spacings_.push_back(number(mesh_.spacing(axis), mesh_.real));
    centres_.push_back(number((mesh_.box[axis].low + mesh_.box[axis].high) / 2, mesh_.real));
    call.mix(mesh_.grid[axis]);
  }
  call.mix(mesh_.components);
}

Value Terms::position(const Site& site, int component) const {
  return site.trajectory * (mesh_.components * mesh_.cells) + site.cell + component * mesh_.cells;
}

Points Terms::load(const View& state, const Site& site) const {
  Points values;
  for (int c = 0; c < mesh_.components; ++c) values.push_back(Point::of(state[position(site, c)]));
  return values;
}

void Terms::store(const View& state, const Site& site, const Points& values) const {
  for (int c = 0; c < mesh_.components; ++c) state[position(site, c)] = complex(values[c].re, values[c].im);
}

Value Terms::time_at(const Value& step, double share) const {
  return cast(start_() + (cast(step, mesh_.wide) + share) * tick_(), mesh_.real);
}

/// Counting from the centre keeps a centred grid exactly symmetric.
Value Terms::coordinates_of(const Site& site) const {
  std::vector<Operand> parts;
  for (int axis = 0; axis < mesh_.ndim(); ++axis) {
    const Value steps = cast(cast(site.indices[axis], int32), mesh_.real) - static_cast<double>(mesh_.grid[axis]) / 2;
    parts.emplace_back(steps * spacings_[axis]() + centres_[axis]());
  }
  return parts.empty() ? cast(0, mesh_.real) : tuple(parts);
}

Points Terms::components_of(const Value& result) const {
  Points values;
  for (int c = 0; c < mesh_.components; ++c) values.push_back(Point::of(cast(part_for(result, c), mesh_.dtype)));
  return values;
}

Value Terms::potential_at(const Site& site, int component, const Value& evaluated) const {
  if (!model_.potential_values) return part_for(evaluated, component);
  const bool is_shared = model_.potential_values->ndim() == mesh_.ndim();
  return potential_values_()[site.cell + (is_shared ? 0 : component * mesh_.cells)];
}

Points Terms::rate(const Points& psi, const Site& site, const Value& step, double share) const {
  const Value x = coordinates_of(site), t = time_at(step, share);
  Points rates = components_of(model_.drift.code ? drift_({}, {tuple_of_points(psi), x, t}) : Value(0));
  if (!model_.potential.code && !model_.potential_values) return rates;
  const Value evaluated = model_.potential.code ? potential_({}, {x, t}) : Value();
  for (int c = 0; c < mesh_.components; ++c) {
    const Value potential = potential_at(site, c, evaluated);
    const Point energy = potential.dtype().kind() == Kind::complex ? psi[c] * Point::of(cast(potential, mesh_.dtype))
                                                                   : psi[c].scaled(cast(potential, mesh_.real));
    rates[c] = rates[c] + times_minus_i(energy);
  }
  return rates;
}

Value Terms::draw(const Site& site, const Value& step) const {
  return increments_ ? (*increments_)(site.trajectory, site.cell, step) : Value();
}

Points Terms::change(const Points& psi, const Site& site, const Value& step, double share) const {
  return change(psi, site, step, share, draw(site, step));
}

Points Terms::change(const Points& psi, const Site& site, const Value& step, double share, const Value& dw) const {
  Points changes = rate(psi, site, step, share);
  for (int c = 0; c < mesh_.components; ++c) {
    if (model_.chemical_potential) {
      const Value chemical = chemical_potential_()[site.trajectory * mesh_.components + c];
      changes[c] = times_minus_i(changes[c]) + psi[c].scaled(chemical);
    }
    changes[c] = changes[c].scaled(span_());
  }
  if (!increments_) return changes;
  const Value kicks = diffusion_({}, {tuple_of_points(psi), coordinates_of(site), time_at(step, share), dw});
  return add_scaled(changes, 1, components_of(kicks));
}

void Terms::apply(Phase phase, Pair& pair, const Site& site, const Value& step) const {
  auto& [a, b] = pair;
  if (phase == Phase::midpoint) {
    const Value dw = draw(site, step);
    const Points second = change(add_scaled(a, 0.5, b), site, step, 0.5, dw);
    const Points third = change(add_scaled(a, 0.5, second), site, step, 0.5, dw);
    b = add_scaled(a, 1.0 / 6, add_scaled(b, 2, add_scaled(second, 1, third)));
    a = add_scaled(a, 1, third);
    return;
  }
  if (phase != Phase::opening) a = add_scaled(b, 1.0 / 6, change(a, site, step, 1));
  if (phase != Phase::closing) b = change(a, site, phase == Phase::joining ? step + 1 : step, 0);
}

}  // namespace treadle::detail::waves

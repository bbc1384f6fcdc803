#include "pde/sampler.hpp"

#include <numbers>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/array.hpp"
#include "treadle/fft.hpp"
#include "treadle/lang/math.hpp"

namespace treadle {
namespace detail::waves {
namespace {

using std::numbers::pi;

bool has_complex_part(DType result) {
  if (part_count(result) == 0) return result.kind() == Kind::complex;
  return std::ranges::any_of(result.fields(), [](const Field& part) { return part.dtype.kind() == Kind::complex; });
}

InputNames inputs_of(const pde::Observable& observable) {
  return {"psi", observable.domain == pde::Domain::k ? "k" : "x", "t"};
}

Array weights_along(int axis, const Mesh& mesh) {
  std::vector<std::complex<double>> weights(mesh.grid[axis]);
  for (int64_t bin = 0; bin < mesh.grid[axis]; ++bin) {
    const double k = wavenumber(mesh.box[axis], mesh.grid[axis], bin);
    weights[bin] = std::polar(mesh.spacing(axis) / std::sqrt(2 * pi), -k * mesh.box[axis].low);
  }
  return upload(weights, along_axis(mesh.grid[axis], axis, mesh.ndim()), mesh.dtype, mesh.device);
}

/// NaN is passed on.
std::vector<double> larger_of(std::vector<double> errors, const std::vector<double>& others) {
  if (errors.size() != others.size()) return {};
  std::ranges::transform(errors, others, errors.begin(),
                         [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); });
  return errors;
}

}  // namespace

double largest_difference(const Array& a, const Array& b, DType wide) {
  // One reduction gives both squares.
  const auto squares = [wide](Value own, Value other) {
    const DType dtype = own.dtype().kind() == Kind::complex ? complex_type(wide) : wide;
    return complex(abs2(cast(own, dtype) - cast(other, dtype)), abs2(cast(own, dtype)));
  };
  const Shape rows = {a.shape(0), -1};
  double largest = 0;
  const Array sums = sum(treadle::map(squares, {a.reshape(rows), b.reshape(rows)}), 1);
  for (const auto& pair : download(sums)) {
    const double ratio = pair.real() == 0 ? 0 : std::sqrt(pair.real() / pair.imag());
    if (std::isnan(ratio)) return ratio;
    largest = std::max(largest, ratio);
  }
  return largest;
}

Sampler::Sampler(const Model& model, const pde::Options& options)
    : model_(model), mesh_(model.mesh), observables_(options.observables) {
  for (const auto& [name, observable] : observables_) add(name, observable, options.samples + 1);
}

void Sampler::add(const std::string& name, const pde::Observable& observable, int64_t times) {
  const std::string role = fmt::format("observable '{}'", name);
  const bool is_spectral = observable.domain == pde::Domain::k;
  if (!observable.density) fail<ValueError>("{}: the {} has no density", mesh_.label, role);
  if (is_spectral && mesh_.ndim() == 0)
    fail<ValueError>("{}: the {} is of k, but the box has no axes", mesh_.label, role);
  const AxisList kept = checked_axes(observable.kept_axes, mesh_.grid, fmt::format("{}: the {}", mesh_.label, role));
  densities_[name] = model_.trace(observable.density, role, inputs_of(observable),
                                  {model_.psi_type(), model_.point_type(mesh_.real), mesh_.real});

  const DType result = densities_[name].code->dtype;
  const DType dtype = has_complex_part(result) ? complex_type(mesh_.wide) : mesh_.wide;
  Shape shape = part_count(result) > 0 ? Shape(part_count(result)) : Shape();
  for (int axis = 0; axis < mesh_.ndim(); ++axis) {
    if (contains(kept, axis)) shape.push_back(mesh_.grid[axis]);
  }
  pde::Samples& samples = samples_[name];
  samples.trajectories = mesh_.trajectories;
  samples.mean = empty(joined({times}, shape), dtype, mesh_.device);
  samples.standard_error = empty(samples.mean.shape(), mesh_.wide, mesh_.device);
  if (observable.per_trajectory)
    samples.values = empty(joined({times, mesh_.trajectories}, shape), dtype, mesh_.device);

  if (!is_spectral && x_.empty()) x_ = pde::coordinates(mesh_.box, mesh_.grid, mesh_.real, mesh_.device);
  if (!is_spectral || !k_.empty()) return;
  k_ = pde::wavenumbers(mesh_.box, mesh_.grid, mesh_.real, mesh_.device);
  for (int axis = 0; axis < mesh_.ndim(); ++axis) weights_.push_back(weights_along(axis, mesh_));
}

Array Sampler::spectrum_of(const Array& psi) const {
  Array spectrum = fft::fftn(psi, {.axes = mesh_.grid_axes()}), weighted = spectrum;
  for (const Array& weights : weights_) weighted = std::move(weighted) * weights;
  spectrum.assign(std::move(weighted));
  return spectrum;
}

Array Sampler::integrate(const std::string& name, const Array& field, double t) const {
  const pde::Observable& observable = observables_.at(name);
  const bool is_spectral = observable.domain == pde::Domain::k;
  const AxisList kept = checked_axes(observable.kept_axes, mesh_.grid, mesh_.label);
  std::vector<int> integrated;
  double measure = 1;
  for (int axis = 0; axis < mesh_.ndim(); ++axis) {
    if (contains(kept, axis)) continue;
    integrated.push_back(2 + axis);
    measure *= is_spectral ? 2 * pi / mesh_.length(axis) : mesh_.spacing(axis);
  }

  std::vector<Array> components;
  components.reserve(mesh_.components);
  for (int c = 0; c < mesh_.components; ++c) components.push_back(field.slice({c, c + 1}, 1));
  const Source results = map(observable.density.callable(inputs_of(observable)),
                             {tuple_source(components, mesh_.dtype), tuple_source(is_spectral ? k_ : x_, mesh_.real),
                              Scalar(t).astype(mesh_.real)});
  const Array& means = samples_.at(name).mean;
  const Source density = spread_parts(results, std::max(part_count(results.dtype()), 1), mesh_.ndim(), means.dtype(),
                                      mesh_.device, measure);
  Shape shape = means.shape();
  shape[0] = mesh_.trajectories;
  return (integrated.empty() ? evaluate(density) : sum(density, integrated)).reshape(shape);
}

Sampler::Readings Sampler::measure_alone(const Array& psi, double t) const {
  const Array spectrum = k_.empty() ? psi : spectrum_of(psi);
  Readings readings;
  for (const auto& [name, observable] : observables_) {
    const Array values = integrate(name, observable.domain == pde::Domain::k ? spectrum : psi, t);
    readings[name] = {values, mesh_.trajectories == 1 ? values.select(0) : mean(values, 0)};
  }
  return readings;
}

Sampler::Readings Sampler::measure(const Array& psi, const std::optional<Array>& coarse, double t) const {
  Readings readings = measure_alone(psi, t);
  if (!coarse) return readings;
  for (const auto& [name, other] : measure_alone(*coarse, t)) {
    Reading& own = readings[name];
    own.weak_error = largest_difference(expand_dims(own.mean, 0), expand_dims(other.mean, 0), mesh_.wide);
    own.strong_error = largest_difference(own.values, other.values, mesh_.wide);
  }
  return readings;
}

bool Sampler::meets_tolerances(const Readings& readings) const {
  return std::ranges::all_of(readings, [&](const auto& named) {
    const std::optional<double>& tolerance = observables_.at(named.first).tol;
    return !tolerance || named.second.weak_error <= *tolerance;
  });
}

void Sampler::record(int64_t number, const Readings& readings, bool with_errors) {
  const auto count = static_cast<double>(mesh_.trajectories);
  for (const auto& [name, reading] : readings) {
    pde::Samples& samples = samples_[name];
    samples.mean.select(number).assign(reading.mean);
    samples.standard_error.select(number).assign(
        count == 1 ? Source(NAN) : sqrt(sum(abs2(reading.values - reading.mean), 0) / (count * (count - 1))));
    if (samples.values) samples.values->select(number).assign(reading.values);
    if (!with_errors) continue;
    samples.weak_errors.push_back(reading.weak_error);
    samples.strong_errors.push_back(reading.strong_error);
  }
}

std::map<std::string, pde::Samples> Sampler::first(int64_t count) const {
  std::map<std::string, pde::Samples> views = samples_;
  for (auto& [name, samples] : views) {
    samples.mean = samples.mean.slice({0, count});
    samples.standard_error = samples.standard_error.slice({0, count});
    if (samples.values) samples.values = samples.values->slice({0, count});
  }
  return views;
}

}  // namespace detail::waves

// Chan, Golub and LeVeque's rule for sums of squared deviations.
pde::Samples pde::merge(const Samples& first, const Samples& second) {
  if (first.mean.shape() != second.mean.shape() || first.trajectories < 1 || second.trajectories < 1) {
    detail::fail<ValueError>("merge: samples of shape {} from {} trajectories do not go with those of shape {} from {}",
                             first.mean.shape(), first.trajectories, second.mean.shape(), second.trajectories);
  }
  const Device device = first.mean.device();
  const auto a = static_cast<double>(first.trajectories), b = static_cast<double>(second.trajectories);
  const Array gap = second.mean.to_device(device) - first.mean;
  Array deviations = abs2(gap) * (a * b / (a + b));
  if (a > 1) deviations = deviations + square(first.standard_error) * (a * (a - 1));
  if (b > 1) deviations = deviations + square(second.standard_error.to_device(device)) * (b * (b - 1));
  Samples both{.mean = first.mean + gap * (b / (a + b)),
               .standard_error = sqrt(deviations / ((a + b) * (a + b - 1))),
               .trajectories = first.trajectories + second.trajectories,
               .weak_errors = detail::waves::larger_of(first.weak_errors, second.weak_errors),
               .strong_errors = detail::waves::larger_of(first.strong_errors, second.strong_errors)};
  if (first.values && second.values)
    both.values = concatenate(std::vector{*first.values, second.values->to_device(device)}, 1);
  return both;
}

}  // namespace treadle

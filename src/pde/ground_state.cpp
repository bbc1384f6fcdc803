#include "treadle/pde/ground_state.hpp"

#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "pde/pointwise.hpp"
#include "pde/stepper.hpp"
#include "runtime/interrupt.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/array.hpp"
#include "treadle/fft.hpp"
#include "treadle/lang/math.hpp"

namespace treadle {
namespace detail::waves {
namespace {

constexpr int64_t steps_between_checks = 32;
/// Of the step times the error of μ. Stable relaxations stay well below it, and unstable ones end well above.
constexpr double largest_stable_gap = 0.03;

double imaginary_step(const pde::Equation& equation, const pde::GroundStateOptions& options) {
  if (equation.diffusion) fail<ValueError>("ground_state: the equation has a diffusion; leave it out");
  if (!(options.time > 0) || !std::isfinite(options.time) || options.steps < 1) {
    fail<ValueError>("ground_state: the time is {} and the steps are {}, but both must be positive and finite",
                     options.time, options.steps);
  }
  if (options.tol && !(*options.tol >= 0))
    fail<ValueError>("ground_state: the tolerance is {}, but must be at least 0", *options.tol);
  return options.time / static_cast<double>(options.steps);
}

/// The energy of each trajectory, and the chemical potential of each of its components.
struct Energies {
  bool are_close_to(const Energies& other, double tolerance) const {
    for (size_t k = 0; k < values.size(); ++k) {
      if (!(std::abs(values[k] - other.values[k]) <= tolerance * scales[k])) return false;
    }
    return true;
  }

  /// All energies, and then all chemical potentials.
  std::vector<std::complex<double>> values;
  /// What each would be if its kinetic part and the rest did not cancel.
  std::vector<double> scales;
};

/// One call of `ground_state`. It integrates dψ/dτ = -(H - μ) ψ. Without μ the norm would change within each step, and
/// with it a nonlinear H, which leaves an error of first order.
class Relaxation {
 public:
  Relaxation(const Array& guess, const pde::Equation& equation, const pde::GroundStateOptions& options)
      : options_(options),
        mesh_("ground_state", guess, equation.box),
        model_(mesh_, equation, {}, 0, imaginary_step(equation, options)),
        chemical_(model_.chemical_potential.emplace(empty(table_shape(), mesh_.real, mesh_.device))),
        stepper_(model_),
        psi_(mesh_.copy_of(guess)),
        fields_(stepper_.fields_for(psi_)) {}

  pde::GroundState run() {
    stepper_.project(psi_);
    choose_populations();
    rescale(square_sums());
    Energies energies = measure();
    chemical_.assign(chemical_potentials(energies, table_shape(), mesh_.real));

    stepper_.prepare(0);
    const Plan step([&] { take_step(); });
    const double tolerance = options_.tol.value_or(mesh_.real == float32 ? 1e-6 : 1e-11);
    bool has_converged = false;
    while (steps_ < options_.steps && !has_converged) {
      check_interrupt();
      const int64_t count = std::min(steps_between_checks, options_.steps - steps_);
      for (int64_t k = 0; k < count; ++k, ++steps_) step();
      const Energies before = std::exchange(energies, measure());
      has_converged = tolerance > 0 && count == steps_between_checks && energies.are_close_to(before, tolerance);
    }
    require_stability(energies);

    const Shape leading(mesh_.given_shape.begin(), mesh_.given_shape.end() - mesh_.ndim());
    const Shape batch = leading.size() == 2 ? Shape(mesh_.trajectories) : Shape();
    return {psi_.reshape(mesh_.given_shape), upload(energies.values, batch, mesh_.wide, mesh_.device),
            chemical_potentials(energies, leading, mesh_.wide), steps_, has_converged};
  }

 private:
  /// That of a number for each trajectory and component, which broadcasts to the state.
  Shape table_shape() const {
    Shape shape = mesh_.shape();
    std::fill(shape.begin() + 2, shape.end(), 1);
    return shape;
  }

  Array sums_of(const Source& densities) const { return sum(densities, keepdims(mesh_.grid_axes())); }

  Array square_sums() const {
    return sums_of(treadle::map([wide = complex_type(mesh_.wide)](Value z) { return abs2(cast(z, wide)); }, {psi_}));
  }

  void choose_populations() {
    const std::vector<double>& wanted = options_.populations;
    if (!wanted.empty() && wanted.size() != mesh_.components) {
      fail<ValueError>("ground_state: there are {} populations for {} components", wanted.size(), mesh_.components);
    }
    targets_ = download(square_sums().astype(complex_type(mesh_.wide)));
    for (size_t k = 0; k < targets_.size(); ++k) {
      const double found = targets_[k].real() * mesh_.cell_volume();
      if (!std::isfinite(found)) fail<ValueError>("ground_state: the guess holds NaN or an infinity");
      if (wanted.empty()) continue;
      const double population = wanted[k % wanted.size()];
      if (!(population >= 0) || !std::isfinite(population) || (found == 0 && population > 0)) {
        fail<ValueError>("ground_state: component {} of the guess has the population {}, which cannot be scaled to {}",
                         k % wanted.size(), found, population);
      }
      targets_[k] = population / mesh_.cell_volume();
    }
    target_sums_ = upload(targets_, table_shape(), mesh_.wide, mesh_.device);
  }

  void rescale(const Array& sums) const {
    const Array factors = where(target_sums_, sqrt(target_sums_ / sums), 0).astype(mesh_.real).evaluate();
    psi_.assign(psi_ * factors);
  }

  /// The norm decays at the rate ⟨H⟩ - μ, which gives the next μ for nothing.
  void take_step() {
    stepper_.advance(fields_, 0, 0, 1);
    const Array sums = square_sums();
    chemical_.assign(where(target_sums_, chemical_ - log(sums / target_sums_) / (2 * model_.step), 0));
    rescale(sums);
  }

  /// Rescaling keeps unstable steps finite, and may even let them settle on a cycle. What gives them away is that the
  /// norm does not decay at the rate ⟨H⟩. In the first steps ⟨H⟩ falls so fast that it may rightly lie below that rate.
  void require_stability(const Energies& energies) const {
    const auto rates = download(chemical_.astype(complex_type(mesh_.wide)));
    for (size_t k = 0; k < rates.size(); ++k) {
      const double gap = (energies.values[mesh_.trajectories + k] - rates[k]).real() * model_.step;
      if ((steps_ < steps_between_checks ? gap : std::abs(gap)) <= largest_stable_gap) continue;
      fail<ValueError>(
          "ground_state: steps of {:.3g} are unstable; take more, so that a step times the potential and the "
          "interaction stays below about 1 everywhere",
          model_.step);
    }
  }

  Energies measure() const {
    const Array& scratch = fields_.b;
    const DType wide = complex_type(mesh_.wide);
    energy_densities(model_, psi_, scratch);
    const auto local = download(sums_of(Source(scratch).astype(wide)));
    const auto kinetic_density = [wide](Value mode, Value rate) { return abs2(cast(mode, wide)) * rate; };
    if (mesh_.ndim() > 0) fft::fftn(psi_, scratch, {.axes = mesh_.grid_axes(), .norm = fft::Norm::ortho});
    const Array& modes = mesh_.ndim() > 0 ? scratch : psi_;
    const auto rates = download(sums_of(treadle::map(kinetic_density, {modes, stepper_.linear().rates()})));

    const size_t count = mesh_.trajectories + local.size();
    Energies energies{std::vector<std::complex<double>>(count), std::vector<double>(count)};
    for (size_t k = 0; k < local.size(); ++k) {
      const auto add = [&](size_t place, double rest, double weight) {
        energies.values[place] += (rest - rates[k].imag()) * weight;
        energies.scales[place] += (std::abs(rest) + std::abs(rates[k].imag())) * weight;
      };
      add(k / mesh_.components, local[k].real(), mesh_.cell_volume());
      add(mesh_.trajectories + k, local[k].imag(), targets_[k].real() > 0 ? 1 / targets_[k].real() : 0);
      if (std::isfinite(energies.scales[k / mesh_.components])) continue;
      fail<ValueError>("ground_state: the state turned NaN or infinite by the imaginary time {:.10g}; take more steps",
                       model_.time_after(steps_));
    }
    return energies;
  }

  Array chemical_potentials(const Energies& energies, const Shape& shape, DType dtype) const {
    return upload({energies.values.begin() + mesh_.trajectories, energies.values.end()}, shape, dtype, mesh_.device);
  }

  const pde::GroundStateOptions& options_;
  Mesh mesh_;
  Model model_;
  Array chemical_;
  Stepper stepper_;
  Array psi_;
  Stepper::Fields fields_;
  /// Σ |ψ|² as it should be, on the host and on the device.
  std::vector<std::complex<double>> targets_;
  Array target_sums_;
  int64_t steps_ = 0;
};

}  // namespace
}  // namespace detail::waves

pde::GroundState pde::ground_state(const Array& guess, const Equation& equation, const GroundStateOptions& options) {
  return detail::waves::Relaxation(guess, equation, options).run();
}

}  // namespace treadle

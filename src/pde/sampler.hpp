#pragma once

#include <map>

#include "pde/model.hpp"

namespace treadle::detail::waves {

/// For each index of the first axis, the L2 norm of a - b over that of a; and of those, the largest. NaN is passed on.
double largest_difference(const Array& a, const Array& b, DType wide);

/// Measures a run's observables, and keeps their samples.
class Sampler {
 public:
  /// One observable at one time.
  struct Reading {
    /// With the trajectories as the first axis, and without.
    Array values, mean;
    double weak_error = 0, strong_error = 0;
  };
  using Readings = std::map<std::string, Reading>;

  Sampler(const Model& model, const pde::Options& options);

  /// Compares with the state of the run with doubled steps, if there is one.
  Readings measure(const Array& psi, const std::optional<Array>& coarse, double t) const;
  bool meets_tolerances(const Readings& readings) const;
  /// Adds the sample with this number.
  void record(int64_t number, const Readings& readings, bool with_errors);

  /// Views of the first `count` samples.
  std::map<std::string, pde::Samples> first(int64_t count) const;
  /// Room for all samples, which a checkpoint fills.
  std::map<std::string, pde::Samples>& samples() { return samples_; }
  const std::map<std::string, TracedLambda>& densities() const { return densities_; }

 private:
  void add(const std::string& name, const pde::Observable& observable, int64_t times);
  Readings measure_alone(const Array& psi, double t) const;
  Array spectrum_of(const Array& psi) const;
  Array integrate(const std::string& name, const Array& field, double t) const;

  const Model& model_;
  const Mesh& mesh_;
  const std::map<std::string, pde::Observable>& observables_;
  std::vector<Array> x_, k_;
  /// For each axis, what turns a discrete transform into the continuous one.
  std::vector<Array> weights_;
  std::map<std::string, TracedLambda> densities_;
  std::map<std::string, pde::Samples> samples_;
};

}  // namespace treadle::detail::waves

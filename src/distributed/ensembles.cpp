// Trajectories are independent, so the ranks talk only before a run and after it.

#include <bit>
#include <cmath>

#include "distributed/route.hpp"
#include "treadle/distributed/pde.hpp"
#include "treadle/random/generator.hpp"

namespace treadle {
namespace detail {
namespace {

/// Checks the arguments, and gives the claim.
std::string checked_ensemble(const Array& psi, const pde::Equation& equation, const pde::Options& options) {
  if (psi.ndim() != equation.box.size() + 2) {
    fail<ValueError>(
        "evolve: the state has the shape {}, but across ranks it needs the axes (trajectories, components) and {} for "
        "the grid",
        psi.shape(), equation.box.size());
  }
  const auto adapts = [](const auto& named) { return named.second.tol.has_value(); };
  if (options.tol || std::ranges::any_of(options.observables, adapts) || options.until)
    fail<ValueError>(
        "evolve: a tolerance or `until` would make the run depend on the number of ranks; give fixed steps");
  const pde::Noise& noise = options.noise;
  if (equation.diffusion && !noise.seed && !options.checkpoint.empty())
    fail<ValueError>("evolve: the noise has no seed, which checkpoints across ranks need; give one");

  std::string claim =
      fmt::format("trajectories of {}, {} steps from {} for {}, {} samples, noise {} at {} from trajectory {}",
                  describe_rows("evolve", psi), options.steps, options.start, options.time, options.samples,
                  noise.seed ? std::to_string(*noise.seed) : "of any seed", noise.position, noise.first_trajectory);
  for (const auto& named : options.observables) claim += ", " + named.first;
  return options.estimate_errors ? claim + ", errors" : claim;
}

/// The ranks' blocks of an ensemble.
class Ensemble {
 public:
  Ensemble(Collective& call, Stretches blocks) : call_(call), blocks_(std::move(blocks)) {
    if (blocks_.back().end() == 0) fail<ValueError>("evolve: no rank has a trajectory; give at least one");
  }

  /// A rank without trajectories repeats the ensemble's first, which takes no longer than the others' work and gives
  /// its run their form.
  pde::Run evolve_own(const Array& psi, const pde::Equation& equation, pde::Options options) const {
    const auto seed = static_cast<uint64_t>(call_.numbers(static_cast<int64_t>(random::Generator().state().seed))[0]);
    if (equation.diffusion && !options.noise.seed) options.noise.seed = seed;
    if (!options.checkpoint.empty()) options.checkpoint += fmt::format(".{}-of-{}", call_.rank, call_.size);

    const auto lender = std::ranges::find_if(blocks_, &Stretch::count) - blocks_.begin();
    Routing loan = no_route();
    for (int peer = 0; peer < call_.size; ++peer)
      loan.sent[peer].count = call_.rank == lender && blocks_[peer].count == 0;
    loan.received[lender].count = is_idle();
    const Array borrowed = loan.deliver(call_, dense(psi.slice({0, 1})));

    const int64_t first_of_all = options.noise.first_trajectory;
    if (!is_idle() && __builtin_add_overflow(first_of_all, blocks_[call_.rank].first, &options.noise.first_trajectory))
      fail<ValueError>("evolve: first_trajectory is {}, but must be below 2^32", first_of_all);
    pde::Run run = pde::evolve(is_idle() ? borrowed : psi, equation, options);
    run.noise.first_trajectory = first_of_all;
    if (is_idle()) run.state = run.state.slice({0, 0});
    return run;
  }

  /// Merges up a binary tree of the ranks, and hands the result down again. So all get the same bits, and none holds
  /// more than two ranks' samples.
  void pool(pde::Samples& samples) const {
    pde::Samples pooled{samples.mean, samples.standard_error};
    for (int span = 1; span < call_.size; span *= 2) {
      const std::optional<pde::Samples> other = pass_on(pooled, span, true);
      const int64_t own_count = trajectories(call_.rank, span), other_count = trajectories(call_.rank + span, span);
      if (!other || other_count == 0) continue;
      pooled = own_count == 0 ? *other
                              : pde::merge({pooled.mean, pooled.standard_error, {}, own_count},
                                           {other->mean, other->standard_error, {}, other_count});
    }
    for (auto span = static_cast<int>(std::bit_floor(call_.size - 1U)); span > 0; span /= 2)
      pooled = pass_on(pooled, span, false).value_or(pooled);

    samples.mean = pooled.mean.evaluate(), samples.standard_error = pooled.standard_error.evaluate();
    samples.trajectories = blocks_.back().end();
    if (samples.values && is_idle()) samples.values = samples.values->slice({0, 0}, 1);
    take_largest(samples.weak_errors);
    take_largest(samples.strong_errors);
  }

  /// All ranks have as many errors.
  void take_largest(std::vector<double>& errors) const {
    const std::vector<double> all = call_.gather(is_idle() ? std::vector<double>() : errors).items;
    std::ranges::fill(errors, 0);
    for (size_t k = 0; k < all.size(); ++k) {
      if (double& largest = errors[k % errors.size()]; all[k] > largest || std::isnan(all[k])) largest = all[k];
    }
  }

 private:
  bool is_idle() const { return blocks_[call_.rank].count == 0; }
  Routing no_route() const { return {Stretches(call_.size), Stretches(call_.size)}; }

  /// Those of `span` ranks from `first` on, as far as there are such ranks.
  int64_t trajectories(int first, int span) const {
    return first < call_.size ? blocks_[std::min(first + span, call_.size) - 1].end() - blocks_[first].first : 0;
  }

  /// One level of the tree, on which the rank at each multiple of 2·span is the parent of the one `span` after it.
  std::optional<pde::Samples> pass_on(const pde::Samples& own, int span, bool goes_up) const {
    const int place = call_.rank % (2 * span), partner = place == 0 ? call_.rank + span : call_.rank - span;
    Routing route = no_route();
    if (place % span == 0 && partner < call_.size)
      ((place == span) == goes_up ? route.sent : route.received)[partner].count = own.mean.shape(0);
    pde::Samples other{route.deliver(call_, dense(own.mean)), route.deliver(call_, dense(own.standard_error))};
    return route.arrivals() > 0 ? std::optional(std::move(other)) : std::nullopt;
  }

  Collective& call_;
  Stretches blocks_;
};

}  // namespace
}  // namespace detail

pde::Run distributed::evolve(const Array& psi, const Communicator& ranks, const pde::Equation& equation,
                             const pde::Options& options) {
  return detail::Collective::run(ranks, "evolve", [&](detail::Collective& call) {
    const std::string claim = detail::checked_ensemble(psi, equation, options);
    call.works_on(psi.device());
    const detail::Ensemble ensemble(call, detail::end_to_end(call.numbers(psi.shape(0), claim)));
    pde::Run run = ensemble.evolve_own(psi, equation, options);

    std::string outcome = fmt::format("a run that has taken {} steps", run.steps);
    for (const auto& [name, samples] : run.samples)
      outcome += ", samples of " + detail::describe_rows(call.label, samples.mean);
    call.numbers(0, outcome);
    for (auto& named : run.samples) ensemble.pool(named.second);
    ensemble.take_largest(run.errors);
    return run;
  });
}

}  // namespace treadle

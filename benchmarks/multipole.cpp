// The fast multipole method for Laplace's kernel in float64, with charges of either sign.

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "spreads.hpp"

namespace bench {
namespace {

int64_t checked_count() { return tr::Device::current().capabilities().prefers_tiles ? 20'000 : 1000; }

/// Charges, and their exact potentials at the first few of them.
struct Cloud {
  Cloud(int64_t size, Spread spread, int dimensions)
      : points(spread_points(size, spread, tr::float64).slice({0, dimensions}, 1).copy()),
        charges((random_array(size, tr::float64, 2) - 0.5).copy()),
        exact(tr::fmm::direct(tr::fmm::Laplace(), points, {charges}, {.targets = points.slice({0, checked_count()})})
                  .potential) {}

  double error_of(const tr::fmm::Fields& fields) const {
    const auto found = fields.potential.slice({0, exact.size()}).to_vector<double>(),
               wanted = exact.to_vector<double>();
    double error = 0, size = 0;
    for (size_t k = 0; k < wanted.size(); ++k)
      error = std::hypot(error, found[k] - wanted[k]), size = std::hypot(size, wanted[k]);
    return error / size;
  }

  tr::Array points, charges, exact;
};

double finished_ms(const std::function<void()>& action) {
  tr::synchronize();
  return milliseconds_of([&] { action(), tr::synchronize(); });
}

/// Work that takes seconds gets only three samples.
double warm_ms(const std::function<void()>& action) {
  const double first = finished_ms(action);
  if (first > 100) return median({first, finished_ms(action), finished_ms(action)});
  return time_in_turns({{"Treadle", action, [] { tr::synchronize(); }}})[0];
}

/// The memory is the most that was in use, from the start of the plan to its result.
void measure_built_plan(Run& run, const std::string& name, Spread spread, int64_t size,
                        std::optional<int64_t> leaf_limit = {}) {
  if (!run.report.wants(name)) return;
  const Cloud cloud(size, spread, 3);
  const tr::Device device = tr::Device::current();
  device.reset_peak_memory();
  const int64_t before = device.memory_usage().in_use;
  const tr::fmm::Plan plan(tr::fmm::Laplace(), cloud.points, {.tol = 1e-6, .leaf_limit = leaf_limit});
  const double error = cloud.error_of(plan({cloud.charges}));
  require(error <= 1e-6, name);
  const int64_t bytes = (device.memory_usage().peak - before) / size;
  const std::string note = fmt::format("error {:.1e}, {} bytes a point", error, bytes);
  run.report.add({.work = name, .items = size, .ours_ms = warm_ms([&] { plan({cloud.charges}); }), .note = note});
  device.release_memory();
}

void measure_stages(Run& run, const std::string& name, Spread spread, int64_t size) {
  if (!run.report.wants(name)) return;
  const Cloud cloud(size, spread, 3);
  const tr::fmm::Plan plan(tr::fmm::Laplace(), cloud.points, {.tol = 1e-6});
  const tr::Profile profile;
  require(cloud.error_of(plan({cloud.charges})) <= 1e-6, name);
  std::map<std::string, double> stages;
  for (const tr::Profile::Row& row : profile.rows())
    stages[row.kernel.starts_with("fmm.") ? row.kernel.substr(4) : "reordering and clearing"] += 1e3 * row.seconds;
  for (const auto& [stage, ms] : stages) run.report.add({name + ", " + stage, size, ms});
}

/// Each row makes a whole plan: the tree, its lists, the operators and a trial sum.
void measure_set_up(Run& run, int64_t size) {
  if (!run.report.wants("FMM set-up")) return;
  const tr::Array points = spread_points(size, Spread::uniform, tr::float64);
  const auto plan_for = [&](double tol) { return tr::fmm::Plan(tr::fmm::Laplace(), points, {.tol = tol}); };
  const int64_t compiles = tr::statistics().compiles;
  const double first = finished_ms([&] { plan_for(1e-6); });
  const std::string note = fmt::format("{} compiles", tr::statistics().compiles - compiles);
  run.report.add({.work = "FMM set-up, first", .items = size, .ours_ms = first, .note = note});
  // No other row has the operators of this tolerance.
  run.report.add({"FMM set-up, new operators", size, finished_ms([&] { plan_for(0.999e-6); })});
  if (const double ms = run.python.time("multipole.first_plan", {points}); ms > 0)
    run.report.add({"FMM set-up, cached on disk", size, ms});
  run.report.add({"FMM set-up, cached in memory", size, warm_ms([&] { plan_for(1e-6); })});
  const tr::fmm::Plan plan = plan_for(1e-6);
  run.report.add({"FMM set-up, moved points, unchecked", size, warm_ms([&] { plan.moved(points, {}, false); })});
}

/// The peer builds its tree in each call, so `evaluate` competes, at the loosest tolerance that matches the peer's
/// error.
void measure_at_equal_error(Run& run, const std::string& spread_name, Spread spread, int dimensions, int digits,
                            int64_t size) {
  const std::string peer = fmt::format("fmm{}dpy", dimensions);
  const std::string name = fmt::format("FMM beside {}, {}, eps 1e-{}", peer, spread_name, digits);
  if (!is_on("cpu") || !run.report.wants(name)) return;
  const Cloud cloud(size, spread, dimensions);
  const auto theirs = run.python.race("multipole.flatiron", {cloud.points, cloud.charges, cloud.exact,
                                                             tr::full({}, std::pow(10, -digits), tr::float64)});
  if (theirs.empty()) return;
  const double peer_ms = theirs[0].second, peer_error = theirs[1].second;
  const auto evaluate = [&](double tol) {
    return tr::fmm::evaluate(tr::fmm::Laplace(), cloud.points, {cloud.charges}, {.tol = tol});
  };
  double tol = 8 * peer_error, error = 0;
  while ((error = cloud.error_of(evaluate(tol))) > peer_error) tol /= 2;
  const std::string note = fmt::format("errors {:.1e} and the peer's {:.1e}", error, peer_error);
  run.report.add({name, size, warm_ms([&] { evaluate(tol); }), peer, peer_ms, note});
}

/// Both have a built plan, and ours must be at least as accurate.
void measure_beside_jax(Run& run, const std::string& name, Spread spread, int64_t size) {
  if (!is_on("cuda") || !run.report.wants(name)) return;
  const Cloud cloud(size, spread, 3);
  const auto theirs = run.python.race("multipole.jaxfmm", {cloud.points, cloud.charges, cloud.exact});
  if (theirs.empty()) return;
  const double peer_ms = theirs[0].second, peer_error = theirs[1].second;
  const tr::fmm::Plan plan(tr::fmm::Laplace(), cloud.points, {.tol = peer_error});
  const double error = cloud.error_of(plan({cloud.charges}));
  require(error <= peer_error, name);
  const std::string note = fmt::format("errors {:.1e} and the peer's {:.1e}", error, peer_error);
  run.report.add({name, size, warm_ms([&] { plan({cloud.charges}); }), "jaxFMM", peer_ms, note});
}

void measure_multipoles(Run& run) {
  if (!tr::Device::current().capabilities().has_float64) return;
  const int64_t million = is_on("sim") ? 2'000 : 1'000'000;
  measure_set_up(run, million);
  for (const auto& [name, spread] :
       {std::pair<std::string, Spread>{"uniform", Spread::uniform}, {"Plummer", Spread::plummer}}) {
    measure_built_plan(run, "FMM plan, " + name, spread, million);
    measure_stages(run, "FMM stages, " + name, spread, million);
    for (const int64_t limit : {100, 200, 500})
      measure_built_plan(run, fmt::format("FMM leaves of {}, {}", limit, name), spread, million, limit);
    for (const int64_t size : {million / 16, 3 * million, 10 * million})
      measure_built_plan(run, "FMM scaling, " + name, spread, size);
    measure_beside_jax(run, "FMM beside jaxFMM, " + name, spread, million);
    for (const int dimensions : {3, 2}) {
      for (const int digits : {3, 6}) measure_at_equal_error(run, name, spread, dimensions, digits, million);
    }
  }
  measure_built_plan(run, "FMM plan, sphere", Spread::sphere, million);
}

const Suite multipole_suite("multipole", measure_multipoles);

}  // namespace
}  // namespace bench

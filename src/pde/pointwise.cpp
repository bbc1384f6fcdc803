#include "pde/pointwise.hpp"

#include "array/settings.hpp"
#include "core/layout.hpp"
#include "fft/line.hpp"
#include "pde/settings.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail::waves {
namespace {

/// Shares the sites of a mesh out among the groups of a launch.
class SiteLoop {
 public:
  /// It must follow all of the call's arrays.
  SiteLoop(Call& call, const Mesh& mesh, int64_t chunk)
      : mesh_(mesh),
        is_tiled_(mesh.device.capabilities().prefers_tiles),
        trajectories_(call.integer(mesh.trajectories)) {
    const int threads = std::min(settings().elementwise.group_size, mesh.device.capabilities().max_group_size);
    share_ = is_tiled_ ? threads : chunk;
    call.mix(share_);
  }

  Grid grid(const char* name) const {
    if (is_tiled_) return {name, divide_up(mesh_.trajectories * mesh_.cells, share_), static_cast<int>(share_)};
    return {name, mesh_.ndim() == 0 ? divide_up(mesh_.trajectories, share_) : mesh_.trajectories * chunks()};
  }

  /// While tracing. A CPU's loop stays within one trajectory, if there is a grid, so that it can be vectorised.
  void operator()(const std::function<void(const Site&)>& body) const {
    if (is_tiled_) {
      const auto [trajectory, cell] = fourier::divide_by_constant(group_index() * share_ + local_index(), mesh_.cells);
      if_(trajectory < trajectories_(), [&, site = site_at(trajectory, cell)] { body(site); });
    } else if (mesh_.ndim() == 0) {
      const Value first = group_index() * share_;
      for_(first, minimum(first + share_, trajectories_()), [&](Value k) { body(site_at(k, cast(0, int64))); });
    } else {
      const auto place = fourier::divide_by_constant(group_index(), chunks());
      const Value first = place.second * share_;
      for_(first, minimum(first + share_, mesh_.cells), [&](Value cell) { body(site_at(place.first, cell)); });
    }
  }

 private:
  int64_t chunks() const { return divide_up(mesh_.cells, share_); }

  Site site_at(const Value& trajectory, const Value& cell) const {
    Site site{trajectory, cell, std::vector<Value>(mesh_.ndim(), cast(cell, int32))};
    for (int axis = mesh_.ndim() - 1; axis > 0; --axis) {
      const auto [rest, index] = fourier::divide_by_constant(site.indices[axis], mesh_.grid[axis]);
      site.indices[axis] = index, site.indices[axis - 1] = rest;
    }
    return site;
  }

  const Mesh& mesh_;
  bool is_tiled_;
  Call::ScalarArgument trajectories_;
  int64_t share_;
};

}  // namespace

void apply_phase(Phase phase, const Model& model, const Clock& clock, const Array& a, const Array& b) {
  Call call(model.mesh.label, a.size());
  const Terms terms(call, model, clock);
  const auto first = pass_array(call, a, "a"), second = pass_array(call, b, "b");
  const SiteLoop for_sites(call, model.mesh, wave_settings().chunk);
  call.mix(static_cast<uint64_t>(phase));
  call.launch(for_sites.grid("rk4ip_phase"), [&] {
    for_sites([&](const Site& site) {
      Pair pair{terms.load(first(), site), terms.load(second(), site)};
      terms.apply(phase, pair, site, terms.step());
      if (phase != Phase::opening) terms.store(first(), site, pair.a);
      if (phase != Phase::closing) terms.store(second(), site, pair.b);
    });
  });
}

void midpoint_change(const Model& model, const Clock& clock, const Array& a, const Array& b, const Array& result) {
  Call call(model.mesh.label, a.size());
  const Terms terms(call, model, clock);
  const bool is_in_place = b.code() == result.code();
  const auto first = pass_array(call, a, "a"), second = pass_array(call, b, "b");
  const auto third = is_in_place ? second : pass_array(call, result, "result");
  const SiteLoop for_sites(call, model.mesh, wave_settings().chunk);
  call.launch(for_sites.grid("rk4ip_stage"), [&] {
    for_sites([&](const Site& site) {
      const Points start = terms.load(first(), site), middle = add_scaled(start, 0.5, terms.load(second(), site));
      terms.store(third(), site, terms.change(middle, site, terms.step(), 0.5));
    });
  });
}

void step_without_grid(const Model& model, const Clock& clock, int64_t count, const Array& propagator,
                       const Array& psi) {
  Call call(model.mesh.label, psi.size());
  const Terms terms(call, model, clock);
  const auto state = pass_array(call, psi, "psi"), factors = pass_array(call, propagator, "propagator");
  const auto steps = call.integer(count);
  const SiteLoop for_sites(call, model.mesh, wave_settings().resident_chunk);
  const auto propagate = [&](Pair& pair) {
    for (int c = 0; c < model.mesh.components && model.linear.code; ++c) {
      const Point factor = Point::of(factors()[c]);
      pair.a[c] = pair.a[c] * factor, pair.b[c] = pair.b[c] * factor;
    }
  };
  call.mix(model.linear.code != nullptr);
  call.launch(for_sites.grid("rk4ip_points"), [&] {
    for_(Loop::rolled, terms.step(), terms.step() + steps(), [&](Value step) {
      for_sites([&](const Site& site) {
        Pair pair{terms.load(state(), site)};
        for (const Phase phase : {Phase::opening, Phase::midpoint, Phase::closing}) {
          if (phase != Phase::opening) propagate(pair);
          terms.apply(phase, pair, site, step);
        }
        terms.store(state(), site, pair.a);
      });
    });
  });
}

// The energy is the integral of its own gradient along the ray from 0 to ψ: 2 ∫ Re ⟨ψ, H(sψ) sψ⟩ ds. Gauss's rule of
// four points makes that exact for powers of ψ up to the seventh.
void energy_densities(const Model& model, const Array& psi, const Array& densities) {
  static constexpr std::pair<double, double> rule[] = {{0.06943184420297371, 0.3478548451374538},
                                                       {0.33000947820757187, 0.6521451548625461},
                                                       {0.6699905217924281, 0.6521451548625461},
                                                       {0.9305681557970262, 0.3478548451374538}};
  Call call(model.mesh.label, psi.size());
  const Terms terms(call, model, {0, Scalar::of(int64_t{0})});
  const auto state = pass_array(call, psi, "psi"), result = pass_array(call, densities, "densities");
  const SiteLoop for_sites(call, model.mesh, wave_settings().chunk);
  call.launch(for_sites.grid("energy"), [&] {
    for_sites([&](const Site& site) {
      const Points values = terms.load(state(), site);
      const auto overlaps_at = [&](double share) {
        const Points rates = terms.rate(add_scaled(values, share - 1, values), site, terms.step(), 0);
        std::vector<Value> overlaps;
        for (size_t c = 0; c < values.size(); ++c) overlaps.push_back((values[c] * rates[c].conjugate()).im);
        return overlaps;
      };
      Points sums;
      for (const Value& overlap : overlaps_at(1)) sums.push_back({0, overlap});
      for (const auto& [share, weight] : rule) {
        const std::vector<Value> overlaps = overlaps_at(share);
        for (size_t c = 0; c < sums.size(); ++c) sums[c].re = sums[c].re + weight * overlaps[c];
      }
      terms.store(result(), site, sums);
    });
  });
}

}  // namespace treadle::detail::waves

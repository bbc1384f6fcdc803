#include "pde/sweeps.hpp"

#include "pde/line_tiles.hpp"
#include "pde/settings.hpp"

namespace treadle::detail::waves {
namespace {

std::optional<LinePlan> plan_lines(const Mesh& mesh, int axis, int transforms, bool has_plain_hooks = false) {
  const int64_t length = mesh.grid[axis];
  const Capabilities& device = mesh.device.capabilities();
  if (length < 2 || length > device.local_memory_bytes || !fourier::is_smooth(length)) return std::nullopt;
  const bool lies_across = axis < mesh.ndim() - 1;
  fourier::LineTask task{length, mesh.dtype, lies_across, lies_across, transforms, 2 * mesh.components};
  task.has_plain_hooks = has_plain_hooks;
  return LinePlan::make(task, device);
}

/// A sweep with its arguments bound. The fields of a line are the components of a, and then those of b. Each transform
/// is a forward one, so the points are conjugated on the way back.
class BoundSweep {
 public:
  BoundSweep(const LineSweep& sweep, const Model& model, const Linear& linear, const Clock& clock,
             const Array& propagator, const Array& a, const Array& b)
      : sweep_(sweep),
        components_(model.mesh.components),
        first_factor_(linear.offset_of(sweep.axis)),
        row_length_(linear.offset_of(model.mesh.ndim())),
        call_(model.mesh.label, a.size()),
        terms_(call_, model, clock),
        a_(pass_array(call_, a, "a")),
        b_(pass_array(call_, b, "b")),
        factors_(pass_array(call_, propagator, "propagator")),
        steps_(call_.integer(sweep.steps)),
        zero_(call_.integer(0, int32)),
        plan_(plan_lines(model.mesh, sweep.axis, (sweep.middle ? 2 : 1) * (sweep.is_spectral ? 1 : 2)).value()),
        transform_(call_, plan_),
        tiles_(call_, model.mesh, sweep.axis, plan_, sweep.steps) {
    call_.mix(sweep.axis << 1 | sweep.is_spectral);
    for (const auto& phase : {sweep.first, sweep.middle, sweep.last}) call_.mix(phase ? static_cast<int>(*phase) : -1);
  }

  void launch() {
    Grid grid = transform_.grid("rk4ip_sweep", tiles_.loop().groups());
    // Whole steps do not wait for memory, so they gain more from registers than from company.
    if (takes_whole_steps()) grid.resident_groups -= grid.resident_groups / 3;
    call_.launch(grid, [&] {
      tiles_.loop().for_each([&](const Value& tile, const Value& next) {
        const auto run = [&](const Value& step) {
          transform_(tiles_.present(tile), [&](const Value& line) { return hooks(tile, next, line, step); });
        };
        if (!takes_whole_steps()) return run(terms_.step());
        // Each work-item loads the very points that it stored, and finds them in its cache.
        for_(Loop::rolled, terms_.step(), terms_.step() + steps_(), [&](Value step) {
          run(step);
          if (plan_.radices.size() > 1) barrier();
        });
      });
    });
  }

 private:
  bool takes_whole_steps() const { return sweep_.first && sweep_.last; }

  fourier::Hooks hooks(const Value& tile, const Value& next, const Value& line, const Value& step) const {
    const Site start = tiles_.start(tile, line);
    // A compiler that knew a table's entries to be the same each time would keep them, and spill points to make room.
    const Value zero = zero_() & cast(step, int32);
    fourier::Hooks hooks{
        [=, this](const Comb& comb) { return load(start, comb, step); },
        [=, this](int done, const Comb& comb, Points& points) {
          done % 2 == 1 && !sweep_.is_spectral ? propagate(comb.first + zero * done, comb, points)
                                               : turn(start, comb, step, points);
        },
        [=, this](const Comb& comb, Points& points) { store(start, comb, step, points); },
    };
    if (!takes_whole_steps()) hooks.prefetch_load = [=, this](const Value& j) { fetch(tiles_.start(next, line), j); };
    if (plan_.radices.size() > 2) hooks.opaque_zero = zero;
    return hooks;
  }

  Pair pair_at(const Points& points, const Comb& comb, int q, bool is_conjugated) const {
    Pair pair;
    for (int field = 0; field < 2 * components_; ++field) {
      const Point& point = points[field * comb.count + q];
      (field < components_ ? pair.a : pair.b).push_back(is_conjugated ? point.conjugate() : point);
    }
    return pair;
  }

  void put(const Pair& pair, Points& points, const Comb& comb, int q) const {
    for (int c = 0; c < components_; ++c)
      points[c * comb.count + q] = pair.a[c], points[(components_ + c) * comb.count + q] = pair.b[c];
  }

  Points load(const Site& start, const Comb& comb, const Value& step) const {
    Points points(size_t{2} * components_ * comb.count);
    for (int q = 0; q < comb.count; ++q) {
      const Site site = tiles_.along(start, comb, q);
      Pair pair{terms_.load(a_(), site), terms_.load(b_(), site)};
      if (sweep_.first) terms_.apply(*sweep_.first, pair, site, step);
      put(pair, points, comb, q);
    }
    if (!sweep_.is_spectral || sweep_.first) return points;
    for (Point& point : points) point = point.conjugate().scaled(1 / static_cast<double>(plan_.length));
    return points;
  }

  void propagate(const Value& first, const Comb& comb, Points& points) const {
    for (int c = 0; c < components_; ++c) {
      for (int q = 0; q < comb.count; ++q) {
        const Point factor =
            Point::of(factors_()[cast(first, int64) + (q * comb.step + c * row_length_ + first_factor_)]);
        for (const int field : {c, components_ + c})
          points[field * comb.count + q] = (points[field * comb.count + q] * factor).conjugate();
      }
    }
  }

  void turn(const Site& start, const Comb& comb, const Value& step, Points& points) const {
    for (int q = 0; q < comb.count; ++q) {
      Pair pair = pair_at(points, comb, q, true);
      terms_.apply(sweep_.middle.value(), pair, tiles_.along(start, comb, q), step);
      put(pair, points, comb, q);
    }
  }

  void store(const Site& start, const Comb& comb, const Value& step, const Points& points) const {
    for (int q = 0; q < comb.count; ++q) {
      const Site site = tiles_.along(start, comb, q);
      Pair pair = pair_at(points, comb, q, !sweep_.is_spectral || sweep_.last);
      if (sweep_.last) terms_.apply(*sweep_.last, pair, site, step);
      terms_.store(a_(), site, pair.a);
      if (!sweep_.last) terms_.store(b_(), site, pair.b);
    }
  }

  void fetch(const Site& start, const Value& j) const {
    const Site site = tiles_.along(start, {j, 1, 1}, 0);
    for (int c = 0; c < components_; ++c) {
      prefetch(a_()[terms_.position(site, c)]);
      prefetch(b_()[terms_.position(site, c)]);
    }
  }

  const LineSweep& sweep_;
  int components_;
  int64_t first_factor_, row_length_;
  Call call_;
  Terms terms_;
  Call::ArrayArgument a_, b_, factors_;
  Call::ScalarArgument steps_, zero_;
  LinePlan plan_;
  fourier::LineTransform transform_;
  LineTiles tiles_;
};

}  // namespace

bool can_sweep(const Mesh& mesh, int axis) {
  return mesh.components <= wave_settings().most_swept_components && plan_lines(mesh, axis, 4);
}

void launch_sweep(const LineSweep& sweep, const Model& model, const Linear& linear, const Clock& clock,
                  const Array& propagator, const Array& a, const Array& b) {
  BoundSweep(sweep, model, linear, clock, propagator, a, b).launch();
}

void propagate_along(int axis, const Mesh& mesh, const Linear& linear, const Array& propagator, const Array& a,
                     const Array& b) {
  Mesh apart = mesh;
  apart.trajectories *= std::exchange(apart.components, 1);
  Call call(mesh.label, a.size());
  const std::array fields = {pass_array(call, a, "a"), pass_array(call, b, "b")};
  const auto factors = pass_array(call, propagator, "propagator");
  const LinePlan plan = plan_lines(apart, axis, 2, true).value();
  const fourier::LineTransform transform(call, plan);
  const LineTiles tiles(call, apart, axis, plan, 1);
  call.mix(mesh.components << 2 | axis);
  for (const int64_t extent : mesh.grid) call.mix(extent);

  const auto element = [&](size_t k, const Site& start, const Comb& comb) {
    const Value cell = tiles.along(start, comb, static_cast<int>(k % comb.count)).cell;
    return fields[k / comb.count]()[start.trajectory * mesh.cells + cell];
  };
  const auto hooks = [&](const Site& start, const Site& next) -> fourier::Hooks {
    const Value component = divide_by_constant(start.trajectory, mesh.components).second;
    const Value first_factor = component * linear.offset_of(mesh.ndim()) + linear.offset_of(axis);
    return {[=](const Comb& comb) {
              Points points;
              for (int k = 0; k < 2 * comb.count; ++k) points.push_back(Point::of(element(k, start, comb)));
              return points;
            },
            [=](int, const Comb& comb, Points& points) {
              for (int q = 0; q < comb.count; ++q) {
                const Point factor = Point::of(factors()[first_factor + comb.first + q * comb.step]);
                for (const int k : {q, comb.count + q}) points[k] = (points[k] * factor).conjugate();
              }
            },
            [=](const Comb& comb, Points& points) {
              for (size_t k = 0; k < points.size(); ++k) element(k, start, comb) = complex(points[k].re, -points[k].im);
            },
            [=](const Value& j) {
              for (const size_t k : {0, 1}) prefetch(element(k, next, {j, 1, 1}));
            }};
  };
  call.launch(transform.grid("rk4ip_cross", tiles.loop().groups()), [&] {
    tiles.loop().for_each([&](const Value& tile, const Value& next) {
      transform(tiles.present(tile),
                [&](const Value& line) { return hooks(tiles.start(tile, line), tiles.start(next, line)); });
    });
  });
}

}  // namespace treadle::detail::waves

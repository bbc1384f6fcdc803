// Each schedule against the definition of a step, on random states.

#include "reference.hpp"
#include "support/data.hpp"

namespace treadle::test {
namespace {

/// An equation in which each axis, component and stage time matters, on the device and on the host.
struct Twins {
  Twins(const Shape& grid, int components, int64_t trajectories, double noise = 0) : shape{trajectories, components} {
    const auto ndim = static_cast<int>(grid.size());
    for (int axis = 0; axis < ndim; ++axis) {
      shape.push_back(grid[axis]);
      device.box.emplace_back(axis - 3.0, 0.5 * static_cast<double>(grid[axis]) + axis);
    }
    const auto each = [=](const std::function<Value(int)>& part) {
      std::vector<Operand> parts;
      for (int c = 0; c < components; ++c) parts.emplace_back(part(c));
      return tuple(parts);
    };
    device.drift = [=](Value psi, Value, Value t) {
      return each([&](int c) { return -1i * abs2(psi[components - 1 - c]) * psi[c] + t * psi[0]; });
    };
    if (noise != 0) {
      device.diffusion = [=](Value psi, Value, Value, Value dw) {
        return each([&](int c) { return noise * psi[c] * dw[c]; });
      };
    }
    device.potential = [=](Value x, Value t) {
      Value sum = t;
      for (int axis = 0; axis < ndim; ++axis) sum = sum * 0.5 + x[axis] / static_cast<double>(grid[axis]);
      return sum;
    };
    host = {device.box, grid, components};
    host.drift = [=](const Wave& psi, const Position& x, double t) {
      double potential = t;
      for (int axis = 0; axis < ndim; ++axis) potential = potential * 0.5 + x[axis] / static_cast<double>(grid[axis]);
      Wave rates;
      for (int c = 0; c < components; ++c)
        rates.push_back(-1i * (std::norm(psi[components - 1 - c]) + potential) * psi[c] + t * psi[0]);
      return rates;
    };
    host.linear = [](const Position& k, int) { return -0.5i * std::inner_product(k.begin(), k.end(), k.begin(), 0.0); };
  }

  pde::Run run(int64_t steps, DType dtype = complex64) const {
    return pde::evolve(to_device(random_wave(shape), shape, dtype), device, {0.3, steps, 0.5, {.seed = 5}});
  }
  double error(int steps, DType dtype = complex64) const {
    return distance(run(steps, dtype).state, host.evolve(random_wave(shape), 0.5, 0.3, steps));
  }

  Shape shape;
  pde::Equation device;
  HostEquation host;
};

TEST(Schedules, FusedStepsInAVolume) {
  // Tiles are partly empty, and 15 steps replay a plan.
  for (const int steps : {1, 2, 15}) EXPECT_LT(Twins({25, 3, 16}, 1, steps == 15 ? 1 : 2).error(steps), 5e-6) << steps;
}

TEST(Schedules, PlainStepsHaveTheSameNoise) {
  ONLY_IF_THOROUGH_OR_FAST();
  for (const Shape& grid : {Shape(12), Shape{12, 10}}) {
    const Twins noisy(grid, 1, 3, 0.2);
    const Array fused = noisy.run(15).state;
    EXPECT_GT(distance(fused, noisy.host.evolve(random_wave(noisy.shape), 0.5, 0.3, 15)), 0.05);
    const ChangedSettings settings;
    settings->is_plain = true;
    EXPECT_LT(distance(noisy.run(15).state, fused), 5e-6);
    if (!runs_everything()) break;
    EXPECT_LT(Twins(grid, 1, 3).error(2), 3e-6);
  }
}

TEST(Schedules, ResidentLines) {
  for (const int64_t trajectories : {1, 15, 16, 17, 67}) EXPECT_LT(Twins(12, 1, trajectories).error(3), 3e-6);
}

TEST(Schedules, ALinearOperatorThatIsASum) {
  ONLY_IF_THOROUGH();
  Twins twins({12, 10, 35}, 2, 2);
  twins.device.linear = [](Value k) { return tuple({1i * k[0] - 0.2 - 0.1 * k[1] * k[1], 0.3i * k[1] * k[1] * k[1]}); };
  twins.host.linear = [](const Position& k, int c) {
    return c == 0 ? 1i * k[0] - 0.2 - 0.1 * k[1] * k[1] : 0.3i * k[1] * k[1] * k[1];
  };
  EXPECT_LT(twins.error(2), 3e-6);
}

TEST(Schedules, ALinearOperatorThatIsNoSum) {
  ONLY_IF_THOROUGH_OR_FAST();
  Twins twins({3, 4}, 1, 3);
  twins.device.linear = [](Value k) { return -1i * sqrt(1 + k[0] * k[0] + 2 * k[1] * k[1]); };
  twins.host.linear = [](const Position& k, int) { return -1i * std::sqrt(1 + k[0] * k[0] + 2 * k[1] * k[1]); };
  for (const int steps : {1, 14}) EXPECT_LT(twins.error(steps), 3e-6);
}

TEST(Schedules, AProjectorActsOnEveryStage) {
  ONLY_IF_THOROUGH();
  Twins twins({12, 10}, 2, 1);
  twins.device.projector = [](Value k) { return k[0] * k[0] + k[1] * k[1] < 9; };
  twins.host.keeps = [](const Position& k) { return k[0] * k[0] + k[1] * k[1] < 9; };
  for (const int steps : {1, 14}) EXPECT_LT(twins.error(steps), 5e-6);
}

TEST(Schedules, ALengthThatIsPrime) {
  ONLY_IF_THOROUGH();
  EXPECT_LT(Twins(17, 1, 2).error(2), 3e-6);
}

TEST(Schedules, NoGrid) {
  Twins twins({}, 2, 257);
  twins.device.linear = [](Value) { return tuple({-1, cast(3i, complex64)}); };
  twins.host.linear = [](const Position&, int c) { return c == 0 ? Complex(-1) : 3i; };
  EXPECT_LT(twins.error(4), 1e-6);
}

TEST(Schedules, APotentialArrayAndAStridedState) {
  ONLY_IF_THOROUGH();
  const Wave values = random_wave({2, 12}, 2), start = random_wave({2, 12});
  HostEquation host{{12}, 12, 2};
  host.linear = [](const Position& k, int) { return -0.5i * k[0] * k[0]; };
  for (const bool is_shared : {false, true}) {
    host.drift = [&](const Wave& psi, const Position& x, double) {
      const int64_t cell = std::lround(x[0] + 6);
      return Wave{-1i * values[cell] * psi[0], -1i * values[is_shared ? cell : 12 + cell] * psi[1]};
    };
    const Array potential = to_device(values, {2, 12}, complex64);
    const Array psi = to_device(start, {2, 12}, complex64).copy(Layout::fortran);
    const pde::Run run =
        pde::evolve(psi, {.box = {12}, .potential = is_shared ? potential.select(0) : potential}, {1, 5});
    EXPECT_LT(distance(run.state, host.evolve(start, 0, 1, 5)), 2e-6);
    EXPECT_LT(distance(psi, start), 1e-7);
  }
}

TEST(Schedules, ManyShapes) {
  ONLY_IF_THOROUGH();
  for (const Shape& grid :
       std::vector<Shape>{{1}, {2}, {1, 8}, {8, 1}, {2, 2, 2}, {256, 16}, {3, 256}, {5, 64, 33}, {1000}}) {
    for (const int components : {1, 3})
      EXPECT_LT(Twins(grid, components, 2).error(2, best_type()), has_doubles() ? 1e-13 : 5e-6) << to_string(grid);
  }
  EXPECT_LT(Twins({6, 17, 20}, 2, 2).error(2), 3e-6);
  EXPECT_LT(Twins(8, 9, 2).error(2), 3e-6);
}

TEST(Schedules, LongLinesAgreeWithThePlainStep) {
  ONLY_IF_THOROUGH();
  for (const Shape& grid : std::vector<Shape>{{4096}, {1024, 24}, {16384, 4}, {2, 256, 256}}) {
    const Twins twins(grid, 1, 1);
    const Array fused = twins.run(2).state;
    const ChangedSettings settings;
    settings->is_plain = true;
    EXPECT_LT(distance(twins.run(2).state, fused), 3e-6) << to_string(grid);
  }
}

/// The most memory that a warm run takes, in states.
double states_for(const Twins& twins, pde::Options options) {
  const Array psi = to_device(random_wave(twins.shape), twins.shape, complex64);
  // Python's callbacks get a copy.
  options.progress = [](const pde::Run& run) { return run.state.copy().evaluate().size() == 0; };
  pde::evolve(psi, twins.device, options);
  return static_cast<double>(peak_bytes_of([&] { pde::evolve(psi, twins.device, options); })) /
         static_cast<double>(peak_bytes_of([&] { empty_like(psi); }));
}

TEST(Schedules, MemoryStaysWithinFiveStates) {
  // The tenths are for tables. With 14 steps, a plan is replayed.
  Twins twins({25, 3, 16}, 1, 10);
  EXPECT_LT(states_for(twins, {0.01, 2}), 3.1);
  if (!runs_everything()) return;
  twins.device.projector = [](Value k) { return k[0] * k[0] + k[1] * k[1] < 9; };
  const pde::Observable spectrum{[](Value modes, Value, Value) { return abs2(modes[0]); }, pde::Domain::k};
  EXPECT_LT(states_for(twins, {.time = 0.01, .steps = 14, .observables = {{"n", spectrum}}, .tol = 1e-3}), 5.1);

  Twins prime(17, 1, 2000);
  prime.device.projector = [](Value k) { return k[0] * k[0] < 9; };
  EXPECT_LT(states_for(prime, {.time = 0.01, .steps = 14, .estimate_errors = true}), 5.1);
}

}  // namespace
}  // namespace treadle::test

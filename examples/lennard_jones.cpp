// Molecular dynamics of a Lennard-Jones crystal that melts in a periodic box, at constant energy and in reduced units.
// Usage: lennard_jones [CELLS [STEPS]], for 4 × CELLS³ atoms

#include <chrono>
#include <cmath>
#include <cstdio>
#include <treadle/treadle.hpp>

namespace tr = treadle;
using tr::particles::Cell, tr::particles::ParticleSet, tr::particles::VerletList;

constexpr double density = 0.8442, temperature = 1.44, cutoff = 2.5, skin = 0.3, dt = 0.004;
constexpr int steps_per_report = 100;

/// The potential, and the force over the distance, as functions of 1/r². They serve both the host and the device.
auto potential(const auto& inverse2) {
  const auto inverse6 = inverse2 * inverse2 * inverse2;
  return 4 * inverse6 * (inverse6 - 1);
}
auto repulsion(const auto& inverse2) {
  const auto inverse6 = inverse2 * inverse2 * inverse2;
  return 24 * inverse2 * inverse6 * (2 * inverse6 - 1);
}

/// A face-centred cubic lattice, with thermal velocities that add up to no momentum. All masses are 1.
ParticleSet crystal(int64_t cells, double spacing) {
  const int64_t n = 4 * cells * cells * cells;
  ParticleSet atoms(n);
  for (const char* name : {"position", "velocity", "force"}) atoms.add(name, tr::float32, {.stride = 3});
  atoms.add("energy", tr::float32);
  atoms["position"].assign(tr::Source({n, 3}, [&](tr::Value i, tr::Value axis) {
    const tr::Value cell = i / 4 / tr::where(axis == 0, cells * cells, tr::where(axis == 1, cells, 1)) % cells;
    const tr::Value is_centred = (i % 4 != 3) & (i % 4 != axis);
    return tr::cast(2 * cell + is_centred, tr::float32) * (spacing / 2);
  }));
  const tr::Array v = atoms["velocity"];
  tr::random::Generator(1).fill(tr::random::Normal{}, v);
  v -= tr::mean(v, {0});
  v *= tr::sqrt(temperature / tr::mean(v * v));
  return atoms;
}

/// Both the potential and the force are shifted to reach 0 at the cutoff, or each pair that crosses it would change
/// the energy.
void compute_forces(const ParticleSet& atoms, const VerletList& pairs) {
  const double last_potential = potential(1 / (cutoff * cutoff)),
               last_force = repulsion(1 / (cutoff * cutoff)) * cutoff;
  const auto add_pair = [&](tr::Value sums, tr::Value /*i*/, tr::Value /*j*/, tr::Value separation, tr::Value r2) {
    const tr::Value inverse = tr::rsqrt(r2), inverse2 = inverse * inverse;
    const tr::Value energy = potential(inverse2) - last_potential + (r2 * inverse - cutoff) * last_force;
    const tr::Value push = separation * (last_force * inverse - repulsion(inverse2));
    return sums + tr::make(sums.dtype(), {push[0], push[1], push[2], energy / 2});
  };
  const tr::Array force = atoms["force"], energy = atoms["energy"];
  pairs.visit(tr::Scalar::of(tr::Vector<float, 4>{}), add_pair, [&](tr::Value i, tr::Value sums) {
    for (int axis = 0; axis < 3; ++axis) force(i, axis) = sums[axis];
    energy[i] = sums[3];
  });
}

/// Prints the energies for each atom, and returns their total.
double report(const ParticleSet& atoms, int step) {
  const tr::Array v = atoms["velocity"];
  const double kinetic = 1.5 * tr::mean(v * v).item<double>(), binding = tr::mean(atoms["energy"]).item<double>();
  std::printf("%6d %12.4f %12.4f %12.5f\n", step, kinetic / 1.5, binding, kinetic + binding);
  return kinetic + binding;
}

int argument(int argc, char** argv, int position, int otherwise) {
  if (position >= argc) return otherwise;
  char* end = nullptr;
  const long number = std::strtol(argv[position], &end, 10);
  if (argc > 3 || *end != '\0' || number < 1 || number > 100'000) {
    throw std::invalid_argument("give the lattice cells along an edge and then the steps, each from 1 to 100000");
  }
  return static_cast<int>(number);
}

int main(int argc, char** argv) try {
  const int cells = argument(argc, argv, 1, 20), steps = argument(argc, argv, 2, 1000);
  const double spacing = std::cbrt(4 / density);
  const Cell box(std::vector(3, cells * spacing));
  ParticleSet atoms = crystal(cells, spacing);
  VerletList pairs(skin, {.include_self = false});
  int builds = 0;
  const auto update_forces = [&] {
    builds += pairs.update(atoms["position"], cutoff, {.cell = box}) ? 1 : 0;
    compute_forces(atoms, pairs);
  };

  std::printf("%ld atoms on %s\n", atoms.size(), tr::Device::current().id().c_str());
  std::printf("%6s %12s %12s %12s\n", "step", "temperature", "potential", "total");
  update_forces();
  const double first = report(atoms, 0);
  double drift = 0;
  const auto start = std::chrono::steady_clock::now();
  for (int step = 1; step <= steps; ++step) {
    // Velocity Verlet. The search takes atoms outside the box, so they need not be wrapped in each step.
    atoms["velocity"] += dt / 2 * atoms["force"];
    atoms["position"] += dt * atoms["velocity"];
    update_forces();
    atoms["velocity"] += dt / 2 * atoms["force"];
    if (step % steps_per_report != 0 && step != steps) continue;
    drift = std::max(std::abs(report(atoms, step) / first - 1), drift);
    // Wrapping keeps the precision of float32, and sorting keeps neighbours close in memory as the atoms diffuse.
    atoms["position"].assign(tr::particles::wrap(atoms["position"], box));
    atoms.sort_in_space();
  }
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("largest relative change of energy  %.1e\n", drift);
  std::printf("%d lists for %d steps, which took %.2f ms each\n", builds, steps, time.count() / steps);
} catch (const std::exception& error) {
  std::fprintf(stderr, "lennard_jones: %s\n", error.what());
  return 1;
}

// The total charge, bounding box and Coulomb energy of a set of point charges, on the best device.
// Usage: coulomb [FILE.pqr]

#include <chrono>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <treadle/treadle.hpp>

namespace tr = treadle;

using Point = tr::Vector<double, 3>;
struct Box {
  Point low, high;
};

/// A cube of rock salt: unit charges of alternating sign, one unit apart.
tr::io::PqrFrame salt_crystal(int side) {
  const int n = side * side * side;
  const tr::Array positions = tr::empty({n, 3}, tr::float64), charges = tr::empty(n, tr::float64);
  tr::for_each(n, [&](tr::Value i) {
    const tr::Value x = i % side, y = i / side % side, z = i / side / side;
    positions(i, 0) = x;
    positions(i, 1) = y;
    positions(i, 2) = z;
    charges[i] = 1 - (x + y + z) % 2 * 2;
  });
  return {.positions = positions, .charges = charges};
}

/// Each point is a box of no size, and one reduction merges them all.
Box bounding_box(const tr::Array& positions) {
  const tr::DType box = tr::register_struct<Box>("Box", {tr::field("low", &Box::low), tr::field("high", &Box::high)});
  const auto box_of_point = [&](tr::Value i) {
    const tr::Value point = tr::make(tr::dtype_of<Point>(), {positions(i, 0), positions(i, 1), positions(i, 2)});
    return tr::make(box, {point, point});
  };
  const auto merge = [&](tr::Value a, tr::Value b) {
    return tr::make(box, {tr::minimum(a.field("low"), b.field("low")), tr::maximum(a.field("high"), b.field("high"))});
  };
  const Box nothing = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
  return tr::reduce({positions.shape(0), box_of_point}, {merge, tr::Scalar::of(nothing)}).item<Box>();
}

/// The sum of q q' / (4 pi r) over all pairs.
double coulomb_energy(const tr::Array& positions, const tr::Array& charges) {
  // Atom i meets the atoms before it. Cutting those into slices makes enough work-items to fill a GPU.
  static constexpr int slices = 32;
  static const tr::Kernel pair_energies = [](tr::View x, tr::View q, tr::View energies) {
    const tr::Value slice = tr::index(0), i = tr::index(1), width = q.size() / slices + 1;
    tr::Var potential = 0.0;
    tr::for_(slice * width, tr::minimum((slice + 1) * width, i), [&](tr::Value j) {
      const tr::Value dx = x(i, 0) - x(j, 0), dy = x(i, 1) - x(j, 1), dz = x(i, 2) - x(j, 2);
      potential += q[j] * tr::rsqrt(dx * dx + dy * dy + dz * dz);
    });
    energies(slice, i) = q[i] * potential;
  };
  const tr::Array energies = tr::empty({slices, charges.size()}, tr::float64);
  pair_energies.over(energies.shape())(positions, charges, energies);
  return tr::sum(energies).item<double>() / (4 * std::numbers::pi);
}

double milliseconds(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

int main(int argc, char** argv) try {
  if (argc > 2) throw std::invalid_argument("give one .pqr file, or none for a salt crystal");
  const tr::io::PqrFrame atoms = argc > 1 ? tr::io::read_pqr(argv[1]) : salt_crystal(24);
  const tr::Device device = tr::Device::current();
  std::printf("device          %s (%s)\n", device.id().c_str(), device.name().c_str());
  std::printf("atoms           %ld (%s)\n", atoms.charges.size(), argc > 1 ? argv[1] : "a salt crystal");
  std::printf("total charge    %.2f\n", tr::sum(atoms.charges).item<double>());

  const auto [low, high] = bounding_box(atoms.positions);
  std::printf("bounding box    (%g, %g, %g) to (%g, %g, %g)\n", low[0], low[1], low[2], high[0], high[1], high[2]);

  double energy = 0;
  const auto compute = [&] { energy = coulomb_energy(atoms.positions, atoms.charges); };
  const double first = milliseconds(compute), warm = milliseconds(compute);
  if (!std::isfinite(energy)) throw std::domain_error("the energy is not finite: two atoms are at the same place");
  std::printf("Coulomb energy  %.8f\n", energy);
  std::printf("time            %.2f ms for the first call, which compiles or loads kernels; %.2f ms warm\n", first,
              warm);
} catch (const std::exception& error) {
  std::fprintf(stderr, "coulomb: %s\n", error.what());
  return 1;
}

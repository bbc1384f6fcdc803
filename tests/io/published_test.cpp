#include <numbers>

#include "io/files.hpp"

// The .xyz files are configurations from NIST's Standard Reference Simulation Website, as the Lumol project has them.
// achbp.pqr is an example of APBS (Baker et al., PNAS 98, 10037). The figures are separate sums in double precision.
namespace treadle::test {
namespace {

class Published : public testing::Test {
 protected:
  void SetUp() override {
    const char* data = std::getenv("TREADLE_TEST_DATA");
    if (!data || !*data) GTEST_SKIP() << "TREADLE_TEST_DATA does not name the folder of the particle files";
    REQUIRE_FLOAT64();
    folder = data;
  }

  std::filesystem::path folder;
};

TEST_F(Published, LennardJonesEnergy) {
  const io::XyzFrame frame = io::read_xyz(folder / "nist-lj-1.xyz");
  ASSERT_EQ(frame.positions.shape(), Shape({800, 3}));
  EXPECT_EQ(frame.comment, "cell: 10  10  10");
  const std::vector<double> x = frame.positions.to_vector<double>();
  double energy = 0;
  int pairs = 0;
  for (int i = 0; i < 800; ++i) {
    for (int j = 0; j < i; ++j) {
      double r2 = 0;
      for (int axis = 0; axis < 3; ++axis) r2 += std::pow(std::remainder(x[3 * i + axis] - x[3 * j + axis], 10), 2);
      if (r2 >= 9) continue;
      energy += 4 * (std::pow(r2, -6) - std::pow(r2, -3));
      ++pairs;
    }
  }
  EXPECT_EQ(pairs, 35677);
  EXPECT_NEAR(energy, -4351.540195, 1e-6);
}

TEST_F(Published, Water) {
  const io::XyzFrame frame = io::read_xyz(folder / "nist-spce-4.xyz");
  ASSERT_EQ(frame.positions.shape(), Shape({2250, 3}));
  for (int k = 0; k < 2250; ++k) ASSERT_EQ(frame.names[k], k % 3 == 0 ? "O" : "H");
  EXPECT_TRUE(holds<double>(frame.positions.select(0), {-11.7245821224, 0.774751414011, 14.2137395438}));
}

TEST_F(Published, ProteinCoulombEnergy) {
  const io::PqrFrame atoms = io::read_pqr(folder / "achbp.pqr");
  ASSERT_EQ(atoms.positions.shape(), Shape({16090, 3}));
  EXPECT_NEAR(sum(atoms.charges).item<double>(), -49.67, 1e-9);
  EXPECT_THAT(atoms.radii.to_vector<double>(), testing::Each(testing::AllOf(testing::Ge(1), testing::Le(2))));

  const Kernel potentials = [](View targets, View x, View q, View u) {
    const Value i = index();
    Var total = 0.0;
    for_(q.size(), [&](Value j) {
      const Value dx = targets(i, 0) - x(j, 0), dy = targets(i, 1) - x(j, 1), dz = targets(i, 2) - x(j, 2);
      const Value r2 = dx * dx + dy * dy + dz * dz;
      total += where(r2 > 0, q[j] / sqrt(r2), 0.0);
    });
    u[i] = total / (4 * std::numbers::pi);
  };
  // Sim takes only the first and the last atom.
  const Array targets = atoms.positions.slice({{}, {}, is_sim() ? 16089 : 1});
  const Array u = empty(targets.shape(0), float64);
  potentials.over(u.size())(targets, atoms.positions, atoms.charges, u);
  EXPECT_NEAR(u.select(0).item<double>(), -6.349873095842e-2, 1e-13);
  EXPECT_NEAR(u.select(-1).item<double>(), -7.476479184876e-2, 1e-13);
  if (is_sim()) return;
  EXPECT_NEAR(std::sqrt(dot(u, u).item<double>()), 15.12312294279, 1e-10);
  EXPECT_NEAR(dot(atoms.charges, u).item<double>() / 2, -75.50599346866, 1e-10);
}

}  // namespace
}  // namespace treadle::test

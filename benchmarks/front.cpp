// The Python package: beside other array libraries, and its kernels beside their twins in C++.

#include <cmath>

#include "work.hpp"

namespace bench {
namespace {

void race(Run& run, const std::string& name, const std::string& function, int64_t size) {
  if (!run.report.wants(name)) return;
  const auto times = run.python.race("front." + function, {tr::full({}, size, tr::int64)});
  for (size_t k = 1; k < times.size(); ++k)
    run.report.add({name, size, times[0].second, times[k].first, times[k].second});
}

void forces_twin(tr::View bodies, tr::View forces, tr::Value softening) {
  const tr::Value i = tr::index(), x = bodies(0, i), y = bodies(1, i), z = bodies(2, i);
  tr::Var fx = 0.0F, fy = 0.0F, fz = 0.0F;
  tr::for_(bodies.shape(1), [&](tr::Value j) {
    const tr::Value dx = bodies(0, j) - x, dy = bodies(1, j) - y, dz = bodies(2, j) - z;
    const tr::Value inverse = tr::rsqrt(dx * dx + dy * dy + dz * dz + softening);
    const tr::Value pull = bodies(3, j) * inverse * inverse * inverse;
    fx += pull * dx, fy += pull * dy, fz += pull * dz;
  });
  forces(0, i) = fx, forces(1, i) = fy, forces(2, i) = fz;
}

void stencil_twin(tr::View u, tr::View result, tr::Value rate) {
  const tr::Value i = tr::index(0), j = tr::index(1);
  tr::if_((i > 0) & (i < u.shape(0) - 1) & (j > 0) & (j < u.shape(1) - 1), [&] {
    result(i, j) = u(i, j) + rate * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4 * u(i, j));
  });
}

void axpy_twin(tr::View x, tr::View y, tr::Value factor) { y[tr::index()] += factor * x[tr::index()]; }

/// The Python kernel must give its twin's result.
void race_twins(Run& run, const std::string& name, const tr::Kernel& twin, const tr::Shape& grid,
                const tr::Shape& given, const tr::Shape& made) {
  const std::string row = "Python kernel, " + name;
  if (!run.report.wants(row)) return;
  const tr::Array input = random_array(given, tr::float32, 1), output = tr::zeros(made, tr::float32);
  const auto launch = [&] { twin.over(grid)(input, output, 0.125F); };
  launch();
  const double python_ms = run.python.time("twins." + name, {input, output});
  const double twin_ms = time_in_turns({{"C++", launch, tr::synchronize}})[0];
  if (python_ms > 0) run.report.add({row, tr::element_count(grid), python_ms, "its C++ twin", twin_ms});
}

void measure_front(Run& run) {
  const int64_t large = large_size(), small = 256;
  if (is_on("opencl")) {
    race(run, "PyOpenCL program, 5*a+6*b", "pyopencl_combination", large);
    race(run, "PyOpenCL program, sum((a-b)**2)", "pyopencl_distance", large);
  } else {
    race(run, "Python 5*a+6*b", "combination", large);
    race(run, "Python sum((a-b)**2)", "distance", large);
    race(run, "Python cumsum(a*b)", "running_dot", large);
    race(run, "Python a[a>b]", "greater", large);
    race(run, "Python small a+b", "addition", small);
    race(run, "Python small a+=b", "addition_in_place", small);
    race(run, "Python small sum", "total", small);
    race(run, "Python small 5*a+6*b", "combination", small);
  }
  const int64_t side = std::sqrt(large / 4), bodies = large > 1 << 24 ? 1 << 16 : side;
  race_twins(run, "forces", forces_twin, bodies, {4, bodies}, {3, bodies});
  race_twins(run, "stencil", stencil_twin, {side, side}, {side, side}, {side, side});
  race_twins(run, "axpy", axpy_twin, small, small, small);
}

const Suite front_suite("front", measure_front);

}  // namespace
}  // namespace bench

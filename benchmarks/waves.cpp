// RK4IP with a cubic term. A row's time is that of a whole run divided by its steps, and its size that of the state.

#include <fmt/ranges.h>

#include "work.hpp"

namespace bench {
namespace {

using namespace std::complex_literals;

/// As in peers/waves.py.
constexpr double wave_spacing = 0.3125, wave_step = 0.02;

struct WaveCase {
  const char* name;
  int64_t trajectories;
  int components;
  tr::Shape grid;
  tr::DType dtype = tr::complex64;
  bool has_noise = false;
};

tr::pde::Equation cubic_equation(const WaveCase& wave) {
  tr::pde::Equation equation;
  for (const int64_t extent : wave.grid) equation.box.emplace_back(wave_spacing * static_cast<double>(extent));
  equation.drift = [](tr::Value psi, tr::Value, tr::Value) {
    if (psi.dtype().count() == 1) return -1i * tr::abs2(psi[0]) * psi[0];
    const tr::Value turn = -1i * (tr::abs2(psi[0]) + tr::abs2(psi[1]));
    return tr::tuple({turn * psi[0], turn * psi[1]});
  };
  if (wave.has_noise) equation.diffusion = [](tr::Value, tr::Value, tr::Value, tr::Value dw) { return 1e-6 * dw[0]; };
  return equation;
}

/// The step as array expressions.
tr::Array step_by_arrays(const tr::Array& psi, const tr::pde::Box& box, const tr::Shape& grid) {
  tr::Array square = tr::zeros({}, tr::float64);
  std::vector<int> axes;
  for (const tr::Array& k : tr::pde::wavenumbers(box, grid))
    square = square + k * k, axes.push_back(2 + int(axes.size()));
  const tr::Array response = tr::exp(-0.25i * wave_step * square).astype(psi.dtype()).evaluate();
  const auto propagated = [&](const tr::Array& field) { return tr::fft::filter(field.copy(), response, axes); };
  const auto change = [](const tr::Array& field) {
    return (-1i * wave_step * tr::sum(tr::abs2(field.evaluate()), tr::keepdims(1)) * field).evaluate();
  };
  const tr::Array a = propagated(psi), k1 = propagated(change(psi)), k2 = change(a + k1 / 2), k3 = change(a + k2 / 2);
  return propagated(a + (k1 + 2 * k2 + 2 * k3) / 6) + change(propagated(a + k3)) / 6;
}

void measure_wave(Run& run, const WaveCase& wave) {
  const std::string name = fmt::format("RK4IP step, {}, {}", fmt::join(wave.grid, "x"), wave.name);
  if (!run.report.wants(name)) return;
  tr::Shape shape = {wave.trajectories, wave.components};
  for (const int64_t extent : wave.grid) shape.push_back(extent);
  shape.back() *= 2;
  const bool is_single = wave.dtype == tr::complex64;
  const tr::Array psi = (random_array(shape, is_single ? tr::float32 : tr::float64, 1) - 0.5).copy().view(wave.dtype);
  const tr::pde::Equation equation = cubic_equation(wave);
  const auto evolved = [&](int64_t steps) {
    return tr::pde::evolve(psi, equation, {wave_step * static_cast<double>(steps), steps}).state;
  };

  const tr::Array expected = step_by_arrays(step_by_arrays(psi, equation.box, wave.grid), equation.box, wave.grid);
  const double error =
      tr::linalg::vector_norm(evolved(2) - expected).item<double>() / tr::linalg::vector_norm(expected).item<double>();
  require(error < (is_single ? 1e-5 : 1e-13), name);

  const int64_t steps = tr::Device::current().capabilities().prefers_tiles ? 64 : 16;
  const double ours = time_in_turns({{"Treadle", [&] { evolved(steps); }}})[0] / static_cast<double>(steps);
  std::vector<std::pair<std::string, double>> peers;
  if (!wave.has_noise && !is_on("sim")) peers = run.python.race(is_on("cuda") ? "waves.cupy" : "waves.numpy", {psi});
  for (const auto& [peer, milliseconds] : peers) run.report.add({name, psi.size(), ours, peer, milliseconds});
  if (peers.empty()) run.report.add({name, psi.size(), ours});
  tr::Device::current().release_memory();
}

void measure_waves(Run& run) {
  const bool is_large = large_size() >= 1 << 26;
  const int64_t side = is_large ? 256 : 128, odd = is_large ? 200 : 100, lines = is_large ? 10000 : 1000;
  for (const WaveCase& wave : std::initializer_list<WaveCase>{
           {"complex64", 1, 1, {side, side, side}},
           {"complex128", 1, 1, {side, side, side}, tr::complex128},
           {"two components", 1, 2, {side, side, side}},
           {"with noise", 1, 1, {side, side, side}, tr::complex64, true},
           {"not a power of two", 1, 1, {odd, odd, odd}},
           {"not a power of two, complex128", 1, 1, {100, 100, odd * 2}, tr::complex128},
           {"a plane", 1, 1, {1024, 1024}},
           {"a small plane", 1, 1, {256, 256}},
           {"trajectories", lines, 1, 1024},
       })
    measure_wave(run, wave);
}

const Suite waves_suite("waves", measure_waves);

}  // namespace
}  // namespace bench

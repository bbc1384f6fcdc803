// A computation with transformations, beside the direct call into which the same code is fused by hand.

#include "work.hpp"

namespace bench {
namespace {

namespace tc = tr::computations;

/// The squared magnitudes of the transforms of scaled lines.
Work power_spectrum_work(int64_t size) {
  const tr::Shape shape{size / 1024, 1024};
  const tr::Array x = random_array({shape[0], 2 * shape[1]}, tr::float32, 1).view(tr::complex64);
  const tc::Compiled power =
      tc::fft(x, 1)
          .connect("input", tc::transformations::multiply(x, tr::float32), "output",
                   {{"input", "x"}, {"value", "gain"}})
          .connect("output", tc::transformations::abs_power(x, 2), "input", {{"output", "power"}})
          .compile();
  const tr::Array magnitudes = tr::abs(tr::fft::fftn(0.5F * x, {.axes = 1})), expected = magnitudes * magnitudes;
  Work work{.inputs = {x}, .outputs = {tr::zeros(shape, tr::float32)}};
  work.ours = [=](const Arrays& in, Arrays& out) { power(out[0], in[0], 0.5F); };
  work.is_right = [=](const Arrays& out) {
    return tr::linalg::vector_norm(out[0] - expected).item<double>() <
           1e-5 * tr::linalg::vector_norm(expected).item<double>();
  };
  const auto direct = [](const Arrays& in, const Arrays& out) -> std::function<void()> {
    const tr::Sink squares([to = out[0]](tr::Value i, tr::Value z) { to[i] = tr::abs2(z); });
    return [=] { tr::fft::fftn(0.5F * in[0], squares, {.axes = 1}); };
  };
  for (const Field field : {Field::cuda, Field::cpu, Field::opencl_cpu})
    work.peers.push_back({.name = "a direct call", .field = field, .prepare = direct});
  return work;
}

void measure_computations(Run& run) {
  run.measure("power spectrum computation", {1 << 16, 1 << 24}, power_spectrum_work);
}

const Suite computations_suite("computations", measure_computations);

}  // namespace
}  // namespace bench

// Fourier transforms. `treadle.fft` gives them NumPy's arguments.

#include "argument.hpp"
#include "runtime.hpp"
#include "treadle/fft.hpp"

namespace treadle::python {
namespace {

/// Its lengths and axes are the first two fields of the options. It returns nothing if it has a Sink.
template <class Options>
void bind_transform(nb::module_& module, const char* name, Array (*make)(const Source&, const Options&),
                    void (*give)(const Source&, const Sink&, const Options&)) {
  constexpr bool has_one_axis = std::is_same_v<Options, fft::Options>;
  using Lengths = std::conditional_t<has_one_axis, std::optional<int64_t>, Shape>;
  using Along = std::conditional_t<has_one_axis, int, Axes>;
  const auto run = [=](const Source& input, const Lengths& lengths, const Along& axes, int norm,
                       const std::optional<Sink>& out) -> std::optional<Array> {
    const Options options{lengths, axes, static_cast<fft::Norm>(norm)};
    if (!out) return make(input, options);
    give(input, *out, options);
    return std::nullopt;
  };
  module.def(name, run, unlocked);
}

}  // namespace

void bind_fourier(nb::module_& module) {
  bind_transform<fft::Options>(module, "fft", fft::fft, fft::fft);
  bind_transform<fft::Options>(module, "ifft", fft::ifft, fft::ifft);
  bind_transform<fft::Options>(module, "rfft", fft::rfft, fft::rfft);
  bind_transform<fft::Options>(module, "irfft", fft::irfft, fft::irfft);
  bind_transform<fft::OptionsN>(module, "fftn", fft::fftn, fft::fftn);
  bind_transform<fft::OptionsN>(module, "ifftn", fft::ifftn, fft::ifftn);
  bind_transform<fft::OptionsN>(module, "rfftn", fft::rfftn, fft::rfftn);
  bind_transform<fft::OptionsN>(module, "irfftn", fft::irfftn, fft::irfftn);
  module.def(
      "fft_filter",
      [](const Source& values, const Source& response, const Axes& axes,
         const std::optional<Sink>& out) -> std::optional<Array> {
        if (!out) return fft::filter(values, response, axes);
        fft::filter(values, response, *out, axes);
        return std::nullopt;
      },
      unlocked);
  const auto on_any_device = [](Array (*list)(int64_t, double, DType, Device)) {
    return [list](int64_t n, double d, DType dtype, DeviceLike device) { return list(n, d, dtype, device); };
  };
  module.def("fftfreq", on_any_device(fft::fftfreq), unlocked);
  module.def("rfftfreq", on_any_device(fft::rfftfreq), unlocked);
  module.def("fftshift", &fft::fftshift, unlocked);
  module.def("ifftshift", &fft::ifftshift, unlocked);
}

}  // namespace treadle::python

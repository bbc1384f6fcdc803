// Fourier transforms. `treadle.fft` gives them NumPy's arguments.

#include "array.hpp"
#include "runtime.hpp"
#include "treadle/fft.hpp"

namespace treadle::python {

void bind_fourier(nb::module_& module) {
  struct Transform {
    const char* name;
    Array (*make)(const Source&, const fft::OptionsN&);
    void (*give)(const Source&, const Sink&, const fft::OptionsN&);
  };
  for (const Transform& transform : {Transform{"fftn", fft::fftn, fft::fftn},
                                     {"ifftn", fft::ifftn, fft::ifftn},
                                     {"rfftn", fft::rfftn, fft::rfftn},
                                     {"irfftn", fft::irfftn, fft::irfftn}}) {
    const auto run = [transform](const Source& input, const Shape& s, const Axes& axes, int norm,
                                 const std::optional<Output>& out) -> Array {
      const fft::OptionsN options{s, axes, static_cast<fft::Norm>(norm)};
      if (!out) return transform.make(input, options);
      transform.give(input, *out, options);
      return *out;
    };
    module.def(transform.name, run, unlocked);
  }
  module.def(
      "fft_filter",
      [](const Source& values, const Source& response, const Axes& axes, const std::optional<Output>& out) -> Array {
        if (!out) return fft::filter(values, response, axes);
        fft::filter(values, response, *out, axes);
        return *out;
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

// NumPy's rules for the arguments of transforms, and the real transforms in terms of complex ones.

#include "treadle/fft/transforms.hpp"

#include <cmath>

#include "array/call.hpp"
#include "array/expression.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "fft/reals.hpp"
#include "fft/resized.hpp"

namespace treadle::detail::fourier {
namespace {

using fft::Norm;

struct Variant {
  std::string_view label;
  bool is_inverse, is_real;
};

AxisList axes_for(std::string_view label, const Shape& shape, const fft::OptionsN& options) {
  AxisList axes = checked_axes(options.axes, shape, label);
  if (options.axes.is_all() && !options.s.empty() && options.s.size() < axes.size())
    axes = AxisList(axes.end() - options.s.size(), axes.end());
  if (!options.s.empty() && options.s.size() != axes.size())
    fail<ValueError>("{}: s has {} lengths, but there are {} axes to transform", label, options.s.size(), axes.size());
  return axes;
}

/// A call whose arguments have been checked.
class Request {
 public:
  Request(const Variant& variant, const Source& input, const fft::Options& options)
      : Request(variant, input, {options.n ? Shape(*options.n) : Shape(), options.axis, options.norm}, "n") {}

  Request(const Variant& variant, const Source& input, const fft::OptionsN& options, std::string_view lengths = "s")
      : input_(input.code()), is_real_(variant.is_real) {
    const auto [label, is_inverse, is_real] = variant;
    const DType given = input.dtype();
    if (!given.is_number()) fail<TypeError>("{}: it needs numbers, not {}; take a field of a struct", label, given);
    if (is_real && !is_inverse && given.kind() == Kind::complex)
      fail<TypeError>("{}: the values are of {}, but must be real; use the complex transform", label, given);
    const DType dtype = given == float32 || given == complex64 ? complex64 : complex128;
    job_ = {label, input.shape(), axes_for(label, input.shape(), options), dtype, dtype, is_inverse};
    if (is_real && job_.axes.empty()) fail<ValueError>("{}: axes is empty, but a real transform needs one", label);

    double points = 1;
    for (size_t k = 0; k < job_.axes.size(); ++k) {
      const int axis = job_.axes[k];
      const bool has_bins = is_real && is_inverse && axis == job_.axes.back();
      int64_t& n = job_.shape[axis];
      n = !options.s.empty() ? options.s[k] : has_bins ? 2 * (n - 1) : n;
      if (n < 1) {
        fail<ValueError>("{}: {} is {} along axis {}{}, but must be at least 1", label, lengths, n, axis,
                         options.s.empty() ? fmt::format(", by default for the shape {}", input.shape()) : "");
      }
      input_ = padded(input_, axis, has_bins ? n / 2 + 1 : n);
      points *= static_cast<double>(n);
    }
    if (options.norm == Norm::ortho) job_.scale = 1 / std::sqrt(points);
    if (options.norm == (is_inverse ? Norm::backward : Norm::forward)) job_.scale = 1 / points;
  }

  Request& multiplying_by(const Source& response) {
    if (!response.dtype().is_number()) fail<TypeError>("filter: response is of {}, not of numbers", response.dtype());
    if (broadcast_shapes(response.shape(), job_.shape) != job_.shape)
      fail<ValueError>("filter: response has the shape {}, which does not broadcast to {}", response.shape(),
                       job_.shape);
    job_.response = response.code().get();
    return *this;
  }

  Array result() const {
    Array result = empty(result_shape(), result_type(), device_with(nullptr));
    give_to(result);
    return result;
  }

  void give_to(const Sink& result) const {
    const Code& target = *result.code();
    if (target.has_shape && target.shape != result_shape())
      fail<ValueError>("{}: the output has the shape {}, but the result has {}", job_.label, target.shape,
                       result_shape());
    if (!is_real_) return job_.run(*input_, target);
    const int axis = job_.axes.back();
    Job real_axis = job_, others = job_;
    real_axis.axes = {axis};
    others.axes = AxisList(job_.axes.begin(), job_.axes.end() - 1), others.shape = half_shape(), others.scale = 1;
    const Device device = device_with(&result);
    const auto scratch = [&] { return empty(others.shape, job_.dtype, device).code(); };

    if (job_.is_inverse) {
      others.spares_memory = real_axis.spares_memory = true;
      const CodePointer bins = others.axes.empty() ? input_ : scratch();
      if (!others.axes.empty()) others.run(*input_, *bins);
      return run_on_reals(real_axis, bins, result.code(), device);
    }
    const bool works_in_target =
        others.axes.empty() || (target.form == Code::Form::stored && target.dtype == job_.dtype);
    const CodePointer bins = works_in_target ? result.code() : scratch();
    run_on_reals(real_axis, input_, bins, device);
    if (!works_in_target) others.scratch = bins;
    if (!others.axes.empty()) others.run(*bins, target);
  }

 private:
  Shape half_shape() const { return with_extent(job_.shape, job_.axes.back(), job_.shape[job_.axes.back()] / 2 + 1); }
  Shape result_shape() const { return is_real_ && !job_.is_inverse ? half_shape() : job_.shape; }
  DType result_type() const { return is_real_ && job_.is_inverse ? real_type(job_.dtype) : job_.dtype; }

  /// That of the arrays that the call touches.
  Device device_with(const Sink* result) const {
    Call call(job_.label, input_->shape);
    call.source(*input_);
    if (job_.response != nullptr) call.source(*job_.response);
    if (result != nullptr) call.sink(*result->code(), {result_type()}, result_shape());
    return call.device();
  }

  CodePointer input_;
  bool is_real_;
  Job job_;
};

}  // namespace
}  // namespace treadle::detail::fourier

namespace treadle::fft {

using detail::fourier::Request;

#define TREADLE_TRANSFORM(name, Settings, is_inverse, is_real)                   \
  Array name(const Source& values, const Settings& options) {                    \
    return Request({#name, is_inverse, is_real}, values, options).result();      \
  }                                                                              \
  void name(const Source& values, const Sink& result, const Settings& options) { \
    Request({#name, is_inverse, is_real}, values, options).give_to(result);      \
  }
TREADLE_TRANSFORM(fft, Options, false, false)
TREADLE_TRANSFORM(fftn, OptionsN, false, false)
TREADLE_TRANSFORM(ifft, Options, true, false)
TREADLE_TRANSFORM(ifftn, OptionsN, true, false)
TREADLE_TRANSFORM(rfft, Options, false, true)
TREADLE_TRANSFORM(rfftn, OptionsN, false, true)
TREADLE_TRANSFORM(irfft, Options, true, true)
TREADLE_TRANSFORM(irfftn, OptionsN, true, true)
#undef TREADLE_TRANSFORM

Array filter(const Source& values, const Source& response, const Axes& axes) {
  return Request({"filter", true, false}, values, OptionsN{.axes = axes}).multiplying_by(response).result();
}

void filter(const Source& values, const Source& response, const Sink& result, const Axes& axes) {
  Request({"filter", true, false}, values, OptionsN{.axes = axes}).multiplying_by(response).give_to(result);
}

}  // namespace treadle::fft

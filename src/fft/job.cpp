#include "fft/job.hpp"

#include "array/expression.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "fft/chirps.hpp"
#include "fft/pass.hpp"
#include "fft/settings.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/array/elementwise.hpp"

namespace treadle::detail::fourier {
namespace {

/// The digits of an axis, slowest first. There are none if it has a prime factor that does not fit the chip.
Shape digit_extents(int64_t length, bool lies_across, DType dtype, const Capabilities& device) {
  if (fits_one_pass(length, lies_across, dtype, device)) return length;
  // The last digit of a dense axis is loaded along its lines, and stored across them.
  const auto fits = [&](int64_t factor) {
    return fits_one_pass(factor, true, dtype, device) && (factor > 32 || fits_one_pass(factor, false, dtype, device));
  };
  const int64_t longest = fourier_settings().longest_factor;
  int64_t rest = length;
  for (int64_t factor = 2; factor <= std::min(longest, rest); ++factor) {
    while (rest % factor == 0 && fits(factor)) rest /= factor;
  }
  return rest == 1 ? even_factors(length, longest, fits) : Shape();
}

/// The digits of a job's whole index space.
struct Spelling {
  Spelling(const Job& job, const Capabilities& device) {
    const Strides strides = row_major_strides(job.shape);
    for (int axis = 0; axis < job.shape.size(); ++axis) {
      const int64_t length = job.shape[axis], stride = strides[axis];
      const bool is_transformed = length > 1 && contains(job.axes, axis);
      const Shape extents = is_transformed ? digit_extents(length, stride > 1, job.dtype, device) : Shape(length);
      if (extents.empty()) awkward_axis = axis;
      is_split |= extents.size() > 1;
      int64_t done = 1;
      for (const int64_t extent : extents) {
        if (is_transformed) transformed.push_back(static_cast<int>(digits.size()));
        const int64_t rest = length / done / extent;
        digits.push_back({extent, stride * rest, stride * done, rest});
        done *= extent;
      }
    }
    if (transformed.empty()) {
      transformed.push_back(static_cast<int>(digits.size()));
      digits.push_back({1, 1, 1});
    }
  }

  Digits digits;
  /// Positions among the digits, in the order of their passes.
  AxisList transformed;
  bool is_split = false;
  /// One that has no digits.
  std::optional<int> awkward_axis;
};

/// Steps lead to the last digit, and steps back lead away from it.
std::vector<Sweep> sweeps_of(const Job& job, const Spelling& spelling, bool reorders_first) {
  using enum Sweep::Kind;
  std::vector<Sweep> sweeps;
  const auto add = [&](int k, Sweep::Kind kind, bool is_inverse) {
    sweeps.push_back({job.label, job.shape, job.dtype, job.dtype, spelling.digits, spelling.transformed[k], kind,
                      is_inverse, 1, job.response});
  };
  const Sweep::Kind at_last = job.response != nullptr ? turn : reorders_first ? start : finish;
  const int last = static_cast<int>(spelling.transformed.size()) - 1;
  for (int k = 0; k < last && at_last != start; ++k) add(k, step, job.is_inverse && at_last != turn);
  add(last, at_last, job.is_inverse);
  for (int k = last - 1; k >= 0 && at_last != finish; --k) add(k, step_back, job.is_inverse);
  sweeps.back().scale = job.scale, sweeps.back().stored_type = job.result_type;
  return sweeps;
}

/// The values times conj `chirps`, with a sign for their imaginary parts before, and one after. All share one kernel.
Source chirped(const Source& values, const Array& chirps, double sign_before, double sign_after) {
  const auto multiply = [=](Value x, Value c) {
    const Point product = Point{real(x), imag(x) * sign_before} * Point::of(c).conjugate();
    return complex(product.re, product.im * sign_after);
  };
  return treadle::map(multiply, {values, chirps});
}

/// Bluestein's algorithm through device memory.
Source transform_by_chirps(const Job& job, int axis, const Code& from, Device device) {
  const int64_t length = job.shape[axis];
  // The square of a position must fit 64 bits.
  if (length > int64_t{1} << 32) {
    fail<ValueError>("{}: the length {} has a large prime factor, and so may be at most 2^32; pad it to a smoother one",
                     job.label, length);
  }
  const int64_t period = chirp_period(length);
  const auto along_axis = [&](const Array& line) {
    Shape shape = -1;
    shape.resize(job.shape.size() - axis);
    std::fill(shape.begin() + 1, shape.end(), 1);
    return line.reshape(shape);
  };
  const Array chirps = along_axis(remembered(Key().add("long chirp").add(length), job.dtype, device, [&] {
    return conjugate_chirp(length, period, length, job.dtype, device);
  }));
  // Filtering an impulse gives the inverse transform of the response, and needs no kernels but the convolution's. The
  // wrapped chirp is even, so that is also its forward transform.
  const Array response = along_axis(remembered(Key().add("long response").add(length), job.dtype, device, [&] {
    Array impulse = conjugate_chirp(1, period, period, job.dtype, device);
    const Array wrapped = conjugate_chirp(length, period, period, job.dtype, device);
    Job{job.label, period, {0}, job.dtype, job.dtype, true, 1, wrapped.code().get()}.run(*impulse.code(),
                                                                                         *impulse.code());
    return impulse;
  }));

  Job convolution{job.label, job.shape, {axis}, job.dtype, job.dtype, true, job.scale / static_cast<double>(period)};
  convolution.shape[axis] = period;
  convolution.response = response.code().get();
  const Array padded = zeros(convolution.shape, job.dtype, device);
  const Array lines = padded.slice({0, length}, axis);
  const double sign = job.is_inverse ? -1 : 1;
  evaluate(chirped(Source(borrow(from)).astype(job.dtype), chirps, sign, 1), lines);
  convolution.run(*padded.code(), *padded.code());
  return chirped(lines, chirps, 1, sign);
}

/// For a job whose last digit cannot turn on the chip.
void filter_in_two_jobs(const Job& job, const Code& from, const Code& to, Device device) {
  const Array spectrum = empty(job.shape, job.dtype, device);
  Job{job.label, job.shape, job.axes, job.dtype, job.dtype}.run(from, *spectrum.code());
  const Source product = treadle::map([](Value bin, Value factor) { return bin * factor; },
                                      {spectrum, Source(borrow(*job.response)).astype(job.dtype)});
  Job back = job;
  back.response = nullptr;
  back.run(*product.code(), to);
}

}  // namespace

void Job::run(const Code& from, const Code& to) const {
  Call check(label, shape);
  if (response != nullptr) check.source(*response);
  const auto* target = to.form == Code::Form::stored ? static_cast<const Stored*>(&to) : nullptr;
  const bool may_work_in_target =
      target != nullptr && target->dtype == dtype && target->is_contiguous && !check.may_touch(*target);
  check.source(from);
  check.sink(to, {result_type});
  if (check.size() == 0) return;

  const Device device = check.device();
  const Spelling spelling(*this, device.capabilities());
  const int last = spelling.transformed.back();
  if (response != nullptr &&
      (spelling.awkward_axis || !is_smooth_for(device.capabilities(), spelling.digits[last].extent)))
    return filter_in_two_jobs(*this, from, to, device);
  if (spelling.awkward_axis) {
    const Source done = transform_by_chirps(*this, *spelling.awkward_axis, from, device);
    Job rest = *this;
    rest.axes = {}, rest.scale = 1;
    for (const int axis : axes) {
      if (axis != spelling.awkward_axis) rest.axes.push_back(axis);
    }
    if (rest.axes.empty() && result_type == dtype) return evaluate(done, Sink(borrow(to)));
    return rest.run(*done.code(), to);
  }

  const bool can_work_in_target = may_work_in_target && result_type == dtype;
  const bool reorders_first = spares_memory && can_work_in_target && spelling.is_split;
  const std::vector<Sweep> sweeps = sweeps_of(*this, spelling, reorders_first);
  const bool stays_in_place = response != nullptr || reorders_first || !spelling.is_split;
  const bool needs_scratch = sweeps.size() > 1 && !(can_work_in_target && stays_in_place);
  const CodePointer work = !needs_scratch ? borrow(to) : scratch ? scratch : empty(shape, dtype, device).code();
  for (const Sweep& sweep : sweeps)
    sweep.launch(&sweep == &sweeps[0] ? from : *work, &sweep == &sweeps.back() ? to : *work);
}

}  // namespace treadle::detail::fourier

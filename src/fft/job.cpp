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

/// Bluestein's algorithm through device memory, without scaling.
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

  Job convolution{job.label, job.shape, {axis}, job.dtype, job.dtype, true, 1.0 / static_cast<double>(period)};
  convolution.shape[axis] = period;
  convolution.response = response.code().get();
  const Array padded = zeros(convolution.shape, job.dtype, device);
  const Array lines = padded.slice({0, length}, axis);
  const bool is_inverse = job.is_inverse;
  const Source samples = Source(borrow(from)).astype(job.dtype);
  copy(treadle::map([=](Value x, Value c) { return (is_inverse ? conj(x) : x) * conj(c); }, {samples, chirps}), lines);
  convolution.run(*padded.code(), *padded.code());
  return treadle::map([=](Value x, Value c) { return is_inverse ? conj(x) * c : x * conj(c); }, {lines, chirps});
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
  if (response != nullptr && (spelling.awkward_axis || !is_smooth(spelling.digits[last].extent)))
    return filter_in_two_jobs(*this, from, to, device);
  if (spelling.awkward_axis) {
    Job rest = *this;
    rest.axes = {};
    for (const int axis : axes) {
      if (axis != spelling.awkward_axis) rest.axes.push_back(axis);
    }
    return rest.run(*transform_by_chirps(*this, *spelling.awkward_axis, from, device).code(), to);
  }

  std::vector<Sweep> sweeps;
  const auto add = [&](int position, Sweep::Kind kind, bool goes_back) {
    sweeps.push_back({label, shape, dtype, dtype, spelling.digits, position, kind, goes_back, 1, response});
  };
  const int steps = static_cast<int>(spelling.transformed.size()) - 1;
  for (int k = 0; k < steps; ++k) add(spelling.transformed[k], Sweep::Kind::step, is_inverse && response == nullptr);
  add(last, response != nullptr ? Sweep::Kind::turn : Sweep::Kind::finish, is_inverse);
  for (int k = steps - 1; k >= 0 && response != nullptr; --k)
    add(spelling.transformed[k], Sweep::Kind::step_back, true);
  sweeps.back().scale = scale, sweeps.back().stored_type = result_type;

  const bool stays_in_place = response != nullptr || !spelling.is_split;
  const bool needs_scratch = steps > 0 && !(may_work_in_target && stays_in_place && result_type == dtype);
  const CodePointer work = !needs_scratch ? borrow(to) : scratch ? scratch : empty(shape, dtype, device).code();
  for (const Sweep& sweep : sweeps)
    sweep.launch(&sweep == &sweeps[0] ? from : *work, &sweep == &sweeps.back() ? to : *work);
}

}  // namespace treadle::detail::fourier

#include "fft/job.hpp"

#include "array/expression.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "fft/chirps.hpp"
#include "fft/spelling.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/array/elementwise.hpp"

namespace treadle::detail::fourier {
namespace {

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
  const auto along_axis = [&](const Array& line) {
    Shape shape = -1;
    shape.resize(job.shape.size() - axis);
    std::fill(shape.begin() + 1, shape.end(), 1);
    return line.reshape(shape);
  };
  const LongChirps tables(job.label, length, job.dtype, device);
  const Array chirps = along_axis(tables.conjugate), response = along_axis(tables.response);

  Job convolution{job.label, job.shape, {axis}, job.dtype, job.dtype, true, job.scale};
  convolution.shape[axis] = chirp_period(length);
  convolution.response = response.code().get();
  const Array padded = zeros(convolution.shape, job.dtype, device);
  const Array lines = padded.slice({0, length}, axis);
  const double sign = job.is_inverse ? -1 : 1;
  evaluate(chirped(Source(borrow(from)).astype(job.dtype), chirps, sign, 1), lines);
  convolution.run(*padded.code(), *padded.code());
  return chirped(lines, chirps, 1, sign);
}

/// For a job whose last digit cannot turn on the chip.
void filter_in_two_jobs(const Job& job, const Code& from, const CodePointer& spectrum, const Code& to) {
  Job{job.label, job.shape, job.axes, job.dtype, job.dtype}.run(from, *spectrum);
  const Source product = treadle::map([](Value bin, Value factor) { return bin * factor; },
                                      {Source(spectrum), Source(borrow(*job.response)).astype(job.dtype)});
  Job back = job;
  back.response = nullptr;
  back.run(*product.code(), to);
}

}  // namespace

void Job::run(const Code& from, const Code& to) const {
  Call check(label, shape);
  if (response != nullptr) check.source(*response);
  const auto* target = to.form == Code::Form::stored ? static_cast<const Stored*>(&to) : nullptr;
  const bool can_work_in_target = target != nullptr && target->dtype == dtype && result_type == dtype &&
                                  target->is_contiguous && !check.may_touch(*target);
  check.source(from);
  check.sink(to, {result_type});
  if (check.size() == 0) return;

  const Device device = check.device();
  const Spelling spelling(*this, device.capabilities());
  const int last = spelling.transformed.back();
  if (response != nullptr &&
      (spelling.awkward_axis || !is_smooth_for(device.capabilities(), spelling.digits[last].extent)))
    return filter_in_two_jobs(*this, from, can_work_in_target ? borrow(to) : empty(shape, dtype, device).code(), to);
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

  const bool splits = is_split(spelling.digits), reorders_first = spares_memory && can_work_in_target && splits;
  const bool stays_in_place = response != nullptr || reorders_first || !splits;
  const bool needs_scratch = spelling.transformed.size() > 1 && !(can_work_in_target && stays_in_place);
  const CodePointer work = !needs_scratch ? borrow(to) : scratch ? scratch : empty(shape, dtype, device).code();
  spelling.run(*this, reorders_first, from, *work, to);
}

}  // namespace treadle::detail::fourier

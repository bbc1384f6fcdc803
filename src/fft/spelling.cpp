#include "fft/spelling.hpp"

#include "core/layout.hpp"
#include "fft/settings.hpp"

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

}  // namespace

Spelling::Spelling(const Job& job, const Capabilities& device) {
  const Strides strides = row_major_strides(job.shape);
  for (int axis = 0; axis < job.shape.size(); ++axis) {
    const int64_t length = job.shape[axis], stride = strides[axis];
    const bool is_transformed = length > 1 && contains(job.axes, axis);
    const Shape extents = is_transformed ? digit_extents(length, stride > 1, job.dtype, device) : Shape(length);
    if (extents.empty()) awkward_axis = axis;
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

Spelling Spelling::past_slowest(int64_t extent) const {
  const int slowest = transformed[0];
  const auto shrink = [&](int64_t& stride) { stride = stride / digits[slowest].extent * extent; };
  Spelling rest = *this;
  rest.digits[slowest].extent = extent;
  rest.transformed = AxisList(transformed.begin() + 1, transformed.end());
  for (int k = 0; k < slowest; ++k) shrink(rest.digits[k].stride), shrink(rest.digits[k].bin_stride);
  for (const int k : rest.transformed) shrink(rest.digits[k].bin_stride);
  return rest;
}

// Steps lead to the last digit, and steps back lead away from it.
void Spelling::run(const Job& job, bool reorders_first, const Code& from, const Code& work, const Code& to) const {
  using enum Sweep::Kind;
  std::vector<Sweep> sweeps;
  const auto add = [&](int k, Sweep::Kind kind, bool is_inverse) {
    sweeps.push_back(
        {job.label, job.shape, job.dtype, job.dtype, digits, transformed[k], kind, is_inverse, 1, job.response});
  };
  const Sweep::Kind at_last = job.response != nullptr ? turn : reorders_first ? start : finish;
  const int last = static_cast<int>(transformed.size()) - 1;
  for (int k = 0; k < last && at_last != start; ++k) add(k, step, job.is_inverse && at_last != turn);
  add(last, at_last, job.is_inverse);
  for (int k = last - 1; k >= 0 && at_last != finish; --k) add(k, step_back, job.is_inverse);
  sweeps.back().scale = job.scale, sweeps.back().stored_type = job.result_type;
  for (const Sweep& sweep : sweeps)
    sweep.launch(&sweep == &sweeps[0] ? from : work, &sweep == &sweeps.back() ? to : work);
}

}  // namespace treadle::detail::fourier

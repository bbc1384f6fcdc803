// Transforms of real values. An even number of them are taken in pairs as complex ones, which halves the work. An odd
// number that needs several passes keeps only half of its slowest digit between them.

#include "fft/reals.hpp"

#include "array/expression.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "fft/resized.hpp"
#include "fft/spelling.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::detail::fourier {
namespace {

/// A source or sink of reals, as one of complex numbers with half the extent along an axis.
class Packed final : public Code {
 public:
  Packed(CodePointer reals, const Job& half)
      : Code(Form::other, half.dtype, half.shape),
        reals_(std::move(reals)),
        axis_(half.axes[0]),
        stride_(row_major_strides(shape)[axis_]) {}

  void bind(Call& call, const Binding& binding) const override {
    const DType part = real_type(dtype);
    call.mix(Key().add(tag_of(*this)).add(dtype.id()).add(stride_));
    call.want_alignment();
    Binding of_parts = binding;
    if (binding.is_sink) of_parts.inputs = {&part, 1};
    call.use_over(*reals_, of_parts, with_extent(shape, axis_, 2 * shape[axis_]));
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    const Value first = stride_ == 1 ? 2 * index.flat : 2 * index.flat - divide_by_constant(index.flat, stride_).second;
    Cursor again = cursor;
    if (inputs.empty()) {
      const Value re = cast(cursor.emit_at(*reals_, first), real_type(dtype));
      return complex(re, cast(again.emit_at(*reals_, first + stride_), real_type(dtype)));
    }
    const Point point = Point::of(inputs[0]);
    cursor.emit_at(*reals_, first, {&point.re, 1});
    again.emit_at(*reals_, first + stride_, {&point.im, 1});
    return {};
  }

 private:
  CodePointer reals_;
  int axis_;
  int64_t stride_;
};

/// The first elements of a contiguous array of this type, as the job's complex numbers; or null for other code.
CodePointer reused(const CodePointer& code, DType dtype, const Job& half) {
  if (code->form != Code::Form::stored || code->dtype != dtype) return nullptr;
  const auto& array = static_cast<const Stored&>(*code);
  if (!array.is_contiguous || array.offset % half.dtype.size() != 0) return nullptr;
  return std::make_shared<Stored>(array.storage, array.offset, half.dtype, half.shape, row_major_strides(half.shape),
                                  array.is_writeable);
}

CodePointer packed(const CodePointer& reals, const Job& half) {
  const bool is_dense = row_major_strides(half.shape)[half.axes[0]] == 1;
  const CodePointer array = is_dense ? reused(unwrap(reals), real_type(half.dtype), half) : nullptr;
  return array != nullptr ? array : std::make_shared<Packed>(reals, half);
}

/// The step of `untangled` as a source, for lines that do not fit the chip. It turns m bins into m + 1, or back.
class Untangled final : public Code {
 public:
  Untangled(CodePointer bins, const Job& half, Device device)
      : Code(Form::other, half.dtype,
             with_extent(half.shape, half.axes[0], half.shape[half.axes[0]] + !half.is_inverse)),
        bins_(std::move(bins)),
        length_(half.shape[half.axes[0]]),
        stride_(row_major_strides(shape)[half.axes[0]]),
        is_inverse_(half.is_inverse),
        roots_(2 * length_, dtype, device) {}

  void bind(Call& call, const Binding& binding) const override {
    call.mix(Key().add(tag_of(*this) + is_inverse_).add(length_).add(stride_));
    roots_.use(call);
    call.use_over(*bins_, binding, bins_->shape);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value>) const override {
    const auto [block, within] = divide_by_constant(index.flat, (length_ + !is_inverse_) * stride_);
    const auto [k, column] = divide_by_constant(within, stride_);
    const Point root = roots_.from(cursor, k);
    const Value start = block * ((length_ + is_inverse_) * stride_) + column, is_end = (k == 0) | (k == length_);
    Cursor again = cursor;
    const auto bin_at = [&](Cursor& own, const Value& j) {
      return Point::of(own.emit_at(*bins_, start + (is_inverse_ ? j : where(is_end, 0, j)) * stride_));
    };
    Point bin = bin_at(cursor, k), mirror = bin_at(again, length_ - k);
    if (is_inverse_) bin.im = where(is_end, 0, bin.im), mirror.im = where(is_end, 0, mirror.im);
    const Point result = untangled(bin, mirror, {0.5 + 0.5 * root.im, (is_inverse_ ? 0.5 : -0.5) * root.re});
    return complex(result.re, result.im);
  }

 private:
  CodePointer bins_;
  int64_t length_, stride_;
  bool is_inverse_;
  Roots roots_;
};

void run_in_one_pass(const Job& half, const Code& from, const Code& to) {
  const int axis = half.axes[0];
  const Shape bin_shape = with_extent(half.shape, axis, half.shape[axis] + 1);
  const Strides strides = row_major_strides(half.shape), bin_strides = row_major_strides(bin_shape);
  Digits digits;
  for (size_t k = 0; k < strides.size(); ++k) digits.push_back({half.shape[k], strides[k], bin_strides[k]});
  Sweep sweep{half.label, half.shape, half.dtype, half.dtype, digits, axis, Sweep::Kind::finish, half.is_inverse};
  sweep.scale = half.scale, sweep.half_spectrum = &bin_shape;
  sweep.launch(from, to);
}

/// The bins of an odd number of reals, in the place of those bins k of their whole spectrum for which k mod `radix` is
/// below radix / 2. Each of the others is the conjugate of one of these, so as a source it gives such pairs double the
/// weight, and the real part of its inverse transform is that of the whole.
class LowResidues final : public Code {
 public:
  LowResidues(CodePointer bins, const Job& half, int64_t n, int64_t radix)
      : Code(Form::other, half.dtype, half.shape),
        bins_(std::move(bins)),
        axis_(half.axes[0]),
        n_(n),
        radix_(radix),
        stride_(row_major_strides(shape)[axis_]) {}

  void bind(Call& call, const Binding& binding) const override {
    call.mix(Key().add(tag_of(*this)).add(n_).add(radix_).add(stride_));
    call.use_over(*bins_, binding, with_extent(shape, axis_, n_ / 2 + 1));
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    const auto [block, within] = divide_by_constant(index.flat, shape[axis_] * stride_);
    const auto [position, column] = divide_by_constant(within, stride_);
    const auto [quotient, residue] = divide_by_constant(position, radix_ / 2 + 1);
    const Value k = quotient * radix_ + residue, is_low = k <= n_ / 2;
    const Value flat = (block * (n_ / 2 + 1) + where(is_low, k, n_ - k)) * stride_ + column;
    if (inputs.empty()) {
      const Point given = Point::of(cursor.emit_at(*bins_, flat));
      const Point bin = given.scaled(where(residue == 0, 1, cast(2, given.re.dtype())));
      return complex(bin.re, where(k == 0, 0, where(is_low, bin.im, -bin.im)));
    }
    const Point bin = Point::of(inputs[0]);
    const Value stored = complex(bin.re, where(is_low, bin.im, -bin.im));
    if_(is_low | (residue != 0), [&] { cursor.emit_at(*bins_, flat, {&stored, 1}); });
    return {};
  }

 private:
  CodePointer bins_;
  int axis_;
  int64_t n_, radix_, stride_;
};

void run_on_low_residues(const Job& job, const Spelling& whole, const CodePointer& from, const CodePointer& to,
                         Device device) {
  using enum Sweep::Kind;
  const int axis = job.axes[0], position = whole.transformed[0];
  const int64_t n = job.shape[axis], radix = whole.digits[position].extent;
  Job half = job;
  half.shape[axis] = n / radix * (radix / 2 + 1);
  const Spelling rest = whole.past_slowest(radix / 2 + 1);
  const CodePointer work = empty(half.shape, job.dtype, device).code();
  if (job.is_inverse) {
    rest.run(half, true, LowResidues(converted(from, job.dtype), half, n, radix), *work, *work);
    const Sweep last{job.label, job.shape, job.dtype, real_type(job.dtype), whole.digits, position, step_back, true};
    return last.launch(*padded(work, axis, n), *to);
  }
  const Sweep first{job.label, job.shape, job.dtype, job.dtype, whole.digits, position, step, false};
  first.launch(*from, *cut(work, axis, job.shape, half.shape[axis]));
  rest.run(half, false, *work, *work, LowResidues(to, half, n, radix));
}

}  // namespace

void run_on_reals(Job job, const CodePointer& from, const CodePointer& to, Device device) {
  const int axis = job.axes[0];
  const int64_t n = job.shape[axis];
  if (element_count(job.shape) == 0) return;
  if (n % 2 == 1 || n == 2) {
    const Spelling whole(job, device.capabilities());
    if (is_split(whole.digits)) return run_on_low_residues(job, whole, from, to, device);
    if (!job.is_inverse) return job.run(*from, *cut(to, axis, job.shape, n / 2 + 1));
    job.result_type = real_type(job.dtype);
    return job.run(*mirrored(converted(from, job.dtype), axis, n), *to);
  }

  job.shape[axis] = n / 2;
  if (job.is_inverse) job.scale *= 2;
  const CodePointer samples = packed(job.is_inverse ? to : from, job);
  if (is_smooth_for(device.capabilities(), n / 2) &&
      fits_one_pass(n / 2, row_major_strides(job.shape)[axis] > 1, job.dtype, device.capabilities()))
    return job.is_inverse ? run_in_one_pass(job, *from, *samples) : run_in_one_pass(job, *samples, *to);
  if (job.is_inverse) return job.run(Untangled(converted(from, job.dtype), job, device), *samples);
  const CodePointer tangled = empty(job.shape, job.dtype, device).code();
  job.scratch = reused(to, job.dtype, job);
  job.run(*samples, *tangled);
  evaluate(Source(std::make_shared<Untangled>(tangled, job, device)), Sink(to));
}

}  // namespace treadle::detail::fourier

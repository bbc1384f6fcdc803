#include "fft/resized.hpp"

#include "array/expression.hpp"
#include "core/layout.hpp"
#include "fft/line.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::detail::fourier {
namespace {

class Resized final : public Code {
 public:
  enum class Rule : uint8_t { pad, mirror, cut };

  Resized(Rule rule, CodePointer inner, const Shape& own_shape, int axis, int64_t inner_extent)
      : Code(Form::other, inner->dtype, own_shape),
        rule_(rule),
        inner_(std::move(inner)),
        axis_(axis),
        extent_(own_shape[axis]),
        inner_extent_(inner_extent),
        stride_(row_major_strides(own_shape)[axis]) {}

  void bind(Call& call, const Binding& binding) const override {
    call.mix(Key().add(tag_of(*this) + static_cast<int>(rule_)).add(extent_).add(inner_extent_).add(stride_));
    call.use_over(*inner_, binding, with_extent(shape, axis_, inner_extent_));
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    const auto [block, within] = divide_by_constant(index.flat, extent_ * stride_);
    const auto [position, column] = divide_by_constant(within, stride_);
    const Value start = block * (inner_extent_ * stride_) + column, j = position, is_inside = j < inner_extent_;
    const auto inner_at = [&](const Value& k) { return cursor.emit_at(*inner_, start + k * stride_, inputs); };
    if (rule_ == Rule::cut) {
      if_(is_inside, [&] { inner_at(j); });
      return {};
    }
    if (rule_ == Rule::pad) return where(is_inside, inner_at(minimum(j, inner_extent_ - 1)), cast(0, dtype));
    const Point bin = Point::of(inner_at(where(is_inside, j, extent_ - j)));
    return complex(bin.re, where((j == 0) | (2 * j == extent_), 0, where(is_inside, bin.im, -bin.im)));
  }

 private:
  Rule rule_;
  CodePointer inner_;
  int axis_;
  int64_t extent_, inner_extent_, stride_;
};

}  // namespace

CodePointer padded(CodePointer source, int axis, int64_t extent) {
  const Shape shape = source->shape;
  if (shape[axis] == extent) return source;
  if (shape[axis] == 0) return zeros(with_extent(shape, axis, extent), source->dtype, device_for(*source)).code();
  return std::make_shared<Resized>(Resized::Rule::pad, std::move(source), with_extent(shape, axis, extent), axis,
                                   shape[axis]);
}

CodePointer mirrored(CodePointer bins, int axis, int64_t n) {
  const Shape shape = with_extent(bins->shape, axis, n);
  return std::make_shared<Resized>(Resized::Rule::mirror, std::move(bins), shape, axis, n / 2 + 1);
}

CodePointer cut(CodePointer sink, int axis, const Shape& shape, int64_t kept) {
  return std::make_shared<Resized>(Resized::Rule::cut, std::move(sink), shape, axis, kept);
}

}  // namespace treadle::detail::fourier

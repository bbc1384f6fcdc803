#include "algorithms/sort/job.hpp"

#include "array/expression.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

class LinePositions final : public Code {
 public:
  LinePositions(const Shape& shape, const Lines& lines, DType dtype) : Code(Form::other, dtype, shape), lines(lines) {}

  void bind(Call& call, const Binding& binding) const override {
    if (binding.in_space) require_call_shape(*this, call);
    call.mix(tag_of(*this) | (lines.inner > 1) << 1 | (lines.outer > 1));
    call.mix(dtype.id());
    call.use_integer(lines.inner);
    call.use_integer(lines.length);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    const Value inner = cursor.scalar(), length = cursor.scalar();
    const Value row = lines.inner > 1 ? index.flat / inner : index.flat;
    return cast(lines.outer > 1 ? row % length : row, dtype);
  }

  const Lines lines;
};

}  // namespace

Lines lines_along(const Shape& shape, int axis, std::string_view operation) {
  axis = checked_axis(axis, shape, operation);
  return Lines::along(shape, axis, axis + 1);
}

BoundLines::BoundLines(Call& call, const Lines& lines) : length_(call.integer(lines.length)) {
  call.mix(lines.inner > 1);
  if (lines.inner > 1) inner_ = call.integer(lines.inner);
}

Value BoundLines::start(const Value& line) const {
  if (!inner_) return line * length();
  return line + line / step() * (length() - 1) * step();
}

CodePointer positions_along(const Shape& shape, const Lines& lines, DType dtype) {
  return std::make_shared<const LinePositions>(shape, lines, dtype);
}

bool gives_positions(const Code& code, const Lines& lines) {
  const auto* positions = dynamic_cast<const LinePositions*>(&code);
  return positions != nullptr && code.dtype == int64 && positions->lines.length == lines.length &&
         positions->lines.inner == lines.inner;
}

void run_sort(const SortJob& job) {
  if (job.offsets != nullptr) return sort_segments(job);
  if (job.order.dtype.kind() == Kind::complex) return merge_sort_lines(job);
  if (has_short_lines(job)) return sort_short_lines(job);
  if (job.device.capabilities().prefers_tiles) return radix_sort_tiled(job);
  radix_sort_chunked(job);
}

}  // namespace treadle::detail

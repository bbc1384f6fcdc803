#include "treadle/array/printing.hpp"

#include <ostream>

#include "array/call.hpp"
#include "array/element_text.hpp"
#include "array/expression.hpp"
#include "core/fail.hpp"
#include "treadle/array/elementwise.hpp"

namespace treadle {
namespace detail {
namespace {

/// The elements of an array at some flat indices. A lazy array is computed only there.
class Sample final : public Code {
 public:
  Sample(const Array& array, const std::vector<int64_t>& indices)
      : Code(Form::other, array.dtype(), indices.size()),
        array_(array.code()),
        indices_(asarray(indices, array.device()).code()) {}

  void bind(Call& call, const Binding& binding) const override {
    call.mix(tag_of(*this));
    indices_->bind(call, binding);
    call.use_over(*array_, {}, array_->shape);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    return cursor.emit_at(*array_, indices_->emit(cursor, index, {}));
  }

 private:
  CodePointer array_, indices_;
};

/// Lays out the shown elements of an array that has some, and one axis at least.
class Printer {
 public:
  Printer(const Array& array, const PrintOptions& options)
      : shape_(array.shape()), options_(options), is_summary_(array.size() > options.threshold) {
    const Array shown = is_summary_ ? evaluate(Source(std::make_shared<const Sample>(array, shown_indices()))) : array;
    const DType dtype = array.dtype();
    std::vector<std::byte> bytes(shown.size() * dtype.size());
    shown.read(bytes.data());
    std::vector<Scalar> elements;
    for (size_t offset = 0; offset < bytes.size(); offset += dtype.size()) elements.emplace_back(dtype, &bytes[offset]);
    words_ = aligned_texts(elements, options);
  }

  std::string text() && {
    write_block(0);
    return std::move(text_);
  }

 private:
  static constexpr int64_t gap = -1;

  /// The positions that are shown along an axis, with `gap` for those left out.
  std::vector<int64_t> positions(size_t axis) const {
    const int64_t extent = shape_[axis], edge = options_.edgeitems;
    std::vector<int64_t> shown;
    for (int64_t position = 0; position < extent; ++position) {
      if (is_summary_ && position == edge && extent > 2 * edge) shown.push_back(gap), position = extent - edge;
      shown.push_back(position);
    }
    return shown;
  }

  std::vector<int64_t> shown_indices() const {
    std::vector<int64_t> indices = {0};
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      std::vector<int64_t> inner = positions(axis);
      std::erase(inner, gap);
      for (const int64_t outer : std::exchange(indices, {})) {
        for (const int64_t position : inner) indices.push_back(outer * shape_[axis] + position);
      }
    }
    return indices;
  }

  void start_line(size_t line_ends, size_t indent) {
    text_.erase(text_.find_last_not_of(' ') + 1).append(line_ends, '\n');
    line_start_ = text_.size();
    text_.append(indent, ' ');
  }

  void write_block(size_t axis) {
    const size_t rank = shape_.size();
    text_ += '[';
    for (const int64_t position : positions(axis)) {
      if (axis + 1 == rank) {
        write_word(position == gap ? "..." : words_[next_word_++], position == 0);
        continue;
      }
      if (position != 0) start_line(rank - axis - 1, axis + 1);
      if (position == gap) {
        text_ += "...";
      } else {
        write_block(axis + 1);
      }
    }
    text_ += ']';
  }

  void write_word(const std::string& word, bool starts_row) {
    if (!starts_row) {
      text_ += ' ';
      // Each line keeps room for the closing brackets.
      const auto end = static_cast<int64_t>(text_.size() - line_start_ + word.size() + shape_.size());
      if (end > options_.linewidth) start_line(1, shape_.size());
    }
    text_ += word;
  }

  const Shape& shape_;
  const PrintOptions& options_;
  bool is_summary_;
  std::vector<std::string> words_;
  size_t next_word_ = 0, line_start_ = 0;
  std::string text_;
};

}  // namespace
}  // namespace detail

std::string to_string(const Array& array, const PrintOptions& options) {
  if (options.precision < 0 || options.edgeitems < 1) {
    detail::fail<ValueError>("to_string: the precision is {} and edgeitems is {}; they must be at least 0 and 1",
                             options.precision, options.edgeitems);
  }
  if (array.size() == 0) return "[]";
  return array.ndim() == 0 ? detail::lone_text(array.item()) : detail::Printer(array, options).text();
}

std::ostream& operator<<(std::ostream& stream, const Array& array) { return stream << to_string(array); }

}  // namespace treadle

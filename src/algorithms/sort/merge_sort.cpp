#include "treadle/algorithms/merge_sort.hpp"

#include "algorithms/sort/merge_parts.hpp"
#include "array/bound_snippet.hpp"
#include "array/lambda.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "lang/access.hpp"

namespace treadle {
namespace detail {
namespace {

/// The values of a Source, in a user's order.
class OrderedItems final : public MergeItems {
 public:
  OrderedItems(Call& call, const Code& values, const Code& less, const Code& output) : values_(call.source(values)) {
    dtype = values.dtype;
    const DType inputs[] = {dtype, dtype};
    less_ = call.bind(less, {.in_space = false, .inputs = inputs});
    output_ = call.sink(output, {dtype});
    try_reading_back(call, output);
  }

  Value read(const Piece& piece, const Value& position) const override { return values_.at(piece.flat(position)); }
  void write(const Piece& piece, const Value& position, const Value& item) const override {
    output_.at(piece.flat(position), {item});
  }
  Value precedes(const Value& a, const Value& b) const override {
    const Value answer = less_({}, {a, b});
    if (answer.dtype() != bool_) {
      fail<TypeError>("merge_sort: the comparison gives {}; it must give a bool, as `a < b` does", answer.dtype());
    }
    return answer;
  }

 private:
  Port values_, less_, output_;
};

void merge_sort_into(const Code& values, const Code& less, const Code& output, int axis) {
  const Lines lines = lines_along(values.shape, axis, "merge_sort");
  Call call("merge_sort", values.shape);
  const OrderedItems items(call, values, less, output);
  if (values.size == 0) return;
  const MergeTiling tiling(call.label(), call.device(), items.dtype);
  const LinePieces pieces(call, lines, tiling.size());
  Merger(call, tiling, pieces, items).run();
}

}  // namespace
}  // namespace detail

Comparison::Comparison(detail::Callable lambda) {
  if (lambda.takes_view.size() != 2) {
    detail::misuse(lambda.where, "the lambda of a Comparison takes two values, not {}", lambda.takes_view.size());
  }
  code_ = detail::consumer(std::move(lambda), "the lambda of a Comparison", false);
}

Comparison::Comparison(const Snippet& snippet, std::vector<Argument> arguments)
    : code_(std::make_shared<const detail::BoundSnippet>(snippet.state(), arguments, false, nullptr,
                                                         std::span(detail::BoundSnippet::operator_inputs, 2))) {}

Array merge_sort(Source values, const Comparison& less, int axis) {
  const detail::CodePointer code = std::move(values).code();
  // Computed values take the device of the arrays that the comparison reads.
  detail::Call reads("merge_sort", code->shape);
  const DType inputs[] = {code->dtype, code->dtype};
  reads.source(*code);
  reads.bind(*less.code(), {.in_space = false, .inputs = inputs});
  Array result = empty(code->shape, code->dtype, reads.device());
  detail::merge_sort_into(*code, *less.code(), *result.code(), axis);
  return result;
}

void merge_sort(Source values, const Comparison& less, const Sink& output, int axis) {
  detail::merge_sort_into(*std::move(values).code(), *less.code(), *output.code(), axis);
}

}  // namespace treadle

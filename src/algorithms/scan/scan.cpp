#include "treadle/algorithms/scan.hpp"

#include "algorithms/axes/order.hpp"
#include "algorithms/scan_job.hpp"
#include "array/expression.hpp"
#include "core/fail.hpp"

namespace treadle {

using detail::AxisList;
using detail::Code;
using detail::CodePointer;
using detail::fail;

namespace {

/// An order of the axes that makes the chosen ones neighbours, and otherwise follows memory.
struct Arrangement {
  Arrangement(std::string_view label, const Code& values, const Axes& axes) : shape(values.shape) {
    if (axes.is_all()) return;
    const AxisList chosen = detail::checked_axes(axes, values.shape, label);
    size_t first = 0;
    for (const int axis : detail::memory_order(values)) {
      if (detail::contains(chosen, axis)) {
        first = order.size();
      } else {
        order.push_back(axis);
      }
    }
    order.append(chosen.begin(), chosen.end());
    std::rotate(order.begin() + first, order.end() - chosen.size(), order.end());
    lines = detail::Lines::along(detail::permuted(values.shape, order), first, first + chosen.size());
  }

  /// A Source or Sink in that order. It must outlive the result.
  CodePointer operator()(const Code& code) const {
    return lines ? detail::transposed(borrow(code), shape, order) : borrow(code);
  }
  CodePointer operator()(const Code& values, DType dtype) const {
    return dtype == values.dtype ? (*this)(values) : detail::converted((*this)(values), dtype);
  }

  const Shape& shape;
  /// Both are empty if the scan runs through all values.
  AxisList order;
  std::optional<detail::Lines> lines;
};

void scan_source(Source values, const Operator& op, const Sink& output, const ScanOptions& options, bool is_exclusive) {
  const Code* starts = options.segment_starts ? options.segment_starts->code().get() : nullptr;
  if (starts != nullptr && starts->dtype.kind() > Kind::real) {
    fail<TypeError>("scan: the segment starts are {}; they must be booleans or real numbers", starts->dtype);
  }
  const CodePointer code = std::move(values).code();
  const Arrangement arranged("scan", *code, options.axes);
  const CodePointer arranged_starts = starts != nullptr ? arranged(*starts) : nullptr;
  detail::run_scan({"scan", *arranged(*code, detail::BoundOperator::working_type(code->dtype, op, output)), op,
                    *arranged(*output.code()), arranged_starts.get(), is_exclusive, options.sequential,
                    arranged.lines});
}

Array accumulate(std::string_view label, Source values, const Operator& op, const Axes& axes) {
  const CodePointer code = std::move(values).code();
  const DType dtype = detail::sum_type(code->dtype);
  const Arrangement arranged(label, *code, axes);
  const Array result = detail::empty_in_order(code->shape, arranged.order, dtype, detail::device_for(*code));
  detail::run_scan({.label = label,
                    .values = *arranged(*code, dtype),
                    .op = op,
                    .output = *arranged(*result.code()),
                    .lines = arranged.lines});
  return !axes.is_all() || axes.keeps_dims() || result.ndim() == 1 ? result : result.reshape(result.size());
}

}  // namespace

void scan(Source values, const Operator& op, const Sink& output, const ScanOptions& options) {
  scan_source(std::move(values), op, output, options, false);
}

void exclusive_scan(Source values, const Operator& op, const Sink& output, const ScanOptions& options) {
  scan_source(std::move(values), op, output, options, true);
}

void inclusive_scan(const Array& array, const Operator& op, const Axes& axes) {
  scan(array.evaluate(), op, array, {.axes = axes});
}

void exclusive_scan(const Array& array, const Operator& op, const Axes& axes) {
  exclusive_scan(array.evaluate(), op, array, {.axes = axes});
}

Array cumsum(Source values, const Axes& axes) {
  return accumulate("cumsum", std::move(values), Operator::plus(), axes);
}

Array cumprod(Source values, const Axes& axes) {
  return accumulate("cumprod", std::move(values), Operator::times(), axes);
}

}  // namespace treadle

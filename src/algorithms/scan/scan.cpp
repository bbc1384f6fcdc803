#include "treadle/algorithms/scan.hpp"

#include "algorithms/axes/order.hpp"
#include "algorithms/scan_job.hpp"
#include "core/fail.hpp"

namespace treadle {

using detail::AxisList;
using detail::Code;
using detail::CodePointer;
using detail::fail;

namespace {

/// An order of the axes that makes the chosen ones neighbours, and otherwise follows memory.
struct Arrangement {
  Arrangement(std::string_view label, const Code& values, const Axes& axes) {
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

  /// Both are empty if the scan runs through all values.
  AxisList order;
  std::optional<detail::Lines> lines;
};

void scan_source(Source values, const Operator& op, const Sink& output, const ScanOptions& options, bool is_exclusive) {
  CodePointer starts = options.segment_starts ? options.segment_starts->code() : nullptr;
  if (starts && starts->dtype.kind() > Kind::real) {
    fail<TypeError>("scan: the segment starts are {}; they must be booleans or real numbers", starts->dtype);
  }
  const DType dtype = detail::BoundOperator::working_type(values.dtype(), op, output);
  const CodePointer code = std::move(values).code();
  const Arrangement arrangement("scan", *code, options.axes);
  const auto arranged = [&](CodePointer part) {
    return detail::transposed(std::move(part), code->shape, arrangement.order);
  };
  if (starts) starts = arranged(starts);
  detail::run_scan({"scan", *Source(arranged(code)).astype(dtype).code(), op, *arranged(output.code()), starts.get(),
                    is_exclusive, options.sequential, arrangement.lines});
}

Array accumulate(std::string_view label, Source values, const Operator& op, const Axes& axes) {
  const DType dtype = detail::sum_type(values.dtype());
  const CodePointer code = std::move(values).code();
  const Arrangement arrangement(label, *code, axes);
  const auto arranged = [&](CodePointer part) {
    return detail::transposed(std::move(part), code->shape, arrangement.order);
  };
  const Array result = detail::empty_in_order(code->shape, arrangement.order, dtype, detail::device_for(*code));
  detail::run_scan({.label = label,
                    .values = *Source(arranged(code)).astype(dtype).code(),
                    .op = op,
                    .output = *arranged(result.code()),
                    .lines = arrangement.lines});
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

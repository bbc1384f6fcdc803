#include "algorithms/scan_job.hpp"

#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

// A segmented scan runs over pairs of a value and either these flags or a count of starts.
constexpr unsigned starts_within = 1, starts_at_last = 2;

DType scanned_type(const ScanRequest& request) {
  const bool is_wide = request.counts_segments && (request.values.size > UINT32_MAX || settings().wide_indices);
  const DType pair[] = {request.values.dtype, is_wide ? uint64 : uint32};
  return request.segment_starts != nullptr ? tuple_type(pair) : request.values.dtype;
}

}  // namespace

ScanJob::ScanJob(Call& call, const ScanRequest& request)
    : call(call),
      dtype(scanned_type(request)),
      lines(request.lines.value_or(Lines{1, call.size(), 1})),
      in_(call.source(request.values)),
      op_(call, request.op, request.values.dtype),
      is_exclusive_(request.is_exclusive),
      counts_segments_(request.counts_segments) {
  const DType value = request.values.dtype, item = counts_segments_ ? dtype : value, outputs[] = {item, item, item};
  if (request.segment_starts != nullptr) starts_ = call.bind(*request.segment_starts, {.inputs = {&value, 1}});
  out_ = call.bind(request.output, {.is_sink = true, .inputs = {outputs, is_exclusive_ ? 1U : 3U}});
  call.mix(dtype.id() << 3 | has_rows() << 2 | counts_segments_ << 1 | is_exclusive_);
}

void ScanJob::find_total(const Buffer& total) {
  finds_total_ = true;
  total_ = call.scratch(total, dtype, 1, "total");
}

void ScanJob::use_total() {
  finds_total_ = false;
  call.mix(1);
}

Value ScanJob::read(const Index& index) const {
  const Value value = in_(index);
  if (starts_.code == nullptr) return value;
  const Value marks = where(starts_(index, {value}), counts_segments_ ? 1U : starts_within | starts_at_last, 0U);
  return tuple({value, cast(marks, part_type(dtype, 1))});
}

Value ScanJob::operator()(const Value& a, const Value& b) const {
  if (starts_.code == nullptr) return op_(a, b);
  if (counts_segments_) return tuple({op_.across(a[0], b[0], b[1] != 0), a[1] + b[1]});
  return tuple({op_.across(a[0], b[0], (b[1] & starts_within) != 0), (a[1] & starts_within) | b[1]});
}

DType ScanJob::carry_type() const { return has_rows() ? tuple_type(std::array{dtype, bool_}) : dtype; }

Value ScanJob::carry(const Value& total, const Value& starts_row) const {
  return has_rows() ? tuple({total, starts_row}) : total;
}

Combine ScanJob::join() const {
  return [this](const Value& a, const Value& b) {
    return has_rows() ? tuple({where(b[1], b[0], (*this)(a[0], b[0])), a[1] | b[1]}) : (*this)(a, b);
  };
}

void ScanJob::write(const Index& index, const Value& item, const Value& previous, const Value& starts_line) const {
  if (total_ && finds_total_) {
    if_(index.flat == call.count() - 1, [&] { (*total_)()[0] = item; });
    return;
  }
  if (counts_segments_) {
    out_(index, {item, where(starts_line, tuple({op_.neutral(), cast(0, item[1].dtype())}), previous)});
    return;
  }
  const bool has_segments = starts_.code != nullptr;
  const Value is_first = has_segments ? starts_line | ((item[1] & starts_at_last) != 0) : starts_line;
  std::vector<Value> outputs = {has_segments ? item[0] : item,
                                where(is_first, op_.neutral(), has_segments ? previous[0] : previous)};
  if (total_) outputs.push_back((*total_)()[0]);
  out_(index, std::span(outputs).subspan(is_exclusive_));
}

void run_scan(const ScanRequest& request) {
  Call call(request.label, request.values.shape);
  const bool needs_total = !request.is_exclusive && request.output.uses_input(2);
  if (needs_total && request.segment_starts != nullptr) {
    fail<TypeError>("{}: a segmented scan has no last_item", request.label);
  }
  if (needs_total && request.lines) {
    fail<TypeError>("{}: a scan along chosen axes has no last_item; reduce along them first", request.label);
  }
  ScanJob job(call, request);
  if (call.size() == 0) return;
  const bool is_tiled = call.device().capabilities().prefers_tiles;
  const auto schedule = request.is_sequential ? scan_sequentially
                        : job.lines.inner > 1 ? (is_tiled ? scan_columns_tiled : scan_columns_chunked)
                                              : (is_tiled ? scan_tiled : scan_chunked);
  if (!needs_total) return schedule(job);

  // A first scan finds the total, where a reduction could round it otherwise than the last item.
  const Buffer total(job.dtype.size(), call.device());
  job.find_total(total);
  schedule(job);
  job.use_total();
  schedule(job);
}

}  // namespace treadle::detail

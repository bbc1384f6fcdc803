#pragma once

#include "algorithms/axes/lines.hpp"
#include "algorithms/operator.hpp"

namespace treadle::detail {

/// What a scan is asked to do.
struct ScanRequest {
  std::string_view label;
  const Code& values;
  const Operator& op;
  const Code& output;
  /// If not null, it is given the value and says whether a segment starts.
  const Code* segment_starts = nullptr;
  bool is_exclusive = false, is_sequential = false;
  /// If set, each of these is scanned by itself.
  std::optional<Lines> lines;
  /// Makes `item` and `prev_item` pairs of the value and the number of segments that have started by then.
  bool counts_segments = false;
};

void run_scan(const ScanRequest& request);

/// A scan as its schedules see it: without segments, which are folded into the type and the operator.
class ScanJob {
 public:
  ScanJob(Call& call, const ScanRequest& request);

  /// Makes the next launch keep only the last item, or hand that to the output as `last_item`.
  void find_total(const Buffer& total);
  void use_total();
  bool wants_only_total() const { return finds_total_; }

  // While tracing.
  Value read(const Value& flat) const { return read(call.index(flat)); }
  Value read(const Index& index) const;
  Value operator()(const Value& a, const Value& b) const;
  /// At index 0, `previous` means nothing.
  void write(const Value& flat, const Value& item, const Value& previous) const {
    write(call.index(flat), item, previous, flat == 0);
  }
  void write(const Index& index, const Value& item, const Value& previous, const Value& starts_line) const;
  bool is_commutative() const { return op_.is_commutative && starts_.code == nullptr; }

  // What one stretch of items hands to later ones. With rows, that is its total since the last row started, and whether
  // one started within it; else just its total.
  DType carry_type() const;
  Value carry(const Value& total, const Value& starts_row) const;
  Value carried(const Value& carry) const { return has_rows() ? carry[0] : carry; }
  Combine join() const;

  bool has_rows() const { return lines.inner == 1 && lines.outer > 1; }

  Call& call;
  const DType dtype;
  const Lines lines;

 private:
  Port in_, starts_;
  BoundOperator op_;
  Port out_;
  bool is_exclusive_, counts_segments_, finds_total_ = false;
  std::optional<Call::ArrayArgument> total_;
};

/// These two take a single line or rows, and the next three columns.
void scan_tiled(const ScanJob& job);
void scan_chunked(const ScanJob& job);
void scan_columns_tiled(const ScanJob& job);
void scan_many_columns(const ScanJob& job);
void scan_columns_chunked(const ScanJob& job);
void scan_sequentially(const ScanJob& job);

}  // namespace treadle::detail

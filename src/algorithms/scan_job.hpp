#pragma once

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
  Value read(const Value& flat) const;
  Value operator()(const Value& a, const Value& b) const;
  /// At index 0, `previous` means nothing.
  void write(const Value& flat, const Value& item, const Value& previous) const;
  bool is_commutative() const { return op_.is_commutative && starts_.code == nullptr; }

  Call& call;
  const DType dtype;

 private:
  Port in_, starts_;
  BoundOperator op_;
  Port out_;
  bool is_exclusive_, finds_total_ = false;
  std::optional<Call::ArrayArgument> total_;
};

void scan_tiled(const ScanJob& job);
void scan_chunked(const ScanJob& job);
void scan_sequentially(const ScanJob& job);

}  // namespace treadle::detail

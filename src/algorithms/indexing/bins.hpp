#pragma once

#include "array/call.hpp"

// Scatter-add, bincount and histogram are one algorithm: each item adds its weight to a bin.
namespace treadle::detail {

/// How items find their bins, while tracing. The call's key must tell one such rule from another.
struct BinRule {
  /// The row-major position of an item's bin, as an int32 or int64, or else -1 to leave it out.
  std::function<Value(const Value& item)> bin_of;
  /// The same for a fixed array of items, if doing many in step is faster on a CPU.
  std::function<Var(const Var& items)> bins_of;
};

struct Binning {
  Port items;
  BinRule rule;
  /// They are converted to the type of the totals. With no code, each item adds 1.
  Port weights;
};

/// Adds to totals of any type of number but bool. On a GPU, they must take at least 4 bytes. Integers wrap.
void add_to_bins(Call& call, const Binning& binning, const Stored& totals);

/// What the two schedules share.
class BinJob {
 public:
  BinJob(Call& call, const Binning& binning, const Stored& totals);

  // While tracing.
  /// As a `private_type`.
  Value weight(const Index& index) const;
  /// One of the totals, as a `total_type`.
  Ref total(const Value& bin) const;

  Call& call;
  const Binning& binning;
  const int64_t bins;
  const Call::ScalarArgument bin_count;
  /// Integers are unsigned in both, so that they wrap. Private counts have 32 bits, and so `least_parts` sets of them
  /// must share the items.
  const DType total_type, private_type;
  const int64_t least_parts;

 private:
  Call::ArrayArgument totals_;
};

void add_to_bins_tiled(const BinJob& job);
void add_to_bins_chunked(const BinJob& job);

}  // namespace treadle::detail

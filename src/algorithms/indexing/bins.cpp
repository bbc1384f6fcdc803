#include "algorithms/indexing/bins.hpp"

#include "lang/access.hpp"

namespace treadle::detail {
namespace {

DType wrapping(DType dtype) { return dtype.is_integer() ? integer_type(false, dtype.size()) : dtype; }

}  // namespace

BinJob::BinJob(Call& call, const Binning& binning, const Stored& totals)
    : call(call),
      binning(binning),
      bins(totals.size),
      bin_count(call.integer(bins)),
      total_type(wrapping(totals.dtype)),
      private_type(binning.weights.code != nullptr ? total_type : uint32),
      least_parts((call.size() >> 31) + 1),
      totals_(call.array(totals, Pass::view, "totals")) {
  call.mix(binning.weights.code != nullptr);
}

Value BinJob::weight(const Index& index) const {
  return cast(binning.weights.code != nullptr ? binning.weights(index) : Value(1), private_type);
}

Ref BinJob::total(const Value& bin) const {
  const Location here;
  const Value address = address_as(totals_()[bin].address(), total_type, here);
  return {load(address, here), address, here};
}

void add_to_bins(Call& call, const Binning& binning, const Stored& totals) {
  const BinJob job(call, binning, totals);
  if (call.size() == 0) return;
  if (call.device().capabilities().prefers_tiles) {
    add_to_bins_tiled(job);
  } else {
    add_to_bins_chunked(job);
  }
}

}  // namespace treadle::detail

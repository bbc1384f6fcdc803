#include "treadle/algorithms/histogram.hpp"

#include "algorithms/faults.hpp"
#include "algorithms/indexing/bins.hpp"
#include "algorithms/indexing/edges.hpp"
#include "algorithms/indexing/search.hpp"
#include "core/fail.hpp"
#include "lang/access.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/lang.hpp"

namespace treadle {
namespace detail {
namespace {

/// The values that are to be counted, with their weights, which must outlive it.
class Tally {
 public:
  Tally(std::string_view label, Source source, const std::optional<Source>& weights)
      : values(std::move(source).code()), call(label, values->shape) {
    if (weights && weights->shape() != values->shape) {
      fail<ValueError>("{}: the values have the shape {} and the weights {}, which must be equal", label, values->shape,
                       weights->shape());
    }
    if (weights && !weights->dtype().is_number()) {
      fail<TypeError>("{}: the weights are of {}, but must be numbers", label, weights->dtype());
    }
    items_ = call.source(*values);
    if (weights) weights_ = call.source(*weights->code());
  }

  /// The type in which NumPy sums weights.
  DType floating_type() {
    const bool is_complex = weights_.code != nullptr && weights_.code->dtype.kind() == Kind::complex;
    return within_reach(is_complex ? complex128 : float64, call.device());
  }

  Array totals(int64_t bins, DType dtype, const BinRule& rule) {
    Array result = zeros(bins, dtype, call.device());
    add_to_bins(call, {items_, rule, weights_}, *stored(result.code()));
    return result;
  }

  const CodePointer values;
  Call call;

 private:
  Port items_, weights_;
};

/// One more than the largest value. As unsigned numbers negative ones are larger still, so one pass finds them too.
int64_t bins_needed(const Source& values) {
  if (values.size() == 0) return 0;
  const DType dtype = values.dtype();
  const Scalar largest = max(values.astype(integer_type(false, dtype.size()))).item().astype(dtype);
  if (largest.as<double>() < 0 || largest.as<double>() >= 0x1p60) {
    fail<ValueError>("bincount: there is no bin for the value {}; values must be from 0 up to 2^60",
                     to_string(largest));
  }
  return largest.as<int64_t>() + 1;
}

/// The nearest edge is found by scaling, and one look at it tells which side the value is on.
Value bin_by_scaling(const Value& x, const Port& edges, const Value& bins, const Value& scale) {
  const Value first = edges.at(0), is_inside = (x >= first) & (x <= edges.at(bins));
  // The sum has no room for a fraction, so its low bits are the rounded product.
  const Value rounded = (x - first) * scale + cast(x.dtype() == float32 ? 0x1p23 : 0x1p52, x.dtype());
  const Value low_bits = cast(bit_cast(rounded, integer_type(false, x.dtype().size())), int32) & ((1 << 23) - 1);
  const Value nearest = minimum(low_bits, bins - 1);
  return where(is_inside, nearest - cast(x < edges.at(nearest), int32), -1);
}

/// The last edge stays out of the search, which closes the last bin.
Var bins_by_search(const Var& items, DType common, const Port& edges, const Value& bins) {
  const int count = items.dtype().count();
  const auto edge = [&](const Value& at) { return cast(edges.at(at), common); };
  const Var values = Var::uninitialized(DType::array(common, count));
  for_(count, [&](Value k) { values[k] = cast(items[k], common); });
  Var found = count_before(edge, bins, values, Side::right);
  const Value last = edge(bins);
  for_(count, [&](Value k) { found[k] = where(values[k] <= last, found[k] - 1, -1); });
  return found;
}

Histogram count_between(Tally& tally, const Array& edges, const std::optional<Scalar>& scale,
                        const HistogramOptions& options) {
  Call& call = tally.call;
  const StoredPointer table = stored(edges.code());
  const Port edge = call.source(*table, table->shape);
  const auto bins = call.integer(edges.size() - 1, int32);
  const auto factor = scale ? call.scalar(*scale) : Call::ScalarArgument();
  call.mix(Key().add("histogram").add(scale.has_value()));

  const DType common = within_reach(result_type(tally.values->dtype, edges.dtype()), call.device());
  BinRule rule;
  if (scale) {
    rule.bin_of = [&](const Value& item) { return bin_by_scaling(cast(item, common), edge, bins(), factor()); };
  } else {
    rule.bins_of = [&](const Var& items) { return bins_by_search(items, common, edge, bins()); };
    rule.bin_of = [&](const Value& item) -> Value {
      return rule.bins_of(make(DType::array(item.dtype(), 1), {item}))[0];
    };
  }
  const DType weight_type = options.weights ? options.weights->dtype() : int64;
  Array counts = tally.totals(edges.size() - 1, weight_type.is_floating() ? tally.floating_type() : int64, rule);
  if (counts.dtype() != weight_type) counts = std::move(counts).astype(weight_type);
  if (!options.density) return {counts, edges};

  const DType real = within_reach(float64, call.device()), floating = tally.floating_type();
  const Array widths = (edges.slice({1, {}}) - edges.slice({{}, -1})).astype(real);
  return {counts.astype(floating) / widths / sum(counts).astype(floating), edges};
}

}  // namespace
}  // namespace detail

using detail::fail;

Array bincount(Source values, const BincountOptions& options) {
  if (values.dtype().kind() > Kind::signed_integer) {
    fail<TypeError>("bincount: the values are of {}, but must be integers; use histogram", values.dtype());
  }
  if (options.minlength < 0) fail<ValueError>("bincount: minlength is {}, but must not be negative", options.minlength);
  if (options.length && *options.length < options.minlength) {
    fail<ValueError>("bincount: length is {}, but must be at least minlength, {}", *options.length, options.minlength);
  }
  detail::Tally tally("bincount", std::move(values), options.weights);
  const int64_t length =
      options.length ? *options.length : std::max(options.minlength, detail::bins_needed(Source(tally.values)));

  detail::Call& call = tally.call;
  const auto bins = call.integer(length);
  // Values that set the length need no report, and without one a CPU's loop vectorises.
  std::optional<detail::Faults> faults;
  if (options.length)
    faults.emplace(call, "there is no bin for the value {}; it must be at least 0 and below the length, {}");
  call.mix(detail::Key().add("bincount").add(faults.has_value()));
  const auto bin_of = [&](const Value& value) {
    return where(faults ? faults->check(value, bins()) : detail::is_below(value, bins()), cast(value, int64), -1);
  };
  return tally.totals(length, options.weights ? tally.floating_type() : int64, {bin_of});
}

Histogram histogram(Source values, int64_t bins, const HistogramOptions& options) {
  detail::require_ordered("histogram", values.dtype());
  detail::Tally tally("histogram", std::move(values), options.weights);
  const Source counted(tally.values);
  auto [first, last] = options.range.value_or(std::pair(0.0, 1.0));
  const bool finds_range = !options.range && counted.size() > 0;
  if (finds_range) {
    const Array least = min(counted), greatest = max(counted);
    first = least.item<double>(), last = greatest.item<double>();
  }
  // NumPy spaces the edges in the type of the range's ends.
  const Device device = tally.call.device();
  const DType dtype = counted.dtype() == float32 ? float32 : detail::within_reach(float64, device);
  const DType working = finds_range && counted.dtype() == float32 ? float32 : float64;
  const detail::EqualBins equal = detail::equal_bins(first, last, bins, working, dtype, device);
  return count_between(tally, equal.edges, equal.scale, options);
}

Histogram histogram(Source values, const Array& edges, const HistogramOptions& options) {
  detail::require_ordered("histogram", values.dtype());
  detail::require_ordered("histogram", edges.dtype());
  detail::check_edges(edges);
  detail::Tally tally("histogram", std::move(values), options.weights);
  return count_between(tally, edges, std::nullopt, options);
}

}  // namespace treadle

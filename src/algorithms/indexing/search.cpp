#include "algorithms/indexing/search.hpp"

#include "algorithms/indexing/positions.hpp"
#include "algorithms/indexing/tuning.hpp"
#include "array/expression.hpp"
#include "array/settings.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "treadle/lang.hpp"

namespace treadle {
namespace detail {
namespace {

/// As in sorting: by which parts are NaN, then by the real parts, and then by the imaginary ones.
Value complex_less(const Value& a, const Value& b) {
  const auto nans = [](const Value& z) { return 2 * cast(isnan(real(z)), int32) + cast(isnan(imag(z)), int32); };
  const Value by_parts = (real(a) < real(b)) | ((!(real(a) > real(b))) & (imag(a) < imag(b)));
  return where(nans(a) == nans(b), by_parts, nans(a) < nans(b));
}

Value goes_before(const Value& item, const Value& value, Side side) {
  if (value.dtype().kind() == Kind::complex) {
    return side == Side::left ? complex_less(item, value) : !complex_less(value, item);
  }
  if (value.dtype().kind() != Kind::real) return side == Side::left ? item < value : item <= value;
  return side == Side::left ? (!(item >= value)) & (item == item) : (item <= value) | (value != value);
}

}  // namespace

// Each answer lies from its count to `open` past that. Where the probed item does not go before the value, the stretch
// could lose one more item, but then the searches would fall out of step.
Var count_before(const std::function<Value(const Value& position)>& read, const Value& length, const Var& values,
                 Side side) {
  const int searches = values.dtype().count();
  Var counts(DType::array(length.dtype(), searches)), open = length;
  while_([&] { return open > 0; },
         [&] {
           const Value half = (open + 1) >> 1;
           for_(searches, [&](Value k) {
             const Value is_before = goes_before(read(counts[k] + half - 1), values[k], side);
             counts[k] += half & -cast(is_before, length.dtype());
           });
           open -= half;
         });
  return counts;
}

DType within_reach(DType dtype, Device device) {
  if (device.capabilities().has_float64) return dtype;
  return dtype == float64 ? float32 : dtype == complex128 ? complex64 : dtype;
}

void require_ordered(std::string_view operation, DType dtype) {
  if (dtype.kind() > Kind::real) fail<TypeError>("{}: {} has no order; use integers or reals", operation, dtype);
}

}  // namespace detail

void searchsorted(Source sorted, Source values, const Sink& positions, Side side) {
  using namespace detail;
  constexpr std::string_view label = "searchsorted";
  if (!sorted.dtype().is_number() || !values.dtype().is_number()) {
    fail<TypeError>("{}: the values are {} and {}; they must be numbers", label, sorted.dtype(), values.dtype());
  }
  if (sorted.shape().size() != 1) {
    fail<ValueError>("{}: the sorted values have the shape {}, but must have one axis", label, sorted.shape());
  }
  const Device device = device_for(label, *sorted.code(), *values.code());
  const DType common = within_reach(result_type(sorted.dtype(), values.dtype()), device);
  const CodePointer table = std::move(sorted).code(), sought = std::move(values).code();

  Call call(label, sought->shape);
  const Port items = call.source(*table, table->shape), in = call.source(*sought);
  const Port out = call.sink(*positions.code(), {int64});
  const auto length = call.integer(table->size, table->size < 1 << 30 && !settings().wide_indices ? int32 : int64);
  const Capabilities& capabilities = call.device().capabilities();
  const int batch = capabilities.prefers_tiles ? 1 : indexing_tuning().searches_in_step;
  call.mix(batch << 1 | static_cast<int>(side));

  // The last batch repeats its last value.
  const auto search = [&](const Value& first, const Value& end) {
    const Var batched = Var::uninitialized(DType::array(common, batch));
    for_(batch, [&](Value k) { batched[k] = cast(in.at(minimum(first + k, end - 1)), common); });
    const Var counts =
        count_before([&](const Value& at) { return cast(items.at(at), common); }, length(), batched, side);
    for_(batch, [&](Value k) { if_(first + k < end, [&] { out.at(first + k, {cast(counts[k], int64)}); }); });
  };
  if (capabilities.prefers_tiles) {
    const int threads = std::min(settings().elementwise.group_size, capabilities.max_group_size);
    call.launch({"searchsorted", divide_up(call.size(), threads), threads},
                [&] { if_(index() < call.count(), [&] { search(index(), call.count()); }); });
  } else {
    const auto chunk = call.integer(indexing_tuning().search_chunk);
    call.launch({"searchsorted", divide_up(call.size(), indexing_tuning().search_chunk)}, [&] {
      const Value begin = group_index() * chunk(), end = minimum(begin + chunk(), call.count());
      for_(begin, end, batch, [&](Value first) { search(first, end); });
    });
  }
}

Array searchsorted(Source sorted, Source values, Side side) {
  Array positions = empty(values.shape(), int64, detail::device_for("searchsorted", *sorted.code(), *values.code()));
  searchsorted(std::move(sorted), std::move(values), positions, side);
  return positions;
}

}  // namespace treadle

#include "algorithms/faults.hpp"
#include "algorithms/indexing/positions.hpp"
#include "algorithms/indexing/tuning.hpp"
#include "array/settings.hpp"
#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "treadle/algorithms/indexing.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/lang.hpp"

namespace treadle {
namespace detail {
namespace {

constexpr std::string_view label = "multi_take_put";

/// No array is this long, and an index and an offset within it add up without overflow.
constexpr int64_t far = int64_t{1} << 61;

struct Pair {
  /// Two pointers, two sizes and the offset; and for a strided array, the terms of each axis.
  int64_t argument_bytes() const {
    const auto axes = [](const Stored& array) { return array.is_contiguous ? 0 : array.shape.size(); };
    return static_cast<int64_t>(40 + 24 * (axes(*to) + axes(*from)));
  }

  StoredPointer to, from;
  int64_t offset;
};

/// A Sink that takes an index to read from, and moves one element for each of its pairs.
class Moves final : public Code {
 public:
  Moves(std::span<const Pair> pairs, const Code& to_indices)
      : Code(Form::other, DType(), to_indices.shape), pairs_(pairs), to_indices_(to_indices) {}

  void bind(Call& call, const Binding& /*binding*/) const override {
    call.mix(Key().add(label).add(pairs_.size()));
    to_indices_.bind(call, {});
    Faults::bind(call, Faults::bad_index, label);
    for (const Pair& pair : pairs_) {
      call.use_integer(pair.offset);
      call.use_integer(pair.from->size);
      call.use_over(*pair.from, {}, pair.from->shape);
    }
    for (const Pair& pair : pairs_) {
      call.use_integer(pair.to->size);
      call.use_over(*pair.to, {.is_sink = true, .inputs = {&pair.from->dtype, 1}}, pair.to->shape);
    }
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    const Value& from_index = inputs[0];
    const Value to_index = to_indices_.emit(cursor, index, {});
    const Faults faults(cursor);
    // All loads come before the first store, so that they are in flight together.
    std::vector<Var> values;
    std::vector<Value> were_read;
    for (const Pair& pair : pairs_) {
      const Value shifted = shift(from_index, cursor.scalar()), extent = cursor.scalar();
      if (from_index.dtype() == uint64) if_(from_index >= far, [&] { faults.report(from_index, extent); });
      const Faults::Position from = faults.locate(shifted, extent);
      Var& value = values.emplace_back(pair.from->dtype);
      if_(from.is_valid, [&] { value = cursor.emit_at(*pair.from, from.at); });
      were_read.push_back(from.is_valid);
    }
    for (size_t k = 0; k < pairs_.size(); ++k) {
      const Faults::Position to = faults.locate(to_index, cursor.scalar());
      if_(to.is_valid & were_read[k], [&] { cursor.emit_at(*pairs_[k].to, to.at, std::vector<Value>{values[k]}); });
    }
    return {};
  }

 private:
  /// An index that is far out stays out of bounds, without the offset.
  static Value shift(const Value& index, const Value& offset) {
    const Value wide = cast(index.dtype() == uint64 ? minimum(index, far) : index, int64);
    return wide + where((wide > -far) & (wide < far), offset, 0);
  }

  std::span<const Pair> pairs_;
  const Code& to_indices_;
};

void check_pair(const Pair& pair, size_t k, Device device) {
  for (const Device other : {pair.to->device(), pair.from->device()}) {
    if (other != device) refuse_mixed_devices(label, device, other);
  }
  if (!pair.to->is_writeable) refuse_write(label, *pair.to);
  if (!keeps_kind(pair.from->dtype, pair.to->dtype)) {
    fail<TypeError>("{}: output {} is of {}, and cannot take values of {}; convert them with astype", label, k,
                    pair.to->dtype, pair.from->dtype);
  }
  if (pair.offset <= -far || pair.offset >= far) {
    fail<ValueError>("{}: the offset {} must lie between -2^61 and 2^61", label, pair.offset);
  }
}

}  // namespace
}  // namespace detail

void multi_take_put(const std::vector<Array>& to, Source to_indices, const std::vector<Array>& from,
                    Source from_indices, const std::vector<int64_t>& from_offsets) {
  using namespace detail;
  if (from.size() != to.size() || (!from_offsets.empty() && from_offsets.size() != to.size())) {
    fail<ValueError>("{}: there are {} outputs, {} inputs and {} offsets; give one of each, or no offsets", label,
                     to.size(), from.size(), from_offsets.size());
  }
  if (to_indices.shape() != from_indices.shape()) {
    fail<ValueError>("{}: the indices have the shapes {} and {}, which must be equal", label, to_indices.shape(),
                     from_indices.shape());
  }
  require_indices(label, *to_indices.code());
  require_indices(label, *from_indices.code());
  if (to.empty()) return;

  const Device device = to[0].device();
  std::vector<Pair> pairs;
  for (size_t k = 0; k < to.size(); ++k) {
    pairs.push_back({stored(to[k].code()), stored(from[k].code()), from_offsets.empty() ? 0 : from_offsets[k]});
    check_pair(pairs.back(), k, device);
  }
  // A call guards only against its own stores, and those of an earlier kernel must not be seen either.
  const auto detached = [&](const StoredPointer& input) {
    const bool is_overwritten =
        std::ranges::any_of(pairs, [&](const Pair& pair) { return input->may_overlap(*pair.to); });
    return is_overwritten ? stored(Array(input).copy().code()) : input;
  };
  const StoredPointer to_list = detached(stored(materialized(std::move(to_indices).code(), device).code()));
  const StoredPointer from_list = detached(stored(materialized(std::move(from_indices).code(), device).code()));
  for (Pair& pair : pairs) pair.from = detached(pair.from);

  for (std::span<const Pair> rest = pairs; !rest.empty();) {
    size_t count = 1;
    for (int64_t bytes = rest[0].argument_bytes(); count < rest.size() && count < indexing_tuning().pairs_per_kernel;
         ++count) {
      bytes += rest[count].argument_bytes();
      if (bytes > settings().fusion_bytes) break;
    }
    const Moves moves(rest.first(count), *to_list);
    evaluate(Source(from_list), Sink(borrow(moves)));
    rest = rest.subspan(count);
  }
}

}  // namespace treadle

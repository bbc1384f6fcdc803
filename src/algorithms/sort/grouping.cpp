#include "treadle/algorithms/grouping.hpp"

#include <bit>

#include "algorithms/faults.hpp"
#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "treadle/algorithms/histogram.hpp"
#include "treadle/algorithms/sort.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/lang.hpp"

namespace treadle {
namespace detail {
namespace {

constexpr std::string_view label = "group_by_key";

/// A Sink that stores keys in an array. Those out of range are reported, and become 0.
class CheckedKeys final : public Code {
 public:
  CheckedKeys(const Code& array, int64_t count)
      : Code(Form::other, array.dtype, array.shape), array_(array), count_(count) {}

  void bind(Call& call, const Binding& binding) const override {
    call.use_integer(count_);
    array_.bind(call, {true, binding.in_space, {&dtype, 1}});
    Faults::bind(call, "the key {} is out of range; it must be at least 0 and below key_count, {}", label);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    const Value count = cursor.scalar(), key = where(is_below(inputs[0], count), cast(inputs[0], dtype), 0);
    array_.emit(cursor, index, {&key, 1});
    Faults{cursor}.check(inputs[0], count);
    return {};
  }

 private:
  const Code& array_;
  int64_t count_;
};

void check(const Source& keys, int64_t key_count, DType index_type) {
  if (!keys.dtype().is_integer()) fail<TypeError>("{}: the keys are {}; they must be integers", label, keys.dtype());
  if (keys.shape().size() != 1)
    fail<ValueError>("{}: the keys have the shape {}; reshape them to one axis", label, keys.shape());
  if (key_count < 0 || key_count == std::numeric_limits<int64_t>::max())
    fail<ValueError>("{}: key_count is {}; it must be at least 0 and below 2^63 - 1", label, key_count);
  if (!index_type || !index_type.is_integer() || !fits(keys.size(), index_type)) {
    fail<TypeError>("{}: starts of {} cannot count {} values; use a wider integer type", label, index_type,
                    keys.size());
  }
}

}  // namespace
}  // namespace detail

List group_by_key(Source keys, Source values, int64_t key_count, DType index_type) {
  detail::check(keys, key_count, index_type);
  detail::Call inputs(detail::label, keys.shape());
  inputs.source(*keys.code());
  inputs.source(*values.code());
  const Device device = inputs.device();
  const int64_t size = keys.size();
  List groups{empty(key_count + 1, index_type, device), empty(size, values.dtype(), device),
              full({}, size, int64, device)};

  const Array narrow = empty(size, key_count >> 32 == 0 ? uint32 : uint64, device);
  evaluate(std::move(keys), Sink(std::make_shared<const detail::CheckedKeys>(*narrow.code(), key_count)));
  const int bits = static_cast<int>(std::bit_width<uint64_t>(std::max<int64_t>(key_count - 1, 1)));
  sort_by_key(narrow, {narrow, std::move(values)}, {narrow, groups.lists}, {.key_bits = bits});
  searchsorted(narrow, Source(key_count + 1, [&](Value key) { return cast(key, narrow.dtype()); }), groups.starts);
  return groups;
}

}  // namespace treadle

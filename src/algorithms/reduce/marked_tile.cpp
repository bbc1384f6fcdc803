#include "algorithms/reduce/marked_tile.hpp"

#include "algorithms/axes/lines.hpp"
#include "algorithms/group.hpp"

namespace treadle::detail {

int MarkedTile::fitting_threads(DType dtype, int stretch, const Capabilities& device) {
  constexpr int64_t padding_bytes = 1024;
  const int64_t pair_bytes = dtype.size() + dtype.alignment();
  const int64_t bytes = (stretch + 1) * dtype.size() + uint32.size() + divide_up(pair_bytes, device.subgroup_size);
  int threads = std::min(line_settings().group_size, device.max_group_size);
  while (threads > device.subgroup_size && threads * bytes + padding_bytes > device.local_memory_bytes) threads /= 2;
  return threads;
}

MarkedTile::MarkedTile(const BoundOperator& op, int stretch, const Value& count, const Reader& read,
                       const std::function<void(const Mark&)>& mark_places)
    : op_(op),
      stretch_(stretch),
      items_(local_array(group_size() * stretch, op.dtype)),
      carries_(local_array(group_size(), op.dtype)) {
  const View marks = local_array(group_size(), uint32);
  marks[local_index()] = 0U;
  barrier();
  if_(count > 0, [&] {
    // Past the end, the last value stands in: no total reaches it.
    std::vector<Value> values;
    for (int k = 0; k < stretch; ++k) values.push_back(read(minimum(k * group_size() + local_index(), count - 1)));
    for (int k = 0; k < stretch; ++k) items_[k * group_size() + local_index()] = values[k];
  });
  mark_places([&](const Value& place) {
    if_(place < count, [&] { atomic_or(marks[place / stretch], 1U << cast(place % stretch, uint32)); });
  });
  barrier();

  const Value first = local_index() * stretch, own_marks = marks[local_index()];
  Var running = op.neutral();
  if_(first < count, [&] {
    running = items_[first];
    for (int k = 1; k < stretch; ++k) {
      running = op.across(running, items_[first + k], (own_marks & (1U << k)) != 0);
      items_[first + k] = running;
    }
  });
  const Combine join = [&](const Value& a, const Value& b) {
    return tuple({op.across(a[0], b[0], b[1]), a[1] | b[1]});
  };
  const Value through_lane = subgroup_scan(tuple({running, own_marks != 0}), join);
  const Value before = scan_subgroups(shuffle(through_lane, subgroup_size() - 1), join).before;
  carries_[local_index()] = where(subgroup_index() == 0, through_lane, join(before, through_lane))[0];
  barrier();
}

Value MarkedTile::operator()(const Value& begin, const Value& end) const {
  Var total = op_.neutral();
  if_(begin < end, [&] {
    const Value owner = (end - 1) / stretch_;
    total = items_[end - 1];
    if_(begin < owner * stretch_, [&] { total = op_(carries_[owner - 1], total); });
  });
  return total;
}

}  // namespace treadle::detail

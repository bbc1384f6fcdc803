#include "algorithms/group.hpp"

#include <bit>

namespace treadle::detail {

Value subgroup_scan(const Value& value, const Combine& combine, int lanes) {
  Value running = value;
  for (int distance = 1; distance < lanes; distance *= 2) {
    running = where(lane() >= distance, combine(shuffle_up(running, distance), running), running);
  }
  return running;
}

Value subgroup_reduce(const Value& value, const Combine& combine) {
  Value running = value;
  for (int distance = 1; distance < subgroup_size(); distance *= 2)
    running = combine(running, shuffle_down(running, distance));
  return shuffle(running, 0);
}

GroupScan scan_subgroups(const Value& subgroup_total, const Combine& combine) {
  const int count = group_size() / subgroup_size();
  const Value own = subgroup_index(), previous = maximum(own - 1, 0);
  const View totals = local_array(count, subgroup_total.dtype());
  if_(lane() == 0, [&] { totals[own] = subgroup_total; });
  barrier();
  if (count <= subgroup_size()) {
    const Value running = subgroup_scan(totals[minimum(lane(), count - 1)], combine, count);
    return {shuffle(running, previous), shuffle(running, count - 1)};
  }
  Value running = subgroup_total;
  for (int distance = 1; distance < count; distance *= 2) {
    running = where(own >= distance, combine(totals[maximum(own - distance, 0)], running), running);
    barrier();
    if_(lane() == 0, [&] { totals[own] = running; });
    barrier();
  }
  return {totals[previous], totals[count - 1]};
}

Value from_first_item(DType dtype, const std::function<Value()>& compute) {
  if (group_size() == 1) return compute();
  const View shared = local_array(1, dtype);
  if_(local_index() == 0, [&] { shared[0] = compute(); });
  barrier();
  return shared[0];
}

Value fold_tree(std::span<const Value> values, const Combine& combine) {
  if (values.size() == 1) return values[0];
  const Value first = fold_tree(values.first(values.size() / 2), combine);
  return combine(first, fold_tree(values.subspan(values.size() / 2), combine));
}

int fitting_group_size(int preferred, DType dtype, const Capabilities& device) {
  const auto fits = [&](int size) {
    return size <= device.max_group_size &&
           (2 * size / device.subgroup_size + 4) * dtype.size() <= device.local_memory_bytes;
  };
  while (preferred > device.subgroup_size && !fits(preferred)) preferred /= 2;
  return preferred;
}

TileShare::TileShare(DType dtype, int bytes, bool is_heavy) {
  // An item takes at least one register, however small it is in memory.
  const auto item_bytes = static_cast<int>(std::bit_ceil<uint64_t>(std::max<int64_t>(dtype.size(), 4)));
  run = is_heavy ? 1 : std::max(16 / item_bytes, 1);
  rounds = is_heavy ? 1 : std::max(bytes / item_bytes / run, 1);
}

}  // namespace treadle::detail

#include "algorithms/ranking.hpp"

#include "algorithms/group.hpp"
#include "lang/trace.hpp"

namespace treadle::detail {

GroupSum group_exclusive_sum(const Value& value) {
  const auto add = [](const Value& a, const Value& b) { return a + b; };
  const Value through_lane = subgroup_scan(value, add);
  const GroupScan subgroups = scan_subgroups(shuffle(through_lane, subgroup_size() - 1), add);
  return {through_lane - value + where(subgroup_index() == 0, 0, subgroups.before), subgroups.total};
}

Value byte_of(const Value& word, const Value& number) {
  return Trace::current(Location())
      .add({.op = Op::intrinsic, .type = int32, .text = "tr_byte"}, {word, number}, Location());
}

Value lanes_with_same_byte(const Value& value, const Value& zero) {
  const DType lanes = subgroup_size() > 32 ? uint64 : uint32;
  return Trace::current(Location())
      .add({.op = Op::intrinsic, .type = lanes, .text = "tr_ballot_same_byte"},
           {cast(value, uint32), ~cast(zero, lanes)}, Location());
}

}  // namespace treadle::detail

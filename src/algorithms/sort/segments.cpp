#include "algorithms/sort/segments.hpp"

#include <bit>
#include <limits>

#include "core/layout.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Adds to a counter in local memory, and returns its old value.
Value take(Ref&& counter, const Value& amount) {
  const Value old = counter, step = cast(amount, old.dtype());
  if (group_size() > 1) return cast(atomic_add(std::move(counter), step), int64);
  std::move(counter) = old + step;
  return cast(old, int64);
}

/// Each lane that `wants` takes 1 from a counter, in order. Most want the same few, so they go together.
Value take_one(const View& counters, const Value& which, const Value& wants) {
  Var taken = cast(0, int64);
  if (subgroup_size() == 1) {
    if_(wants, [&] { taken = take(counters[which], 1); });
    return taken;
  }
  Var waiting = ballot(wants);
  const Value lower_lanes = (cast(1, waiting.dtype()) << cast(lane(), waiting.dtype())) - 1;
  while_([&] { return waiting != 0; },
         [&] {
           const Value leader = cast(popcount(waiting ^ (waiting - 1)), int32) - 1;
           const Value joins = wants & (which == shuffle(which, leader)), party = ballot(joins);
           Var first = cast(0, int64);
           if_(lane() == leader, [&] { first = take(counters[which], popcount(party)); });
           taken = where(joins, shuffle(first, leader) + cast(popcount(party & lower_lanes), int64), taken);
           waiting &= ~party;
         });
  return taken;
}

}  // namespace

SegmentLists::SegmentLists(Call& call, const Code& offsets, int longest_short, int tile_size)
    : call_(call),
      offsets_(call.source(offsets, offsets.shape)),
      faults_(call,
              "the offset {} is out of order, or out of bounds for {} items; offsets must not fall, and must lie "
              "from 0 to the number of items"),
      segments_(offsets.size - 1),
      longest_short_(longest_short),
      tile_size_(tile_size),
      most_tiles_(call.size() <= longest_short
                      ? 0
                      : call.size() / tile_size + std::min(segments_, call.size() / (longest_short + 1))),
      counter_type_(std::max(segments_, most_tiles_) <= std::numeric_limits<uint32_t>::max() ? uint32 : uint64),
      counter_memory_((bad_flag + 1) * counter_type_.size(), call.device()),
      short_memory_(std::min(segments_, call.size()) * int64.size(), call.device()),
      tile_memory_(2 * most_tiles_ * int64.size(), call.device()),
      counters_(call.scratch(counter_memory_, counter_type_, bad_flag + 1, "counters")),
      shorts_(call.scratch(short_memory_, int64, std::min(segments_, call.size()), "short_segments")),
      tiles_(call.scratch(tile_memory_, DType::vector(int64, 2), most_tiles_, "tiles")) {
  call.mix(static_cast<uint64_t>(longest_short) << 32 | tile_size);
}

void SegmentLists::take_entries(int span, const View& next, bool writes) const {
  const Value count = call_.count(offsets_.space), begin = group_index() * span;
  for_(Loop::rolled, begin, minimum(begin + span, count), group_size(), [&](Value first) {
    // A segment goes by the position of the offset that ends it.
    const Value wanted = first + local_index(), number = minimum(wanted, count - 1);
    const Value start = offset(maximum(number - 1, 0)), end = offset(number);
    const Value is_bad = (end < 0) | (end < start) | (end > call_.count());
    if (!writes) {
      if_(is_bad, [&] {
        faults_.report(offsets_.at(number), call_.count());
        atomic_store(counters_()[bad_flag], 1);
      });
    }
    const Value length = where(is_bad | (start < 0) | (wanted > number), start, end) - start;
    const Value is_short = (length > 0) & (length <= longest_short_);
    const Value size_class = 32 - clz(cast(length - 1, int32) | ((1 << least_class) - 1));
    const Value entry = take_one(next, size_class, is_short);
    if (writes) if_(is_short, [&] { shorts_()[entry] = start << length_bits | length; });

    if_(length > longest_short_, [&] {
      const Value tiles = (length - 1) / tile_size_ + 1, first_entry = take(next[long_class], tiles);
      if (writes) for_(tiles, [&](Value k) { tiles_()[first_entry + k] = make(tiles_().dtype(), {number, k}); });
    });
  });
}

void SegmentLists::fill(const std::function<void(const Value&)>& keep) {
  const Capabilities& device = call_.device().capabilities();
  const int threads = device.prefers_tiles ? std::min(256, device.max_group_size) : 1;
  const int span = device.prefers_tiles ? 4 * threads : 4096;
  // Few segments may leave many items outside, which need groups too.
  const int64_t groups =
      std::max(divide_up(segments_ + 1, span), std::min<int64_t>(call_.size() >> 16, 4 * device.compute_units));
  const auto is_filling = call_.integer(0, int32);

  const auto kernel = [&] {
    const View counters = counters_(), next = local_array(classes, counter_type_);
    const auto for_each_class = [&](const LoopBody& body) {
      for_(Loop::rolled, local_index(), classes, group_size(), body);
      barrier();
    };
    if_(is_filling(), [&] {
      Var head = cast(0, int64), inside = head;
      const Value is_sound = counters[bad_flag] == 0;
      if_(is_sound, [&] { head = offset(head), inside = offset(call_.count(offsets_.space) - 1) - head; });
      const Value outside = call_.count() - inside;
      for_(Loop::rolled, group_index() * span, outside, group_count() * span, [&](Value first) {
        for_(Loop::rolled, first + local_index(), minimum(first + span, outside), group_size(),
             [&](Value k) { keep(where(k < head, k, k + inside)); });
      });
      if_(!is_sound, [] { return_(); });
    });
    for_each_class([&](Value c) { next[c] = 0; });
    take_entries(span, next, false);
    barrier();
    for_each_class([&](Value c) {
      if_(next[c] != 0, [&] { next[c] = atomic_add(counters[is_filling() * classes + c], next[c]); });
      // The lists of short segments lie one after another.
      if_(is_filling(),
          [&] { for_(Loop::rolled, least_class, c, [&](Value earlier) { next[c] += counters[earlier]; }); });
    });
    if_(!is_filling(), [] { return_(); });
    take_entries(span, next, true);
  };
  counter_memory_.zero();
  for (const int stage : {0, 1}) {
    call_.change(is_filling, stage);
    call_.launch({"list_segments", groups, threads}, kernel);
  }
}

int64_t SegmentLists::most_batches(const Network& network) const {
  if (longest_short_ == 0) return 0;
  const int top = std::countr_zero<unsigned>(longest_short_);
  // A segment of a class c above the least has over 2^(c-1) items. Each class may end with a batch that is not full.
  const int64_t of_least = segments_ >> network.line_bits(least_class);
  int64_t of_others = 0;
  for (int c = least_class + 1; c <= top; ++c)
    of_others = std::max(of_others, call_.size() >> (c - 1) >> network.line_bits(c));
  return std::min(std::min(segments_ >> network.line_bits(top), of_least + of_others) + top, segments_);
}

Batch SegmentLists::batch(const Network& network, const Value& number) const {
  Var levels = least_class, rest = number, class_start = cast(0, int64);
  const auto batches = [&] {
    return (listed(levels) + (1 << network.line_bits<Value>(levels)) - 1) >> network.line_bits<Value>(levels);
  };
  while_([&] { return rest >= batches(); },
         [&] {
           rest -= batches(), class_start += listed(levels), levels += 1;
           if_(levels > std::countr_zero<unsigned>(longest_short_), [] { return_(); });
         });
  const Value line_bits = network.line_bits<Value>(levels), skipped = rest << line_bits;
  const Value first = class_start + skipped, lines = cast(minimum(listed(levels) - skipped, 1 << line_bits), int32);
  return {levels, [=, this](const Value& k) -> Batch::Line {
            const Value entry = shorts_()[first + minimum(k, lines - 1)], start = entry >> length_bits;
            return {where(k < lines, cast(entry & ((1 << length_bits) - 1), int32), 0),
                    [start](const Value& position) { return start + position; }};
          }};
}

PieceTile SegmentLists::tile(const Value& number) const {
  const Value entry = tiles_()[number], start = offset(entry[0] - 1);
  return {{start, 1, offset(entry[0]) - start}, entry[1]};
}

}  // namespace treadle::detail

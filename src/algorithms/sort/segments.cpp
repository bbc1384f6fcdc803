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

void SegmentLists::for_each_segment(int span, const std::function<void(const Segment&)>& body) const {
  const Value first = group_index() * span, last = minimum(first + span, call_.count(offsets_.space));
  for_(Loop::rolled, first + local_index(), last, group_size(), [&](Value number) {
    const Value start = offset(maximum(number - 1, 0)), end = offset(number);
    if_((end < 0) | (end < start) | (end > call_.count()),
        [&] {
          faults_.report(offsets_.at(number), call_.count());
          atomic_store(counters_()[bad_flag], 1);
        })
        .elif_([&] { return (start >= 0) & (start < end); },
               [&] {
                 const Value length = end - start, is_long = length > longest_short_;
                 const Value levels = 32 - clz(cast(length - 1, int32) | 1);
                 body({number, start, length, where(is_long, long_class, levels),
                       where(is_long, (length - 1) / tile_size_ + 1, 1)});
               });
  });
}

void SegmentLists::list(const Segment& segment, const Value& entry) const {
  if_(segment.size_class == long_class, [&] {
    for_(segment.entries, [&](Value k) { tiles_()[entry + k] = make(tiles_().dtype(), {segment.number, k}); });
  }).else_([&] { shorts_()[entry] = segment.start << length_bits | segment.length; });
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
    const View counters = counters_(), next = local_array(counter_type_, classes);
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
    for_each_segment(span, [&](const Segment& segment) { take(next[segment.size_class], segment.entries); });
    barrier();
    for_each_class([&](Value c) {
      if_(next[c] != 0, [&] { next[c] = atomic_add(counters[is_filling() * classes + c], next[c]); });
      // The lists of short segments lie one after another.
      if_(is_filling(), [&] { for_(Loop::rolled, 1, c, [&](Value earlier) { next[c] += counters[earlier]; }); });
    });
    if_(!is_filling(), [] { return_(); });
    for_each_segment(span,
                     [&](const Segment& segment) { list(segment, take(next[segment.size_class], segment.entries)); });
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
  // A segment of class c has at least 2^(c-1) items. Each class may end with a batch that is not full.
  int64_t by_items = 0;
  for (int c = 1; c <= top; ++c) by_items = std::max(by_items, call_.size() >> (c - 1) >> network.line_bits(c));
  return std::min(std::min(segments_ >> network.line_bits(top), by_items) + top, segments_);
}

Batch SegmentLists::batch(const Network& network, const Value& number) const {
  Var levels = 1, rest = number, class_start = cast(0, int64);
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

#include "algorithms/signals.hpp"

#include "algorithms/group.hpp"
#include "lang/access.hpp"
#include "runtime/launch.hpp"

namespace treadle::detail {
namespace {

// Signal memory is 64-bit words. The first holds the epoch over the next ticket, and the second counts finished groups.
constexpr int ticket_word = 0, finished_word = 1, first_status_word = 16;

// A status word holds 32 bits of a tile's value under a tag of the epoch and one of these states. As each word has its
// own tag, a reader can tell a whole value from a torn one without any fence.
constexpr int own_total = 1, running_total = 2;

Value tag(const Signals::Ticket& ticket, int state) { return ticket.epoch << 2 | state; }

struct Status {
  Value value, is_running_total;
};

/// Waits until each lane's tile has published something.
Status await(const View& words, const Signals::Ticket& ticket, const Value& tile, DType dtype) {
  const int count = word_count(dtype);
  std::vector<Var> seen;
  for (int k = 0; k < count; ++k) seen.emplace_back(uint64);
  const auto tag_of = [&](int k) { return cast(seen[k] >> 32, uint32); };
  const auto is_missing = [&] {
    for (int k = 0; k < count; ++k) seen[k] = atomic_load(words[tile * count + (first_status_word + k)]);
    Value is_whole = (tag_of(0) == tag(ticket, own_total)) | (tag_of(0) == tag(ticket, running_total));
    for (int k = 1; k < count; ++k) is_whole = is_whole & (tag_of(k) == tag_of(0));
    return subgroup_any(!is_whole);
  };
  while_(is_missing, [] { pause(); });

  std::vector<Value> parts;
  for (const Var& word : seen) parts.push_back(cast(word, uint32));
  return {from_words(dtype, parts, Location()), tag_of(0) == tag(ticket, running_total)};
}

}  // namespace

Signals::Signals(Call& call, int64_t tiles, DType dtype) {
  const int64_t count = first_status_word + tiles * word_count(dtype);
  memory_ = signal_memory(call.device(), count * 8);
  words_ = call.scratch(*memory_, uint64, count, "signals");
}

Value Signals::is_last_to_finish() const {
  fence();
  const Value is_last = cast(atomic_add(words_()[finished_word], 1), int64) == group_count() - 1;
  if_(is_last, [&] {
    atomic_store(words_()[finished_word], 0);
    fence();
  });
  return is_last;
}

Signals::Ticket Signals::take_ticket() const {
  const Value word = from_first_item(uint64, [&] {
    const Value taken = atomic_add(words_()[ticket_word], 1);
    // Whoever takes the last ticket opens the next epoch.
    if_(cast(taken, uint32) == group_count() - 1,
        [&] { atomic_store(words_()[ticket_word], ((taken >> 32) + 1) << 32); });
    return taken;
  });
  return {cast(cast(word, uint32), int64), cast(word >> 32, uint32)};
}

void Signals::publish(const Ticket& ticket, const Value& value, int state) const {
  const std::vector<Value> parts = to_words(value, Location());
  const auto count = static_cast<int>(parts.size());
  if_(lane() == 0, [&] {
    for (int k = 0; k < count; ++k) {
      atomic_store(words_()[ticket.tile * count + (first_status_word + k)],
                   cast(tag(ticket, state), uint64) << 32 | parts[k]);
    }
  });
}

int Signals::look_back_slots(DType dtype, int lanes) {
  return lanes * static_cast<int>(std::clamp<int64_t>(2048 / dtype.size() / lanes, 1, 256 / lanes));
}

Value Signals::look_back(const Ticket& ticket, const Value& total, const Combine& combine) const {
  const int lanes = subgroup_size(), slots = look_back_slots(total.dtype(), lanes);
  const View earlier = local_array(slots, total.dtype());
  Var before = total, running = total;
  if_(ticket.tile > 0, [&] {
    publish(ticket, total, own_total);
    // A window of one tile for each lane moves back until it holds a running total. At the first slots, it waits for
    // one.
    Var window = slots, anchors(lanes > 32 ? uint64 : uint32);
    while_([&] { return anchors == 0; },
           [&] {
             if_(window == 0, [] { pause(); }).else_([&] { window -= lanes; });
             const Value slot = window + lane();
             const Status status = await(words_(), ticket, maximum(ticket.tile - slots + slot, 0), total.dtype());
             earlier[slot] = status.value;
             anchors = ballot(status.is_running_total);
           });
    subgroup_barrier();
    const Value anchor = lanes == 1
                             ? Value(window)
                             : window + (static_cast<int>(8 * anchors.dtype().size()) - 1) - cast(clz(anchors), int32);
    before = earlier[anchor];
    for_(anchor + 1, slots, [&](Value slot) { before = combine(before, earlier[slot]); });
    running = combine(before, total);
  });
  publish(ticket, running, running_total);
  return before;
}

Value Signals::count_before(const Ticket& ticket, const Value& count) const {
  const int lanes = subgroup_size();
  Var before(count.dtype());
  if_(ticket.tile > 0, [&] {
    publish(ticket, count, own_total);
    // A window of one tile for each lane, the nearest first, moves back until it holds a running total.
    Var nearest = ticket.tile - 1, anchors(lanes > 32 ? uint64 : uint32);
    while_([&] { return anchors == 0; },
           [&] {
             const Status status = await(words_(), ticket, maximum(nearest - lane(), 0), count.dtype());
             anchors = ballot(status.is_running_total);
             const Value nearer_anchors = anchors & ((cast(1, anchors.dtype()) << lane()) - 1);
             before += where(nearer_anchors == 0, status.value, 0);
             nearest -= lanes;
           });
    before = subgroup_reduce(before, [](const Value& a, const Value& b) { return a + b; });
  });
  publish(ticket, before + count, running_total);
  return before;
}

}  // namespace treadle::detail

// The sweep for GPUs. Each work-item has one query. Queries are in the order of the structure, so the lanes of a
// subgroup read the same few cache lines. A work-item first tests up to 32 candidates without branches, and then goes
// through the bits of its hits, so that lanes do not wait for each other's pairs at every candidate. A list keeps
// those masks from its count, and so tests most candidates only once.

#include "algorithms/group.hpp"
#include "particles/search/sweep.hpp"

namespace treadle::detail::search {
namespace {

constexpr int mask_bits = 32, shift_bits = 10;

/// The first pairs of each work-item's row, in local memory. A subgroup writes them out a row at a time, since
/// work-items that wrote their own rows would touch a memory sector for each number.
class RowStage {
 public:
  /// An odd stride keeps the work-items on different banks.
  static int stride_for(int depth) { return depth | 1; }
  static bool keeps_shifts(const Sweep& sweep, const Fold& fold) {
    return fold.uses_geometry && sweep.cells.is_periodic();
  }

  RowStage(const Sweep& sweep, const Fold& fold, int depth)
      : sweep_(sweep), fold_(fold), depth_(depth), slots_(local_array(group_size() * stride_for(depth), int32)) {
    if (keeps_shifts(sweep, fold)) shifts_ = local_array(group_size() * stride_for(depth), int32);
  }

  Value has_room() const { return count_ < depth_; }

  void push(const Value& slot, const Components& shift) {
    const Value at = local_index() * stride_for(depth_) + count_;
    slots_[at] = slot;
    count_ += 1;
    if (!shifts_) return;
    Value packed = cast(0, int32);
    for (int k = 0; k < std::ssize(shift); ++k)
      packed = packed | (shift[k] + (1 << (shift_bits - 1))) << k * shift_bits;
    (*shifts_)[at] = packed;
  }

  /// All lanes must call this, each with the start of its own row.
  void write(const Value& own_start) const {
    subgroup_barrier();
    for_(Loop::rolled, subgroup_size(), [&](Value owner) {
      const Value count = shuffle(count_, owner), start = shuffle(own_start, owner);
      for_(Loop::rolled, lane(), count, subgroup_size(), [&](Value k) {
        const Value at = (local_index() - lane() + owner) * stride_for(depth_) + k;
        const Point query = sweep_.queries[index() - lane() + owner];
        Components shift(query.x.size(), cast(0, int32));
        for (int axis = 0; axis < std::ssize(shift) && shifts_; ++axis)
          shift[axis] = ((*shifts_)[at] >> axis * shift_bits & ((1 << shift_bits) - 1)) - (1 << (shift_bits - 1));
        const Components translation = sweep_.cells.translation(shift, query.system);
        fold_.add(start + k, Judge::pair(query, sweep_.sources[slots_[at]], shift, translation));
      });
    });
  }

 private:
  const Sweep& sweep_;
  const Fold& fold_;
  int depth_;
  View slots_;
  std::optional<View> shifts_;
  Var count_{int32};
};

/// One query's way through its kept masks.
class MaskCursor {
 public:
  MaskCursor(const Sweep& sweep, const Fold& fold) : masks_(sweep.masks), is_counting_(!fold.add) {}

  /// The next mask. Counting keeps what `test` gives, and a later sweep need then not call it.
  Value next(const std::function<Value()>& test) {
    if (!masks_) return test();
    const View words = masks_->words();
    const Value at = at_, is_kept = at < masks_->size();
    at_ += masks_->queries();
    Var hits(uint32);
    if (is_counting_) {
      hits = test();
      if_(is_kept, [&] { words[at] = hits; });
    } else {
      if_(is_kept, [&] { hits = words[at]; }).else_([&] { hits = test(); });
    }
    return hits;
  }

 private:
  const std::optional<Sweep::Masks>& masks_;
  bool is_counting_;
  Var at_ = index();
};

/// One query's search of one image.
struct ImageSearch {
  /// A bit for each neighbour among up to 32 candidates, from the highest bit down.
  Value test(const Value& first, const Value& count) const {
    const int unroll = tuning().unroll;
    Var hits(uint32), tested(int32);
    while_([&] { return tested < count; },
           [&] {
             const Value start = cast(first + tested, int64);
             Value bits = hits << unroll;
             for (int k = 0; k < unroll; ++k) {
               const Point source = sweep.sources[start + k];
               const Value is_hit =
                   sweep.accepts(query, source, translation, excluded) & (source.system == query.system);
               bits = where(is_hit, bits | 1U << (unroll - 1 - k), bits);
             }
             hits = bits;
             tested += unroll;
           });
    // Both shifts are below the width, which the masks tell the compiler.
    return hits >> ((tested - count) & (mask_bits - 1)) << ((mask_bits - count) & (mask_bits - 1));
  }

  void take(const Value& first, const Value& hits, Var& state) const {
    if (!fold.add) return state += cast(popcount(hits), fold.state);
    Var left = hits;
    while_([&] { return left != 0; },
           [&] {
             const Value skipped = cast(clz(left), int32) & (mask_bits - 1), slot = first + skipped;
             left ^= cast(1U << (mask_bits - 1), uint32) >> skipped;
             const auto add = [&] {
               return fold.add(state, Judge::pair(query, sweep.sources[slot], shift, translation));
             };
             if (stage == nullptr) return state = add();
             if_(stage->has_room(), [&] { stage->push(slot, shift); }).else_([&] { add(); });
             state += 1;
           });
  }

  const Sweep& sweep;
  const Fold& fold;
  RowStage* stage;
  const Point& query;
  const Components& shift;
  const Components translation = sweep.cells.translation(shift, query.system);
  const Judge::Excluded excluded = sweep.excluded(query, shift);
};

/// The images that any lane of the subgroup wants.
Box images_of_subgroup(const Box& own, const Value& is_wanted) {
  Box all;
  for (size_t k = 0; k < own.low.size(); ++k) {
    all.low.push_back(subgroup_reduce(where(is_wanted, own.low[k], 0), lesser));
    all.high.push_back(subgroup_reduce(where(is_wanted, own.high[k], 0), greater));
  }
  return all;
}

void search_one_query(const Sweep& sweep, const Fold& fold, RowStage* stage, const Point& query, const Value& is_wanted,
                      Var& state) {
  Block block{{query.x, query.x}, query.radius, query.system};
  const Box own = sweep.cells.images(block.box, sweep.walker->reach(block, sweep.weights()), query.system);
  const bool is_in_step = sweep.walker->walks_in_step();
  MaskCursor masks(sweep, fold);
  sweep.cells.for_each_shift(is_in_step ? images_of_subgroup(own, is_wanted) : own, [&](const Components& shift) {
    Value takes_part = is_wanted;
    for (size_t k = 0; k < own.low.size() && is_in_step; ++k)
      takes_part = takes_part & (own.low[k] <= shift[k]) & (shift[k] <= own.high[k]);
    block.system = where(takes_part, query.system, -1);
    const ImageSearch image{sweep, fold, stage, query, shift};
    const Walk walk = sweep.walker->walk(block, sweep.weights(), image.translation);
    while_(walk.has_more, [&] {
      const Run run = walk.next();
      for_(Loop::rolled, run.begin, where(takes_part, run.end, 0), mask_bits, [&](Value first) {
        const auto test = [&] { return image.test(first, minimum(run.end - first, mask_bits)); };
        image.take(first, masks.next(test), state);
      });
    });
  });
}

}  // namespace

Array room_for_masks(Device device, int64_t queries) {
  const Capabilities& limits = device.capabilities();
  const int64_t fitting = limits.max_buffer_bytes / 16 / std::max<int64_t>(queries, 1);
  return empty(limits.prefers_tiles ? queries * std::min<int64_t>(tuning().kept_masks, fitting) : 0, uint32, device);
}

void sweep_tiled(const Sweep& sweep, const Fold& fold) {
  Call& call = sweep.call;
  const Capabilities& device = call.device().capabilities();
  const bool stages = fold.writes_rows && device.subgroup_size > 1 && tuning().staged_pairs > 0;
  const int wanted = stages ? tuning().staging_group_size : tuning().group_size;
  const int threads = std::min(static_cast<int>(round_up(wanted, device.subgroup_size)), device.max_group_size);
  const int64_t room = device.local_memory_bytes / threads / (RowStage::keeps_shifts(sweep, fold) ? 8 : 4) - 1;
  const int depth = stages ? static_cast<int>(std::min<int64_t>(tuning().staged_pairs, room)) : 0;
  call.mix(depth << 8 | tuning().unroll);

  call.launch({fold.name, divide_up(call.size(), threads), threads}, [&] {
    std::optional<RowStage> stage;
    if (depth > 0) stage.emplace(sweep, fold, depth);
    const Value has_query = index() < call.count();
    const Point query = sweep.queries[minimum(index(), call.count() - 1)];
    const Value i = cast(query.index, int64), can_search = has_query & is_sound(query);
    Var start(fold.state);
    if_(has_query, [&] { start = fold.start(i); });
    Var state = start;
    const Value is_wanted = fold.is_given_up ? can_search & !fold.is_given_up() : can_search;
    const auto search = [&](const Value& takes_part) {
      search_one_query(sweep, fold, stage ? &*stage : nullptr, query, takes_part, state);
    };
    if (sweep.walker->walks_in_step()) {
      search(is_wanted);
    } else {
      if_(is_wanted, [&] { search(true); });
    }
    if (fold.finish) if_(has_query, [&] { fold.finish(i, state); });
    if (stage) stage->write(start);
  });
}

}  // namespace treadle::detail::search

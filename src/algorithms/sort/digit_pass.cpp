// A group counts the digits of a tile, ranks its keys into local memory, and stores each digit's run. It learns where
// the runs go by looking back at earlier tiles (Onesweep: Adinets and Merrill, 2022), or else from a table.

#include "algorithms/sort/digit_pass.hpp"

#include <bit>

#include "algorithms/ranking.hpp"
#include "algorithms/sort/digit_targets.hpp"
#include "lang/access.hpp"

namespace treadle::detail {
namespace {

/// A pass as its kernel sees it.
struct DigitPass {
  struct Column {
    /// Without code if the ColumnMove has none.
    Port from, to;
    DType dtype, delivered;
  };

  DigitPass(Call& call, const SortJob& job, const DigitTiling& tiling, const Move& move)
      : tiling(tiling),
        coder(call, job.order),
        from(call, move.from),
        to(call, move.to),
        ahead(call.integer(int64_t{tiling.size()} * job.device.capabilities().compute_units *
                           radix_tuning().prefetch_distance / 100)),
        zero(call.integer(0, uint32)) {
    tiling.mix_into(call);
    for (const ColumnMove& moved : move.columns) {
      Column& column = columns.emplace_back(Column{{}, {}, moved.dtype, moved.delivered});
      call.mix(moved.dtype.id() << 2 | (moved.from != nullptr) << 1 | (moved.to != nullptr));
      call.mix(moved.delivered.id());
      if (moved.from != nullptr) column.from = call.source(*moved.from, call.space());
      if (moved.to != nullptr) column.to = call.sink(*moved.to, {moved.delivered}, call.space());
    }
  }

  Value digit_of(const Value& key, const Value& number) const {
    const Value code = coder(key);
    if (tiling.digit_bits == 8 && code.dtype() == uint32) return byte_of(code, number);
    return cast(code >> (number * tiling.digit_bits & static_cast<int>(8 * code.dtype().size() - 1)), int32) &
           (tiling.digits() - 1);
  }

  const DigitTiling& tiling;
  KeyCoder coder;
  BoundLines from, to;
  /// The compiler cannot know that `zero` is 0, so what is computed with it is computed as it is written.
  Call::ScalarArgument ahead, zero;
  SmallVector<Column, SortJob::most_carried + 1> columns;
};

/// One tile, in the registers and local memory of a group.
class Tile {
 public:
  Tile(const DigitPass& pass, const DigitTargets& targets)
      : pass_(pass),
        tiling_(pass.tiling),
        targets_(targets),
        subgroups_(group_size() / subgroup_size()),
        ranked_(local_array(int64_t{tiling_.size()} * tiling_.widest, uint8)),
        counters_(local_array({subgroups_, tiling_.digits() + (subgroup_size() == 1)}, uint32)),
        own_counters_(own_row(counters_)),
        run_starts_(local_array(tiling_.digits() + 1, uint32)),
        pieces_(local_array(tiling_.most_pieces(), DType::vector(integer_type(true, tiling_.word.size()), 2))) {
    for_(Loop::unrolled, 0, tiling_.digits(), subgroup_size(), [&](Value first) { counter(first + lane()) = 0; });
    place_ = targets.take_tile();
    first_ = cast(place_.in_line, int64) * tiling_.size();
    valid_ = cast(minimum(pass.from.length() - first_, tiling_.size()), int32);
  }

  void partition() {
    const DigitPass::Column& key_column = pass_.columns[0];
    const std::vector<Var> keys = load_keys();
    if (tiling_.is_large && pass_.columns.size() == 1) prefetch_later_keys();
    // Counting first tells later tiles early, and lets each key go straight to its place once it is ranked.
    for (const Var& key : keys) atomic_add(counter(pass_.digit_of(key, place_.digit)), 1);
    barrier();
    lay_out_runs();
    barrier();

    // A tile has fewer than 2^16 places, so two share a register.
    std::vector<Value> places;
    for (int k = 0; k < tiling_.items; ++k) {
      const Value place = rank(keys[k]);
      if (key_column.to.code != nullptr) ranked_as(key_column.dtype)[place] = keys[k];
      places.push_back(k % 2 == 0 ? place : places[k - 1] | place << 16);
    }
    const Value start_in_line = targets_.start_in_line(place_);
    // The vote shows the compiler that subgroups stay whole, without which it keeps no value in a uniform register.
    if_(subgroup_any(local_index() < tiling_.digits()), [&] { cut_into_pieces(local_index(), start_in_line); });
    barrier();
    if (key_column.to.code != nullptr) store(key_column);

    for (const DigitPass::Column& column : std::span(pass_.columns).subspan(1)) {
      load_values(column, places);
      barrier();
      store(column);
    }
  }

 private:
  Ref counter(const Value& digit) const { return own_counters_[digit]; }
  /// With an offset that the compiler cannot take apart, a counter's address takes one instruction instead of two.
  View own_row(const View& counters) const {
    const Value offset = subgroup_index() * counters.shape(1) * 4 ^ cast(pass_.zero(), int32);
    return {address_as(counters.reinterpret(uint8)[offset].address(), uint32, Location()), {counters.shape(1)}};
  }
  View ranked_as(DType dtype) const {
    return {address_as(ranked_.address(), dtype, Location()), {constant(int32, tiling_.size(), Location())}};
  }

  /// Where in the tile this work-item's first item is. The others follow at intervals of a subgroup.
  Value own_slot() const { return subgroup_index() * (subgroup_size() * tiling_.items) + lane(); }
  Value read(const DigitPass::Column& column, const Value& slot, int ahead = 0) const {
    const Value position = first_ + slot + ahead;
    if (column.from.code == nullptr) return cast(position, column.dtype);
    return column.from.at(pass_.from.start(place_.line) + position * pass_.from.step());
  }

  std::vector<Var> load_keys() const {
    const DigitPass::Column& column = pass_.columns[0];
    const Value own = own_slot();
    std::vector<Var> keys;
    for (int k = 0; k < tiling_.items; ++k) keys.push_back(Var::uninitialized(column.dtype));
    if_(valid_ == tiling_.size(), [&] {
      for (int k = 0; k < tiling_.items; ++k) keys[k] = read(column, own, k * subgroup_size());
    }).else_([&] {
      // Going through local memory keeps this code short.
      const View padded = ranked_as(column.dtype);
      for_(own, own + tiling_.items * subgroup_size(), subgroup_size(), [&](Value slot) {
        padded[slot] = where(slot < valid_, read(column, minimum(slot, valid_ - 1)), pass_.coder.last_key());
      });
      for (int k = 0; k < tiling_.items; ++k) keys[k] = padded[own + k * subgroup_size()];
    });
    return keys;
  }

  /// This is issued behind the group's own loads. With values, the cache would not hold the keys long enough.
  void prefetch_later_keys() const {
    const Port& keys = pass_.columns[0].from;
    const Value first = place_.line * pass_.from.length() + first_ + pass_.ahead();
    keys.call->prefetch_inputs(first, tiling_.size(), local_index(), group_size(), 128, keys.space);
  }

  /// Puts each value where its key went.
  void load_values(const DigitPass::Column& column, std::span<const Value> places) const {
    const View values = ranked_as(column.dtype);
    const auto load = [&](const std::function<Value(int)>& read_ahead) {
      for (int k = 0; k < tiling_.items; ++k) {
        const Value pair = places[std::min(k | 1, tiling_.items - 1)] ^ pass_.zero();
        values[k % 2 == 0 ? pair & 0xffff : pair >> 16] = read_ahead(k * subgroup_size());
      }
    };
    const Value own = own_slot();
    barrier();
    const auto load_all = [&] { load([&](int ahead) { return read(column, own, ahead); }); };
    if (column.from.code == nullptr) return load_all();
    if_(valid_ == tiling_.size(), load_all).else_([&] {
      load([&](int ahead) { return read(column, minimum(own + ahead, valid_ - 1)); });
    });
  }

  /// Turns each subgroup's counts into the places of its first keys. It has barriers.
  void lay_out_runs() {
    const Value digit = local_index(), has_digit = digit < tiling_.digits();
    Var length(uint32);
    if_(has_digit, [&] {
      for_(Loop::plain, subgroups_, [&](Value subgroup) { length += counters_(subgroup, digit); });
      targets_.publish_length(place_, digit, length);
    });
    // A run may start anywhere in a sector. One scan numbers both the places and the pieces.
    const int piece = tiling_.piece_size();
    const Value pieces = where(length == 0, 0U, (length + (tiling_.sector_items + piece - 2)) / piece);
    const GroupSum sums = group_exclusive_sum(length | pieces << 16);
    // This waits in local memory, as ranking needs all registers.
    if_(local_index() == 0, [&] { run_starts_[tiling_.digits()] = sums.total; });
    if_(has_digit, [&] {
      run_starts_[digit] = sums.before;
      Var next = sums.before & 0xffff;
      for_(Loop::plain, subgroups_, [&](Value subgroup) {
        const Value count = counters_(subgroup, digit);
        counters_(subgroup, digit) = next;
        next += count;
      });
    });
  }

  /// Keys are ranked in the order of subgroup, round and lane, which is that of the input.
  Value rank(const Value& key) const {
    // Keeping the digits from the count would take more registers than there are.
    const DType bits = integer_type(false, key.dtype().size());
    const Value zero = cast(cast(pass_.zero(), uint64) << 32 | pass_.zero(), bits);
    const Value again = pass_.coder.is_identity() ? key : bit_cast(bit_cast(key, bits) ^ zero, key.dtype());
    const Value digit = pass_.digit_of(again, place_.digit + pass_.zero());
    if (subgroup_size() == 1) {
      const Value place = counter(digit);
      counter(digit) = place + 1;
      return place;
    }
    const Value peers = lanes_with_same_byte(digit, pass_.zero());
    const Value own = cast(1, peers.dtype()) << lane();
    const Value place = counter(digit) + cast(popcount(peers & (own - 1)), uint32);
    subgroup_barrier();
    if_((peers & ~(own | (own - 1))) == 0, [&] { counter(digit) = place + 1; });
    subgroup_barrier();
    return place;
  }

  /// Pieces end at sector boundaries, so that only the two ends of a run write part of a sector. Cutting long runs also
  /// keeps all teams busy when there are few digits.
  void cut_into_pieces(const Value& digit, const Value& start_in_line) const {
    const Value starts = cast(run_starts_[digit], int32), extents = cast(run_starts_[digit + 1], int32) - starts;
    const Value start = starts & 0xffff,
                target = targets_.target_of(place_, digit, cast(extents & 0xffff, uint32), start_in_line);
    // Padding ends the last run, and is not stored.
    const Value length = minimum(extents & 0xffff, valid_ - start);
    const Value skew =
        cast(target + cast(pass_.to.start(place_.line), tiling_.word), int32) & (tiling_.sector_items - 1);
    const DType word = pieces_.dtype().element();
    for_(Loop::rolled, extents >> 16, [&](Value piece) {
      // A piece is where its first slot goes, and where that is in the tile over the range of slots that hold items.
      const Value edge = piece * tiling_.piece_size() - skew;
      const Value begin = maximum(-edge, 0), end = maximum(minimum(length - edge, tiling_.piece_size()), 0);
      const Value slots = (start + edge) * (1 << 16) + (end << 8 | begin);
      pieces_[(starts >> 16) + piece] = make(pieces_.dtype(), {cast(target, word) + edge, cast(slots, word)});
    });
  }

  void store(const DigitPass::Column& column) const {
    const int team = std::min(DigitTiling::team_size, group_size());
    const View values = ranked_as(column.dtype);
    const Value own = local_index() & (team - 1), step = pass_.to.step();
    const Value start = pass_.to.start(place_.line) + own * step;
    for_(local_index() >> std::countr_zero<unsigned>(team), cast(run_starts_[tiling_.digits()] >> 16, int32),
         group_size() / team, [&](Value number) {
           const Value piece = pieces_[number], slots = cast(piece[1], int32);
           const Value first = start + cast(piece[0], int64) * step, place = (slots >> 16) + own;
           const Value begin = slots & 255, end = slots >> 8 & 255;
           for (int ahead = 0; ahead < tiling_.piece_size(); ahead += team) {
             const Value is_held = own + ahead < end;
             if_(ahead < tiling_.sector_items ? is_held & (own + ahead >= begin) : is_held,
                 [&] { column.to.at(first + ahead * step, {cast(values[place + ahead], column.delivered)}); });
           }
         });
  }

  const DigitPass& pass_;
  const DigitTiling& tiling_;
  const DigitTargets& targets_;
  int subgroups_;
  View ranked_, counters_, own_counters_, run_starts_, pieces_;
  TilePlace place_;
  /// The position in the line of the tile's first key, and how many keys it has.
  Value first_, valid_;
};

}  // namespace

void partition_by_digit(const SortJob& job, const DigitTiling& tiling, const Move& move, int pass,
                        const DigitCounts& counts) {
  Call call(job.label, job.keys.shape);
  const DigitPass bound(call, job, tiling, move);
  const DigitTargets targets(call, job, tiling, pass, counts);
  call.mix(tiling.is_large);
  call.launch({"partition_by_digit", tiling.count, tiling.threads, 1024 / tiling.threads},
              [&] { Tile(bound, targets).partition(); });
}

}  // namespace treadle::detail

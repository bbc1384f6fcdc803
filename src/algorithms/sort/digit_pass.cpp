// A group counts the digits of a tile, ranks its keys into local memory, and stores each digit's run. It learns where
// the runs go by looking back at earlier tiles (Onesweep: Adinets and Merrill, 2022), or else from a table.

#include "algorithms/sort/digit_pass.hpp"

#include "algorithms/ranking.hpp"
#include "algorithms/sort/digit_targets.hpp"
#include "lang/access.hpp"

namespace treadle::detail {
namespace {

/// A pass as its kernel sees it.
struct DigitPass {
  struct Column {
    /// Without code if the Transfer has none.
    Port from, to;
    DType dtype, delivered;
  };

  DigitPass(Call& call, const SortJob& job, const DigitTiling& tiling, const Move& move, int pass)
      : tiling(tiling),
        coder(call, job.order),
        from(call, move.from),
        to(call, move.to),
        shift(call.integer(int64_t{pass} * tiling.digit_bits, uint32)),
        zero(call.integer(0, uint32)) {
    tiling.mix_into(call);
    for (const Transfer& transfer : move.columns) {
      Column& column = columns.emplace_back(Column{{}, {}, transfer.dtype, transfer.delivered});
      call.mix(transfer.dtype.id() << 2 | (transfer.from != nullptr) << 1 | (transfer.to != nullptr));
      call.mix(transfer.delivered.id());
      if (transfer.from != nullptr) column.from = call.source(*transfer.from, call.space());
      if (transfer.to != nullptr) column.to = call.sink(*transfer.to, {transfer.delivered}, call.space());
    }
  }

  Value digit_of(const Value& key, const Value& by) const {
    const Value code = coder(key);
    return cast(code >> (by & static_cast<int>(8 * code.dtype().size() - 1)), int32) & (tiling.digits() - 1);
  }

  const DigitTiling& tiling;
  KeyCoder coder;
  BoundLines from, to;
  /// The compiler cannot know that `zero` is 0, so what is computed with it is computed as it is written.
  Call::ScalarArgument shift, zero;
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
        ranked_(local_array(uint8, int64_t{tiling_.size()} * tiling_.widest)),
        counters_(local_array(uint32, {subgroups_, tiling_.digits() + (subgroup_size() == 1)})),
        own_counters_(counters_(subgroup_index(), 0).address(), {counters_.shape(1)}),
        pieces_(local_array(DType::vector(tiling_.word, 2), tiling_.most_pieces())) {
    for_(Loop::unrolled, 0, tiling_.digits(), subgroup_size(), [&](Value first) { counter(first + lane()) = 0; });
    place_ = targets.take_tile();
    first_ = cast(place_.in_line, int64) * tiling_.size();
    valid_ = cast(minimum(pass.from.length() - first_, tiling_.size()), int32);
  }

  void partition() {
    const DigitPass::Column& key_column = pass_.columns[0];
    std::vector<Var> keys;
    for (int k = 0; k < tiling_.items; ++k) keys.push_back(Var::uninitialized(key_column.dtype));
    for_each_input(key_column, [&](int k, const Value& key, const Value& is_valid) {
      keys[k] = where(is_valid, key, pass_.coder.last_key());
    });
    // Counting first tells later tiles early, and lets each key go straight to its place once it is ranked.
    for (const Var& key : keys) atomic_add(counter(pass_.digit_of(key, pass_.shift())), 1);
    barrier();
    const Run run = lay_out_runs();
    barrier();

    for (const DigitPass::Column& column : std::span(pass_.columns).subspan(1)) prefetch_values(column);
    // A tile has fewer than 2^16 places, so two share a register.
    std::vector<Value> places;
    for (int k = 0; k < tiling_.items; ++k) {
      const Value place = rank(keys[k]);
      if (key_column.to.code != nullptr) ranked_as(key_column.dtype)[place] = keys[k];
      places.push_back(k % 2 == 0 ? place : places[k - 1] | place << 16);
    }
    if_(local_index() < tiling_.digits(), [&] { cut_into_pieces(run); });
    barrier();
    if (key_column.to.code != nullptr) store(key_column);

    for (const DigitPass::Column& column : std::span(pass_.columns).subspan(1)) {
      barrier();
      const View values = ranked_as(column.dtype);
      for_each_input(column, [&](int k, const Value& value, const Value& /*is_valid*/) {
        const Value pair = places[std::min(k | 1, tiling_.items - 1)] ^ pass_.zero();
        values[k % 2 == 0 ? pair & 0xffff : pair >> 16] = value;
      });
      barrier();
      store(column);
    }
  }

 private:
  /// The keys of one digit. Each of the first work-items has one.
  struct Run {
    Value start, length, first_piece, pieces, line_start;
  };

  Ref counter(const Value& digit) const { return own_counters_[digit]; }
  View ranked_as(DType dtype) const {
    return {address_as(ranked_.address(), dtype, Location()), {constant(int32, tiling_.size(), Location())}};
  }

  /// Past the end of the line, its last value stands in.
  void for_each_input(const DigitPass::Column& column,
                      const std::function<void(int item, const Value& value, const Value& is_valid)>& body) const {
    const Value own = subgroup_index() * (subgroup_size() * tiling_.items) + lane(), step = pass_.from.step();
    const Value start = pass_.from.start(place_.line) + first_ * step;
    const auto read = [&](bool is_full) {
      std::vector<Value> values;
      for (int k = 0; k < tiling_.items; ++k) {
        const int ahead = k * subgroup_size();
        const Value slot = is_full ? cast(own, int64) + ahead : cast(minimum(own + ahead, valid_ - 1), int64);
        values.push_back(column.from.code != nullptr ? column.from.at(start + slot * step)
                                                     : cast(first_ + slot, column.dtype));
        body(k, values.back(), is_full ? Value(true) : own + ahead < valid_);
      }
    };
    if (column.from.code == nullptr) return read(true);
    if_(valid_ == tiling_.size(), [&] { read(true); }).else_([&] { read(false); });
  }

  void prefetch_values(const DigitPass::Column& column) const {
    if (column.from.code == nullptr || !tiling_.is_large) return;
    column.from.call->prefetch_inputs(place_.line * pass_.from.length() + first_, tiling_.size(), local_index(),
                                      group_size(), 128, column.from.space);
  }

  /// Turns each subgroup's counts into the places of its first keys. It has barriers.
  Run lay_out_runs() {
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
    piece_count_ = cast(sums.total >> 16, int32);
    if_(has_digit, [&] {
      Var next = sums.before & 0xffff;
      for_(Loop::plain, subgroups_, [&](Value subgroup) {
        const Value count = counters_(subgroup, digit);
        counters_(subgroup, digit) = next;
        next += count;
      });
    });
    return {sums.before & 0xffff, length, sums.before >> 16, pieces, targets_.start_in_line(place_)};
  }

  /// Keys are ranked in the order of subgroup, round and lane, which is that of the input.
  Value rank(const Value& key) const {
    // Keeping the digits from the count would take more registers than there are.
    const DType bits = integer_type(false, key.dtype().size());
    const Value again = key.dtype().kind() <= Kind::unsigned_integer
                            ? key
                            : bit_cast(bit_cast(key, bits) ^ cast(pass_.zero(), bits), key.dtype());
    const Value digit = pass_.digit_of(again, pass_.shift() + pass_.zero());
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
  void cut_into_pieces(const Run& run) const {
    const Value target = targets_.target_of(place_, local_index(), run.length, run.line_start);
    // Padding ends the last run, and is not stored.
    const Value length = minimum(cast(run.length, int32), valid_ - cast(run.start, int32));
    const Value skew = offset_in_sector(target);
    for_(Loop::rolled, cast(run.pieces, int32), [&](Value piece) {
      const Value edge = piece * tiling_.piece_size() - skew, begin = maximum(edge, 0);
      const Value count = maximum(minimum(edge + tiling_.piece_size(), length) - begin, 0);
      const Value extent = (run.start + cast(begin, uint32)) << 16 | cast(count, uint32);
      pieces_[run.first_piece + cast(piece, uint32)] =
          make(pieces_.dtype(), {target + cast(begin, tiling_.word), cast(extent, tiling_.word)});
    });
  }

  Value offset_in_sector(const Value& target) const {
    return cast((cast(target, uint32) + cast(pass_.to.start(place_.line), uint32)) & (tiling_.sector_items - 1), int32);
  }

  void store(const DigitPass::Column& column) const {
    const int team = std::min(DigitTiling::team_size, group_size());
    const View values = ranked_as(column.dtype);
    const Value start = pass_.to.start(place_.line), step = pass_.to.step();
    for_(local_index() / team, piece_count_, group_size() / team, [&](Value number) {
      const Value piece = pieces_[number], extent = cast(piece[1], uint32);
      const Value own = (local_index() & (team - 1)) - offset_in_sector(piece[0]);
      const Value place = cast(extent >> 16, int32) + own, target = cast(piece[0], int64) + own;
      for (int ahead = 0; ahead < tiling_.piece_size(); ahead += team) {
        if_(cast(own + ahead, uint32) < (extent & 0xffff),
            [&] { column.to.at(start + (target + ahead) * step, {cast(values[place + ahead], column.delivered)}); });
      }
    });
  }

  const DigitPass& pass_;
  const DigitTiling& tiling_;
  const DigitTargets& targets_;
  int subgroups_;
  View ranked_, counters_, own_counters_, pieces_;
  TilePlace place_;
  /// The position in the line of the tile's first key, and how many keys it has.
  Value first_, valid_, piece_count_;
};

}  // namespace

void partition_by_digit(const SortJob& job, const DigitTiling& tiling, const Move& move, int number,
                        const DigitCounts& counts) {
  Call call(job.label, job.keys.shape);
  const DigitPass pass(call, job, tiling, move, number);
  const DigitTargets targets(call, job, tiling, number, counts);
  const int distance = job.device.capabilities().compute_units * radix_tuning().prefetch_distance / 100;
  const auto ahead = call.integer(distance);
  call.mix(tiling.is_large);
  call.launch({"partition_by_digit", tiling.count, tiling.threads, 1024 / tiling.threads}, [&] {
    if (tiling.is_large) {
      const TilePlace later = targets.place_of(group_index() + ahead());
      call.prefetch_inputs(later.line * pass.from.length() + cast(later.in_line, int64) * tiling.size(), tiling.size(),
                           local_index(), group_size(), 128, pass.columns[0].from.space);
    }
    Tile(pass, targets).partition();
  });
}

}  // namespace treadle::detail

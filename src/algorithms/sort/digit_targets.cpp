#include "algorithms/sort/digit_targets.hpp"

#include "algorithms/group.hpp"
#include "algorithms/ranking.hpp"
#include "lang/access.hpp"

namespace treadle::detail {
namespace {

// A status word holds the length of a tile's run, or, if it is final, where that run ends. What one pass leaves reads
// as unwritten in the next, so the words are cleared only once.
constexpr int written = 0, final = 1;

}  // namespace

DigitTargets::DigitTargets(Call& call, const SortJob& job, const DigitTiling& tiling, int pass,
                           const DigitCounts& counts)
    : tiling_(tiling),
      looks_back_(counts.looks_back),
      words_(call.scratch(counts.words, tiling.word, counts.words.size() / tiling.word.size(), "counts")),
      pass_(call.integer(pass, int32)),
      passes_(call.integer(tiling.passes, int32)),
      per_line_(call.integer(tiling.per_line, uint32)),
      first_status_(call.integer(DigitCounts::first_status(job, tiling))),
      length_(call.integer(job.lines.length)) {
  call.mix(looks_back_);
}

Ref DigitTargets::status(const Value& tile, const Value& digit) const {
  return words_()[first_status_() + cast(tile, int64) * tiling_.digits() + digit];
}

Value DigitTargets::flag(int from_top) const {
  return constant(tiling_.word, uint64_t{1} << (8 * tiling_.word.size() - 1 - from_top), Location());
}

TilePlace DigitTargets::place_of(const Value& number) const {
  const Value tile = cast(number, uint32), line = tile / per_line_();
  return {tile, cast(line, int64), tile - line * per_line_()};
}

/// Tiles go out by ticket, so any tile that a group waits for is running.
TilePlace DigitTargets::take_tile() const {
  if (looks_back_) return place_of(from_first_item(tiling_.word, [&] { return atomic_add(words_()[pass_()], 1); }));
  barrier();
  return place_of(group_index());
}

void DigitTargets::publish_length(const TilePlace& tile, const Value& digit, const Value& length) const {
  if (!looks_back_) return;
  if_(tile.in_line > 0, [&] { atomic_store(status(tile.number, digit), (length | flag(written)) ^ parity()); });
}

Value DigitTargets::start_in_line(const TilePlace& tile) const {
  Var start(tiling_.word);
  if (!looks_back_) return start;
  if_(tile.in_line == 0, [&] {
    const Value totals = (tile.line * passes_() + pass_()) * tiling_.digits() + DigitCounts::first_total;
    start = group_exclusive_sum(words_()[totals + minimum(local_index(), tiling_.digits() - 1)]).before;
  });
  return start;
}

Value DigitTargets::target_of(const TilePlace& tile, const Value& digit, const Value& length,
                              const Value& start_in_line) const {
  if (!looks_back_) {
    const Value entry = (tile.line * tiling_.digits() + digit) * per_line_() + tile.in_line;
    return words_()[entry] - cast(tile.line * length_(), tiling_.word);
  }
  Var target = start_in_line, earlier = tile.number, is_found = tile.in_line == 0;
  while_([&] { return !is_found; },
         [&] {
           const Value seen = atomic_load(status(earlier - 1, digit)) ^ parity();
           if_(seen < flag(written), [] { pause(); }).else_([&] {
             target += seen & (flag(final) - 1);
             earlier -= 1;
             is_found = (seen & flag(final)) != 0;
           });
         });
  atomic_store(status(tile.number, digit), ((target + length) | flag(written) | flag(final)) ^ parity());
  return target;
}

}  // namespace treadle::detail

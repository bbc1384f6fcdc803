// Keys that are in order by their high digits need only pass those that share them. Each key looks to both sides for
// as long as they do, and counts the keys that it must pass.

#include "algorithms/sort/digit_choice.hpp"
#include "core/layout.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

constexpr int most_threads = 256, rounds = 4;

/// How many keys a key must pass on one side, which is -1 or 1, where `room` keys lie. Equal keys keep their order.
Value keys_to_pass(const Value& code, const Value& shift, int side, const Value& room,
                   const std::function<Value(const Value& distance, int further)>& code_at) {
  Var passed = 0, seen = 0, is_tied = true;
  // Keys beyond the run are in order, so it does no harm to look at several at once.
  const auto look_at = [&](int batch) {
    Value other;
    for (int further = 1; further <= batch; ++further) {
      other = code_at(side * seen, side * further);
      passed += cast(side < 0 ? other > code : other < code, int32);
    }
    is_tied = (other ^ code) >> (shift & 63) == 0;
    seen += batch;
  };
  const int first_batch = radix_tuning().first_tie_batch;
  if_(first_batch <= room, [&] { look_at(first_batch); });
  for (const int batch : {radix_tuning().tie_batch, 1})
    while_([&] { return is_tied & (seen + batch <= room); }, [&] { look_at(batch); });
  return passed;
}

}  // namespace

void settle_ties(const SortJob& job, const DigitTiling& tiling, const Move& move, const Buffer& words) {
  Call call(job.label, job.keys.shape);
  const KeyCoder coder(call, job.order);
  const auto counts = call.scratch(words, tiling.word, DigitCounts::first_total, "counts");
  const auto passes = call.integer(tiling.passes, int32);
  std::vector<Call::ArrayArgument> inputs;
  std::vector<Port> outputs;
  for (const ColumnMove& column : move.columns) {
    call.mix(column.delivered.id() << 1 | (column.to != nullptr));
    inputs.push_back(scratch_in(call, *column.from));
    outputs.push_back(column.to != nullptr ? call.sink(*column.to, {column.delivered}) : Port());
  }
  call.mix(radix_tuning().first_tie_batch << 8 | radix_tuning().tie_batch);
  const int threads = std::min(most_threads, tiling.threads);
  // Few groups take many tiles each, so that a launch with nothing to do is soon over.
  const int64_t groups =
      std::min<int64_t>(divide_up(call.size(), threads * rounds), 64 * job.device.capabilities().compute_units);

  call.launch({"settle_ties", groups, threads}, [&] {
    const Value shift =
        tiling.digit_bits * unsorted_digits(tiling, cast(counts()[DigitCounts::findings], uint32), passes());
    if_(shift == 0, [] { return_(); });
    const View keys = inputs[0]();
    const Value last = call.count() - 1;
    const auto settle = [&](const Value& position, const Value& key) {
      const auto to_pass = [&](int side, const Value& room) {
        return keys_to_pass(
            coder(key), shift, side, cast(minimum(room, 1 << 30), int32),
            [&](const Value& distance, int further) { return coder(keys[position + distance + further]); });
      };
      const Value earlier = to_pass(-1, position), place = position + (to_pass(1, last - position) - earlier);
      for (size_t k = 0; k < outputs.size(); ++k) {
        if (outputs[k].code == nullptr) continue;
        outputs[k].at(place, {cast(k == 0 ? key : inputs[k]()[position], move.columns[k].delivered)});
      }
    };
    for_(group_index() * (threads * rounds) + local_index(), call.count(), group_count() * (threads * rounds),
         [&](Value first) {
           std::vector<Value> own;
           for (int round = 0; round < rounds; ++round) own.push_back(keys[minimum(first + round * threads, last)]);
           for (int round = 0; round < rounds; ++round)
             if_(first + round * threads <= last, [&] { settle(first + round * threads, own[round]); });
         });
  });
}

}  // namespace treadle::detail

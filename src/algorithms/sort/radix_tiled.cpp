// The radix sort for GPUs, from the lowest digit up. One launch counts all digits, and then each takes one more.

#include <bit>

#include "algorithms/sort/digit_choice.hpp"
#include "core/layout.hpp"
#include "treadle/algorithms/scan.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Adds the totals of each line, row and bin to the words, and stores the keys in `staged` if that is not null.
void count_all_digits(const SortJob& job, const DigitTiling& tiling, const Code* staged, const Buffer& words) {
  const Capabilities& device = job.device.capabilities();
  Call call(job.label, job.keys.shape);
  const Port in = call.source(job.keys), out = staged != nullptr ? call.sink(*staged, {job.keys.dtype}) : Port();
  const KeyCoder coder(call, job.order);
  const BoundLines lines(call, job.lines);
  const auto totals = call.scratch(words, tiling.word, words.size() / tiling.word.size(), "counts");

  // With long stretches, lanes count in copies of their own, so that no input makes them meet in a bank.
  const int bins = tiling.rows() * tiling.digits();
  const bool is_long = tiling.is_large && job.lines.count() <= device.compute_units;
  const int threads = std::min(is_long ? 1024 : 256, device.max_group_size);
  const int64_t room = std::min<int64_t>(device.local_memory_bytes, 160 << 10) / 4 / bins;
  const int copies = is_long ? static_cast<int>(std::bit_floor<uint64_t>(std::min<int64_t>(room, 32))) : 1;
  const int batch =
      call.is_heavy() ? 1 : static_cast<int>((is_long ? 64 : 32) / std::max<int64_t>(call.widest_element(), 4));
  const int64_t wanted = device.compute_units * int64_t{is_long ? 1 : 4} / job.lines.count();
  const int stride = threads * std::max(batch, 1);
  const int64_t parts = std::clamp(wanted, divide_up(job.lines.length, 1 << 30), divide_up(job.lines.length, stride));
  const auto per_line = call.integer(parts),
             most_in_sketch = call.integer(most_in_sketch_bin(tiling, job.lines.length));
  call.mix(bins << 16 | tiling.sketches << 14 | copies << 8 | batch);

  call.launch({"count_digits", parts * job.lines.count(), threads}, [&] {
    const View counts = local_array(int64_t{bins} * copies, uint32);
    for_(local_index(), bins * copies, threads, [&](Value k) { counts[k] = 0; });
    barrier();
    const Value line = group_index() / per_line(), start = lines.start(line);
    const auto count = [&](const Value& first, int rounds) {
      std::vector<Value> keys;
      const auto flat = [&](int round) { return start + (first + round * threads) * lines.step(); };
      for (int round = 0; round < rounds; ++round) keys.push_back(in.at(flat(round)));
      for (int round = 0; round < rounds; ++round) {
        if (staged != nullptr) out.at(flat(round), {keys[round]});
        const Value code = coder(keys[round]);
        for (int row = 0; row < tiling.rows(); ++row) {
          const Value bin = bin_in_row(tiling, code, row) + row * tiling.digits();
          atomic_add(counts[bin * copies + (local_index() & (copies - 1))], 1);
        }
      }
    };
    Var next = (group_index() - line * per_line()) * stride + local_index();
    while_([&] { return next + (stride - threads) < lines.length(); },
           [&] {
             count(next, stride / threads);
             next += per_line() * stride;
           });
    if (stride > threads) for_(Loop::rolled, next, lines.length(), threads, [&](Value i) { count(i, 1); });
    barrier();
    for_(local_index(), bins, threads, [&](Value bin) {
      Var total(uint32);
      for_(copies, [&](Value copy) { total += counts[bin * copies + ((bin + copy) & (copies - 1))]; });
      if_(total > 0, [&] {
        const Value sum = atomic_add(totals()[line * bins + bin + DigitCounts::first_total], total) + total;
        const Value row = bin >> tiling.digit_bits,
                    most = where(row < tiling.passes, call.count() - 1, most_in_sketch());
        if_(cast(sum, int64) > most, [&] { atomic_or(totals()[DigitCounts::findings], 1 << row); });
      });
    });
  });
}

/// Where groups cannot wait for each other: the flat index of the run of each line, digit and tile.
void tabulate_runs(const SortJob& job, const DigitTiling& tiling, const Move& move, int pass, const Array& table) {
  Call call(job.label, job.keys.shape);
  const Port in = call.source(*move.columns[0].from);
  const Port out = call.sink(*table.code(), {uint32}, table.shape());
  const KeyCoder coder(call, job.order);
  const BoundLines lines(call, move.from);
  const auto per_line = call.integer(tiling.per_line), shift = call.integer(int64_t{pass} * tiling.digit_bits, int32);
  tiling.mix_into(call);
  call.launch({"count_tile_digits", tiling.count, tiling.threads}, [&] {
    const View counts = local_array(tiling.digits(), uint32);
    const Value has_digit = local_index() < tiling.digits();
    if_(has_digit, [&] { counts[local_index()] = 0; });
    barrier();
    const Value line = group_index() / per_line(), tile = group_index() - line * per_line();
    const Value first = tile * tiling.size(), end = minimum(first + tiling.size(), lines.length());
    for_(first + local_index(), end, tiling.threads, [&](Value position) {
      const Value code = coder(in.at(lines.start(line) + position * lines.step()));
      atomic_add(counts[cast(code >> shift(), int32) & (tiling.digits() - 1)], 1);
    });
    barrier();
    if_(has_digit,
        [&] { out.at((line * tiling.digits() + local_index()) * per_line() + tile, {counts[local_index()]}); });
  });
  exclusive_scan(table);
}

}  // namespace

void radix_sort_tiled(const SortJob& job) {
  if (job.order.bits == 0) return copy_unsorted(job);
  const Capabilities& device = job.device.capabilities();
  const DigitTiling tiling(job);
  const Shuttle shuttle(job, tiling.passes);
  const int64_t runs = tiling.count * tiling.digits();

  if (device.groups_communicate && (tiling.word == uint32 || device.has_atomics64)) {
    Buffer words((DigitCounts::first_status(job, tiling) + runs) * tiling.word.size(), job.device);
    words.zero();
    count_all_digits(job, tiling, shuttle.staged_keys(), words);
    shuttle.stage_values();
    for (int pass = 0; pass < tiling.passes; ++pass)
      partition_by_digit(job, tiling, shuttle.move(pass), pass, {words, true});
    if (tiling.sketches > 0) settle_ties(job, tiling, shuttle.move(tiling.passes - 1), words);
    return;
  }

  const Array table = empty(runs, tiling.word, job.device);
  shuttle.stage_keys();
  shuttle.stage_values();
  for (int pass = 0; pass < tiling.passes; ++pass) {
    const Move move = shuttle.move(pass);
    tabulate_runs(job, tiling, move, pass, table);
    partition_by_digit(job, tiling, move, pass, {stored(table.code())->storage->buffer, false});
  }
}

}  // namespace treadle::detail

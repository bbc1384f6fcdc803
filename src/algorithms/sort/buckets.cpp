#include "algorithms/sort/buckets.hpp"

#include "core/layout.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// The range of the sampled codes is cut into equal slots, and a table gives each its bucket.
constexpr int slot_bits = 13, slots = 1 << slot_bits;
/// More would leave no room in the cache for the ends that are being filled.
constexpr int most_buckets = 2048;
constexpr int samples_per_bucket = 32, most_chunks = 128;

int64_t bucket_count(const SortJob& job) {
  int64_t row_bytes = 0;
  for (const ColumnMove& column : columns_of(job)) row_bytes += column.dtype.size();
  const int64_t for_threads = divide_up(int64_t{4} * job.device.capabilities().compute_units, job.lines.count());
  return std::min<int64_t>(std::max(divide_up(job.lines.length * row_bytes, radix_tuning().bucket_bytes), for_threads),
                           most_buckets);
}

int64_t chunk_count(const SortJob& job) {
  const int64_t wanted = divide_up(int64_t{4} * job.device.capabilities().compute_units, job.lines.count());
  return std::min({wanted, divide_up(job.lines.length, 1 << 14), int64_t{most_chunks}});
}

Value middle_of(DType code_type) { return cast(1, code_type) << static_cast<int>(8 * code_type.size() - 1); }

}  // namespace

/// The keys of a call, and the way from them to their buckets.
class Buckets::Map {
 public:
  Map(Call& call, const Buckets& buckets, const Move& move)
      : keys(call.source(*move.columns[0].from)),
        coder(call, buckets.job_.order),
        lines(call, move.from),
        ranges(call.scratch(buckets.ranges_, coder.code_type(), 3 * move.from.count(), "ranges")),
        tables(call.scratch(buckets.tables_, uint16, slots * move.from.count(), "tables")),
        counts(call.scratch(buckets.counts_, int64, buckets.counts_.size() / 8, "counts")),
        count(call.integer(buckets.count)),
        chunks(call.integer(buckets.chunks_)),
        has_reals(buckets.job_.order.dtype.is_floating()) {}

  /// Half of the codes of reals stand for tiny magnitudes, and would take most slots. This closes that gap around zero.
  Value code_of(const Value& key, const Value& gap) const {
    const Value code = coder(key), middle = middle_of(code.dtype());
    return has_reals ? where(code < middle, minimum(code + gap, middle), maximum(code - gap, middle)) : code;
  }

  /// Codes outside the sampled range go to the first and last slot.
  static Value slot_of(const Value& code, const Value& lowest, const Value& shift) {
    // A maximum would become a branch, which many lowest keys make unpredictable.
    const Value distance = (code - lowest) & -cast(code >= lowest, code.dtype());
    return cast(minimum(distance >> (shift & static_cast<int>(8 * code.dtype().size() - 1)), slots - 1), uint32);
  }

  /// Walks the chunk that has this group's number.
  void for_each_key(
      const std::function<void(const Value& position, const Value& key, const Value& bucket)>& body) const {
    const Value line = group_index() / chunks(), chunk = group_index() - line * chunks(), start = lines.start(line);
    const Value lowest = ranges()[3 * line], shift = ranges()[3 * line + 1], gap = ranges()[3 * line + 2];
    const Value end = (chunk + 1) * lines.length() / chunks();
    const auto key_at = [&](const Value& position) { return keys.at(start + position * lines.step()); };
    // Finding a block's slots first lets that part be vectorised.
    constexpr int block = 256;
    const Var found = Var::uninitialized(DType::array(uint32, block));
    for_(chunk * lines.length() / chunks(), end, block, [&](Value first) {
      const Value size = minimum(end - first, block);
      keys.call->prefetch_inputs(start + first + 2 * block, block, 0, 1, 64);
      for_(size, [&](Value k) { found[k] = slot_of(code_of(key_at(first + k), gap), lowest, shift); });
      for_(size, [&](Value k) { body(first + k, key_at(first + k), tables()[line * slots + found[k]]); });
    });
  }

  Port keys;
  KeyCoder coder;
  BoundLines lines;
  /// For each line: the lowest code, the shift and the gap; the table; and the keys that each chunk has for each
  /// bucket.
  Call::ArrayArgument ranges, tables, counts;
  Call::ScalarArgument count, chunks;
  bool has_reals;
};

Buckets::Buckets(const SortJob& job)
    : count(bucket_count(job)),
      starts(job.lines.count() * (count + 1) * 8, job.device),
      job_(job),
      chunks_(chunk_count(job)),
      ranges_(job.lines.count() * 24, job.device),
      tables_(job.lines.count() * slots * 2, job.device),
      counts_(job.lines.count() * chunks_ * count * 8, job.device) {}

void Buckets::fill(const Move& move) const {
  place_edges(move);
  count_chunks(move);
  scatter(move);
}

void Buckets::place_edges(const Move& move) const {
  Call call(job_.label, job_.keys.shape);
  const Map map(call, *this, move);
  call.launch({"place_edges", job_.lines.count()}, [&] {
    const Value line = group_index(), start = map.lines.start(line), samples = map.count() * samples_per_bucket - 1;
    const auto sampled_key = [&](const Value& number) {
      // Multiples of the golden ratio spread evenly, and fall in with no period of the keys.
      const Value position = mul_hi(cast(number, uint64) * 0x9e3779b97f4a7c15, cast(map.lines.length(), uint64));
      return map.keys.at(start + cast(position, int64) * map.lines.step());
    };
    const Value middle = middle_of(map.coder.code_type());
    Var gap = middle;
    for_(map.has_reals ? samples : Value(0), [&](Value number) {
      const Value code = map.coder(sampled_key(number));
      gap = where(code == middle, gap, minimum(gap, maximum(code, middle) - minimum(code, middle) - 1));
    });
    const auto sample = [&](const Value& number) { return map.code_of(sampled_key(number), gap); };
    Var lowest = sample(0), highest = lowest;
    for_(samples, [&](Value number) {
      const Value code = sample(number);
      lowest = minimum(lowest, code);
      highest = maximum(highest, code);
    });
    const int width = static_cast<int>(8 * lowest.dtype().size());
    const Value shift = cast(maximum(width - slot_bits - cast(clz(highest - lowest), int32), 0), lowest.dtype());
    map.ranges()[3 * line] = lowest;
    map.ranges()[3 * line + 1] = shift;
    map.ranges()[3 * line + 2] = gap;

    const auto entry = [&](const Value& slot) { return map.tables()[line * slots + slot]; };
    for_(slots, [&](Value slot) { entry(slot) = 0; });
    for_(samples, [&](Value number) { entry(Map::slot_of(sample(number), lowest, shift)) += 1; });
    Var earlier = 0U;
    for_(slots, [&](Value slot) {
      const Value own = entry(slot);
      entry(slot) = earlier / samples_per_bucket;
      earlier += own;
    });
  });
}

void Buckets::count_chunks(const Move& move) const {
  Call call(job_.label, job_.keys.shape);
  const Map map(call, *this, move);
  call.launch({"count_buckets", job_.lines.count() * chunks_}, [&] {
    const Var counts(DType::array(int64, most_buckets));
    map.for_each_key(
        [&](const Value& /*position*/, const Value& /*key*/, const Value& bucket) { counts[bucket] += 1; });
    for_(map.count(), [&](Value bucket) { map.counts()[group_index() * map.count() + bucket] = counts[bucket]; });
  });
}

void Buckets::scatter(const Move& move) const {
  Call call(job_.label, job_.keys.shape);
  const Map map(call, *this, move);
  const auto bucket_starts = call.scratch(starts, int64, starts.size() / 8, "starts");
  std::vector<Port> inputs;
  std::vector<Call::ArrayArgument> outputs;
  for (const ColumnMove& column : move.columns) {
    call.mix(column.from != nullptr);
    inputs.push_back(column.from != nullptr && !outputs.empty() ? call.source(*column.from) : Port());
    outputs.push_back(scratch_in(call, *column.to));
  }

  call.launch({"fill_buckets", job_.lines.count() * chunks_}, [&] {
    const Value line = group_index() / map.chunks(), own = group_index() - line * map.chunks();
    const Value first = line * map.lines.length(), start = map.lines.start(line);
    const Var next = Var::uninitialized(DType::array(int64, most_buckets));
    Var total(int64);
    for_(map.count(), [&](Value bucket) {
      for_(map.chunks(), [&](Value chunk) {
        if_(chunk == own, [&] { next[bucket] = first + total; });
        total += map.counts()[(line * map.chunks() + chunk) * map.count() + bucket];
      });
      if_(own == 0, [&] { bucket_starts()[line * (map.count() + 1) + bucket + 1] = total; });
    });
    if_(own == 0, [&] { bucket_starts()[line * (map.count() + 1)] = 0; });

    map.for_each_key([&](const Value& position, const Value& key, const Value& bucket) {
      const Value target = next[bucket];
      next[bucket] = target + 1;
      for (size_t k = 0; k < outputs.size(); ++k) {
        const View output = outputs[k]();
        output[target] = k == 0                      ? key
                         : inputs[k].code != nullptr ? inputs[k].at(start + position * map.lines.step())
                                                     : cast(position, output.dtype());
        // The processor cannot follow so many streams by itself.
        prefetch(output[target + static_cast<int>(divide_up(64, output.dtype().size()))]);
      }
    });
  });
}

}  // namespace treadle::detail

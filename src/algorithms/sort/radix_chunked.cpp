// The radix sort for CPUs. A thread sorts a line, or one bucket of a long line, within its cache.

#include "algorithms/sort/buckets.hpp"
#include "algorithms/sort/range_sort.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// The Sinks of a call.
class Outputs {
 public:
  Outputs(Call& call, std::span<const ColumnMove> columns) : columns_(columns) {
    for (const ColumnMove& column : columns) {
      call.mix(column.delivered.id() << 1 | (column.to != nullptr));
      ports_.push_back(column.to != nullptr ? call.sink(*column.to, {column.delivered}) : Port());
    }
  }

  /// Writes some rows to the same positions of a line.
  void write(const Rows& rows, const Value& begin, const Value& end, const Value& start, const Value& step) const {
    for (size_t k = 0; k < ports_.size(); ++k) {
      if (ports_[k].code == nullptr) continue;
      for_(begin, end,
           [&](Value row) { ports_[k].at(start + row * step, {cast(rows.read(k, row), columns_[k].delivered)}); });
    }
  }

 private:
  std::span<const ColumnMove> columns_;
  std::vector<Port> ports_;
};

DType counter_for(Call& call, const SortJob& job) {
  const DType counter = job.lines.length < radix_tuning().least_wide_length ? uint32 : uint64;
  call.mix(counter.id());
  return counter;
}

/// Each group has room for two copies of a line, and takes several lines in turn.
void sort_whole_lines(const SortJob& job) {
  const int64_t length = job.lines.length, threads = job.device.capabilities().compute_units;
  const int64_t groups = std::clamp<int64_t>(std::min(job.lines.count() / 2, job.lines.size() >> 12), 1, 8 * threads);
  const ColumnMoves columns = columns_of(job);
  Call call(job.label, job.keys.shape);
  std::vector<Buffer> memory;
  memory.reserve(columns.size());
  std::vector<Port> inputs;
  std::vector<Call::ArrayArgument> rooms;
  for (const ColumnMove& column : columns) {
    call.mix(column.from != nullptr);
    inputs.push_back(column.from != nullptr ? call.source(*column.from) : Port());
    const Buffer& room = memory.emplace_back(2 * groups * length * column.dtype.size(), job.device);
    rooms.push_back(call.scratch(room, column.dtype, 2 * groups * length, "rows"));
  }
  const Outputs outputs(call, columns);
  const KeyCoder coder(call, job.order);
  const BoundLines lines(call, job.lines);
  const auto count = call.integer(job.lines.count());
  const DType counter = counter_for(call, job);

  call.launch({"sort_lines", groups}, [&] {
    const Value room = 2 * group_index() * lines.length(), zero = cast(0, int64);
    const Rows rows = Rows::in(rooms, room), scratch = Rows::in(rooms, room + lines.length());
    for_(group_index() * count() / group_count(), (group_index() + 1) * count() / group_count(), [&](Value line) {
      const Value start = lines.start(line);
      for (size_t k = 0; k < columns.size(); ++k) {
        for_(lines.length(), [&](Value row) {
          rows.write(
              k, row,
              inputs[k].code != nullptr ? inputs[k].at(start + row * lines.step()) : cast(row, columns[k].dtype));
        });
      }
      sort_range(coder, rows, scratch, zero, lines.length(), counter);
      outputs.write(rows, zero, lines.length(), start, lines.step());
    });
  });
}

/// A bucket's scratch is its own part of the columns' homes, which for an array is where it goes next anyway.
void sort_buckets(const SortJob& job, const Shuttle& shuttle, const Buckets& buckets) {
  const Move move = shuttle.move(1);
  Call call(job.label, job.keys.shape);
  std::vector<Call::ArrayArgument> filled;
  std::vector<Port> from_home, to_home;
  for (size_t k = 0; k < move.columns.size(); ++k) {
    filled.push_back(scratch_in(call, *move.columns[k].from));
    from_home.push_back(call.source(shuttle.home(k)));
    to_home.push_back(call.sink(shuttle.home(k), {move.columns[k].dtype}));
  }
  const Outputs outputs(call, move.columns);
  const KeyCoder coder(call, job.order);
  const BoundLines lines(call, job.lines);
  const auto starts = call.scratch(buckets.starts, int64, buckets.starts.size() / 8, "starts");
  const auto count = call.integer(buckets.count);
  const DType counter = counter_for(call, job);

  call.launch({"sort_buckets", job.lines.count() * buckets.count}, [&] {
    const Value line = group_index() / count(), start = lines.start(line);
    const Value begin = starts()[group_index() + line], end = starts()[group_index() + line + 1];
    const Rows rows = Rows::in(filled, line * lines.length());
    const Rows scratch{
        filled.size(), [&](size_t k, const Value& row) { return from_home[k].at(start + row * lines.step()); },
        [&](size_t k, const Value& row, const Value& value) { to_home[k].at(start + row * lines.step(), {value}); }};
    sort_range(coder, rows, scratch, begin, end, counter);
    outputs.write(rows, begin, end, start, lines.step());
  });
}

}  // namespace

void radix_sort_chunked(const SortJob& job) {
  const int64_t length = job.lines.length, longest = radix_tuning().longest_whole_line;
  const bool has_lines_for_all = job.lines.count() >= 2 * job.device.capabilities().compute_units;
  if (length <= longest * (has_lines_for_all ? 4 : 1)) return sort_whole_lines(job);

  const Shuttle shuttle(job, 2, true);
  const Buckets buckets(job);
  shuttle.stage_keys();
  shuttle.stage_values();
  buckets.fill(shuttle.move(0));
  sort_buckets(job, shuttle, buckets);
}

}  // namespace treadle::detail

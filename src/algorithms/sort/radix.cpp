#include "algorithms/sort/radix.hpp"

#include "treadle/array/elementwise.hpp"

namespace treadle::detail {
namespace {

bool is_stored(const Code* code) { return code != nullptr && code->form == Code::Form::stored; }

bool may_read(const Code* source, const Code& array, const SortJob& job) {
  if (source == nullptr) return false;
  Call call(job.label, job.keys.shape);
  call.source(*source);
  return call.may_touch(static_cast<const Stored&>(array));
}

}  // namespace

RadixTuning& radix_tuning() {
  static RadixTuning tuning;
  return tuning;
}

ColumnMoves columns_of(const SortJob& job) {
  const DType position_type = job.lines.length < radix_tuning().least_wide_length ? uint32 : int64;
  ColumnMoves columns = {{&job.keys, job.sorted_keys, job.keys.dtype, job.keys.dtype}};
  for (const SortJob::Carried& carried : job.carried) {
    columns.push_back(
        {carried.values, carried.output, carried.values != nullptr ? carried.dtype() : position_type, carried.dtype()});
  }
  return columns;
}

Shuttle::Shuttle(const SortJob& job, int passes, bool needs_homes) : job_(job), passes_(passes) {
  for (const ColumnMove& whole : columns_of(job))
    columns_.push_back({whole, whole.from != nullptr && !is_stored(whole.from)});
  // A Sink's code is compiled last and may fail, by when no output should have been used as scratch.
  const bool writes_only_arrays = std::all_of(columns_.begin(), columns_.end(), [](const Column& column) {
    return column.whole.to == nullptr || is_stored(column.whole.to);
  });

  for (Column& column : columns_) {
    const Code* output = column.whole.to;
    // Staged keys are read before anything else is written.
    const auto needs_output_intact = [&](const Column& other) {
      const bool is_done_with = &other == columns_.data() && other.is_staged;
      return &other != &column && !is_done_with && may_read(other.whole.from, *output, job);
    };
    // Likewise, an even number of passes stages a column in its home, before the code of later columns is compiled.
    const bool is_home_too_soon = passes % 2 == 0 && column.is_staged &&
                                  std::any_of(&column + 1, columns_.data() + columns_.size(),
                                              [](const Column& later) { return later.is_staged; });
    const bool is_at_home = passes > 1 && writes_only_arrays && !is_home_too_soon && output != nullptr &&
                            output->dtype == column.whole.dtype &&
                            std::none_of(columns_.begin(), columns_.end(), needs_output_intact);
    if (is_at_home && passes % 2 == 1) column.is_staged |= may_read(column.whole.from, *output, job);

    const int stops = passes - 1 + column.is_staged;
    const auto allocate = [&] { return empty(job.keys.shape, column.whole.dtype, job.device).code(); };
    if (stops > 0) column.spare = allocate();
    if (stops > 1 || needs_homes) column.home = is_at_home ? borrow(*output) : allocate();
  }
}

void Shuttle::stage(const Column& column) const {
  if (column.is_staged) evaluate(Source(borrow(*column.whole.from)), Sink(borrow(place(column, -1))));
}

void Shuttle::stage_keys() const { stage(columns_[0]); }

void Shuttle::stage_values() const {
  for (const Column& column : std::span(columns_).subspan(1)) stage(column);
}

Move Shuttle::move(int pass) const {
  const bool is_first = pass == 0, is_last = pass == passes_ - 1;
  const Lines dense{job_.lines.count(), job_.lines.length, 1};
  Move move{{}, is_first ? job_.lines : dense, is_last ? job_.lines : dense};
  for (const Column& column : columns_) {
    ColumnMove& moved = move.columns.emplace_back(column.whole);
    if (!is_first || column.is_staged) moved.from = &place(column, pass - 1);
    if (!is_last) moved.to = &place(column, pass), moved.delivered = moved.dtype;
  }
  return move;
}

Call::ArrayArgument scratch_in(Call& call, const Code& spare) {
  return call.scratch(static_cast<const Stored&>(spare).storage->buffer, spare.dtype, spare.size, "rows");
}

void copy_unsorted(const SortJob& job) {
  std::vector<Source> sources;
  std::vector<Sink> sinks;
  const auto add = [&](const Code* from, const Code& to) {
    sources.emplace_back(from != nullptr ? borrow(*from) : positions_along(job.keys.shape, job.lines, int64));
    sinks.emplace_back(borrow(to));
  };
  if (job.sorted_keys != nullptr) add(&job.keys, *job.sorted_keys);
  for (const SortJob::Carried& carried : job.carried) add(carried.values, *carried.output);
  // The keys give the shape, should all values be broadcast.
  sources.emplace_back(positions_along(job.keys.shape, job.lines, int64));
  sinks.emplace_back([](Value /*index*/) {});
  evaluate(zip(std::move(sources)), unzip(std::move(sinks)));
}

}  // namespace treadle::detail

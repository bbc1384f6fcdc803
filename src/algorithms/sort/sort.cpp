// The front of the sorts: it checks the arguments, and decides whether values travel with their keys or follow them.

#include "treadle/algorithms/sort.hpp"

#include <limits>

#include "algorithms/sort/job.hpp"
#include "array/expression.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "treadle/array/elementwise.hpp"

namespace treadle {
namespace detail {
namespace {

/// Values, and where they go.
struct Column {
  CodePointer values, output;
};

const Stored* as_stored(const Code& code) {
  return code.form == Code::Form::stored ? static_cast<const Stored*>(&code) : nullptr;
}

bool are_same(const Code& a, const Code& b) {
  const Stored *first = as_stored(a), *second = as_stored(b);
  return &a == &b || (first != nullptr && second != nullptr && a.dtype == b.dtype && first->coincides_with(*second));
}

/// Refuses bad arguments before anything is written, and finds the device.
Device check(std::string_view label, const Code& keys, std::span<const Column> columns, const Code* offsets) {
  Call call(label, keys.shape);
  call.source(keys);
  if (offsets != nullptr) call.source(*offsets, offsets->shape);
  for (const Column& column : columns) {
    call.source(*column.values);
    if (column.output) call.sink(*column.output, {column.values->dtype});
  }
  for (size_t k = 0; k < columns.size(); ++k) {
    const Stored* output = columns[k].output ? as_stored(*columns[k].output) : nullptr;
    for (size_t j = 0; j < k && output != nullptr; ++j) {
      const Stored* other = as_stored(*columns[j].output);
      if (other != nullptr && other->may_overlap(*output))
        fail<ValueError>("{}: outputs {} and {} overlap; give each its own array", label, j, k);
    }
  }
  return call.device();
}

/// Positions that wrapped would still look like positions.
void check_room_for_positions(std::string_view label, const Column& column, const Lines& lines) {
  if (!column.output || as_stored(*column.output) == nullptr || !gives_positions(*column.values, lines)) return;
  if (lines.length > 0 && !fits(lines.length - 1, column.output->dtype)) {
    fail<TypeError>("{}: an array of {} cannot hold positions up to {}; use a wider integer type", label,
                    column.output->dtype, lines.length - 1);
  }
}

/// Gives each column's values, taken at the flat indices in `origins`, to its output.
void gather(const Array& origins, std::span<const Column> columns) {
  class Gathered final : public Code {
   public:
    Gathered(const Code& origins, const Code& values)
        : Code(Form::other, values.dtype, origins.shape), origins_(origins), values_(values) {}

    void bind(Call& call, const Binding& binding) const override {
      call.mix(tag_of(*this));
      origins_.bind(call, binding);
      call.use_over(values_, {}, shape);
    }
    Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
      return cursor.emit_at(values_, origins_.emit(cursor, index, {}));
    }

   private:
    const Code &origins_, &values_;
  };
  std::vector<Source> sources;
  std::vector<Sink> sinks;
  for (const Column& column : columns) {
    sources.emplace_back(std::make_shared<const Gathered>(*origins.code(), *column.values));
    sinks.emplace_back(column.output);
  }
  if (columns.size() == 1) return evaluate(sources[0], sinks[0]);
  if (!columns.empty()) evaluate(zip(std::move(sources)), unzip(std::move(sinks)));
}

bool reads_own_output(const Column& column, const SortJob& job) {
  Call call(job.label, job.keys.shape);
  call.source(*column.values);
  return call.may_touch(*as_stored(*column.output));
}

/// Gathers into one array at a time, so that working in place needs a copy of just one. All memory is taken before any
/// is reordered.
void gather_into_arrays(const Array& origins, std::span<const Column> columns, const SortJob& job) {
  int64_t widest = 0;
  for (const Column& column : columns) as_stored(*column.output)->storage->evaluate_readers();
  for (const Column& column : columns) {
    if (reads_own_output(column, job)) widest = std::max<int64_t>(widest, column.values->dtype.size());
  }
  const auto spare = std::make_shared<Storage>(widest * origins.size(), job.device);
  for (Column column : columns) {
    if (reads_own_output(column, job)) {
      const Shape& shape = origins.shape();
      const Array staged(
          std::make_shared<const Stored>(spare, 0, column.values->dtype, shape, row_major_strides(shape)));
      staged.assign(Source(std::exchange(column.values, staged.code())));
    }
    gather(origins, {&column, 1});
  }
}

/// Sorts the flat indices and then gathers. Sinks other than arrays may write anywhere, so they come last, and
/// together.
void sort_and_gather(SortJob job, std::vector<Column> columns) {
  const auto others = std::stable_partition(columns.begin(), columns.end(),
                                            [](const Column& column) { return as_stored(*column.output) != nullptr; });
  for (auto column = columns.begin(); column != columns.end(); ++column) {
    Call reads(job.label, job.keys.shape);
    reads.source(*column->values);
    const auto spoils = [&](const Column& earlier) { return reads.may_touch(*as_stored(*earlier.output)); };
    if (std::any_of(columns.begin(), std::min(column, others), spoils))
      column->values = evaluate(Source(column->values)).code();
  }

  const Shape& shape = job.keys.shape;
  const DType index_type = job.keys.size <= std::numeric_limits<uint32_t>::max() ? uint32 : int64;
  const Array origins = empty(shape, index_type, job.device);
  const CodePointer flat_indices = positions_along(shape, {1, job.keys.size, 1}, index_type);
  job.sorted_keys = nullptr;
  job.carried = {{job.lines.count() == 1 ? nullptr : flat_indices.get(), origins.code().get()}};
  run_sort(job);
  gather_into_arrays(origins, {columns.begin(), others}, job);
  gather(origins, {others, columns.end()});
}

/// Columns without an output get a new array.
std::vector<Array> sort_columns(std::string_view label, const CodePointer& keys, std::vector<Column> columns,
                                const SortOptions& options, const Code* offsets = nullptr) {
  const KeyOrder order(label, keys->dtype, options);
  const Lines lines = lines_along(keys->shape, options.axis, label);
  SortJob job{label, check(label, *keys, columns, offsets), *keys, nullptr, {}, lines, order, offsets};

  std::vector<Array> results;
  int64_t carried_bytes = 0;
  for (Column& column : columns) {
    check_room_for_positions(label, column, lines);
    if (!column.output)
      column.output = results.emplace_back(empty(keys->shape, column.values->dtype, job.device)).code();
    if (job.sorted_keys == nullptr && are_same(*column.values, *keys)) {
      job.sorted_keys = column.output.get();
    } else {
      job.carried.push_back(
          {gives_positions(*column.values, lines) ? nullptr : column.values.get(), column.output.get()});
      carried_bytes += column.values->dtype.size();
    }
  }
  if (keys->size == 0 || columns.empty()) return results;
  if (job.carried.size() <= SortJob::most_carried && carried_bytes <= SortJob::most_carried_bytes) {
    run_sort(job);
  } else {
    sort_and_gather(std::move(job), std::move(columns));
  }
  return results;
}

CodePointer positions_for(std::string_view label, const Shape& shape, int axis) {
  return positions_along(shape, lines_along(shape, axis, label), int64);
}

}  // namespace

std::vector<Array> sort_sources(std::string_view label, Source keys, std::vector<Source> values,
                                std::optional<std::span<const Sink>> outputs, const SortOptions& options,
                                const Code* offsets) {
  if (outputs && values.size() != outputs->size()) {
    fail<ValueError>("{}: {} Sources of values but {} outputs; the numbers must match", label, values.size(),
                     outputs->size());
  }
  std::vector<Column> columns;
  for (size_t k = 0; k < values.size(); ++k)
    columns.push_back({std::move(values[k]).code(), outputs ? (*outputs)[k].code() : nullptr});
  return sort_columns(label, std::move(keys).code(), std::move(columns), options, offsets);
}

}  // namespace detail

using detail::CodePointer;
using detail::sort_columns;

Array sort(Source values, const SortOptions& options) {
  const CodePointer keys = std::move(values).code();
  return sort_columns("sort", keys, {{keys}}, options)[0];
}

void sort(Source values, const Sink& output, const SortOptions& options) {
  const CodePointer keys = std::move(values).code();
  sort_columns("sort", keys, {{keys, output.code()}}, options);
}

Array argsort(Source keys, const SortOptions& options) {
  const CodePointer origins = detail::positions_for("argsort", keys.shape(), options.axis);
  return sort_columns("argsort", std::move(keys).code(), {{origins}}, options)[0];
}

void argsort(Source keys, const Sink& output, const SortOptions& options) {
  const CodePointer origins = detail::positions_for("argsort", keys.shape(), options.axis);
  sort_columns("argsort", std::move(keys).code(), {{origins, output.code()}}, options);
}

std::vector<Array> sort_by_key(Source keys, std::vector<Source> values, const SortOptions& options) {
  return detail::sort_sources("sort_by_key", std::move(keys), std::move(values), std::nullopt, options, nullptr);
}

void sort_by_key(Source keys, std::vector<Source> values, std::span<const Sink> outputs, const SortOptions& options) {
  detail::sort_sources("sort_by_key", std::move(keys), std::move(values), outputs, options, nullptr);
}

Source positions(const Shape& shape, int axis) { return Source(detail::positions_for("positions", shape, axis)); }

}  // namespace treadle

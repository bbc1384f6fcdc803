// A list takes two sweeps: one counts each row, and one writes it where the sums of the counts say.

#include <limits>

#include "array/each.hpp"
#include "core/fail.hpp"
#include "particles/search/sweep.hpp"
#include "treadle/algorithms/indexing.hpp"
#include "treadle/algorithms/scan.hpp"
#include "treadle/algorithms/segmented_sort.hpp"
#include "treadle/algorithms/select.hpp"
#include "treadle/array.hpp"

namespace treadle {
namespace detail::search {
namespace {

using particles::NeighborList;
using particles::NeighborOptions;

/// Long rows are tallied while they are counted, in units of 2 to this power. Short ones would contend for the tally.
constexpr int tally_shift = 10;

constexpr int cache_line_bytes = 64;

/// Writes each query's count, from `counts[offset]` on. Once there are surely more than `most` pairs, the remaining
/// queries get 0, so that a hopeless list is soon refused.
void count_pairs(const SearchState& search, const SearchState::Arranged& queries, const Selection& selection,
                 const Array& masks, const Array& counts, int offset, std::optional<int64_t> most = {}) {
  const Array long_rows = zeros(1, uint32, search.lattice.device);
  Call call(label, queries.points.size);
  const Sweep sweep(call, search, queries, selection, &masks);
  const auto to = pass_private(call, counts, "counts"), tally = pass_private(call, long_rows, "tally");
  const auto first = call.integer(offset);
  const auto limit = call.integer(most ? *most >> tally_shift : std::numeric_limits<int64_t>::max());
  sweep.run({.name = "count_neighbors",
             .state = int64,
             .start = [](const Value&) { return cast(0, int64); },
             .finish =
                 [&](const Value& i, const Value& count) {
                   to()[first() + i] = count;
                   if_(count >> tally_shift > 0, [&] { atomic_add(tally()[0], cast(count >> tally_shift, uint32)); });
                 },
             .is_given_up = [&] { return cast(atomic_load(tally()[0]), int64) > limit(); }});
}

/// The arrays that have a row for each pair.
class PairArrays {
 public:
  PairArrays(const Lattice& lattice, const NeighborOptions& options) {
    const int ndim = lattice.ndim;
    const auto listed = [](const Pair& pair) {
      Components row{pair.i, pair.j};
      row.insert(row.end(), pair.shift.begin(), pair.shift.end());
      return row;
    };
    add(true, {nullptr, "indices", int32, 0, -1, [](const Pair& pair) { return Components{pair.j}; }});
    add(options.shifts && lattice.is_periodic(),
        {&NeighborList::shifts, "shifts", int32, ndim, 0, [](const Pair& pair) { return pair.shift; }});
    add(options.separations, {&NeighborList::separations, "separations", lattice.real, ndim, 0,
                              [](const Pair& pair) { return pair.separation; }});
    add(options.distances, {&NeighborList::distances, "distances", lattice.real, 0, 0,
                            [](const Pair& pair) { return Components{sqrt(pair.distance2)}; }});
    add(options.edges, {&NeighborList::edges, "edges", int64, 2 + ndim, -1, listed});
  }

  /// How many pairs a device could hold at best.
  int64_t most_pairs(Device device) const {
    int64_t bytes = 0, widest = 0;
    for (const Column& column : columns_) bytes += column.bytes(), widest = std::max(widest, column.bytes());
    return std::min(device.capabilities().memory_bytes / bytes, device.capabilities().max_buffer_bytes / widest);
  }

  void allocate(int64_t pairs, Device device, bool is_padded) {
    for (Column& column : columns_) {
      const Shape shape = column.width == 0 ? Shape{pairs} : Shape{pairs, column.width};
      column.array = is_padded ? full(shape, column.spare, column.dtype, device) : empty(shape, column.dtype, device);
    }
  }

  void write(const SearchState& search, const SearchState::Arranged& queries, const Selection& selection,
             const Array& masks, const NeighborList& list) const {
    Call call(label, queries.points.size);
    const Sweep sweep(call, search, queries, selection, &masks);
    const auto starts = pass_private(call, list.starts, "starts");
    const auto last = call.integer(queries.points.size);
    std::vector<Call::ArrayArgument> outputs;
    for (const Column& column : columns_) outputs.push_back(pass_private(call, column.array, column.name));
    call.mix(wanted_);
    const auto add = [&](const Value& at, const Pair& pair) {
      for (size_t k = 0; k < columns_.size(); ++k) {
        const Components row = columns_[k].row(pair);
        const auto width = static_cast<int>(row.size());
        for (int part = 0; part < width; ++part) outputs[k]()[at * width + part] = row[part];
      }
      return at + 1;
    };
    // Rows lie in the user's order, so each is far from the last.
    const auto prefetch_row = [&](const Value& i, const Value& later) {
      prefetch(starts()[later]);
      const Value begin = starts()[i], end = minimum(starts()[i + 1], begin + tuning().prefetched_pairs);
      for (size_t k = 0; k < columns_.size(); ++k) {
        const int width = std::max(columns_[k].width, 1);
        const int step = cache_line_bytes / static_cast<int>(columns_[k].dtype.size());
        for_(Loop::rolled, (begin * width) & -step, end * width, step, [&](Value at) { prefetch(outputs[k]()[at]); });
      }
    };
    sweep.run({.name = "list_neighbors",
               .state = int64,
               .start = [&](const Value& i) -> Value { return starts()[i]; },
               .add = add,
               .is_given_up = [&] { return starts()[last()] == 0; },
               .prefetch = prefetch_row,
               .writes_rows = true,
               .uses_geometry = columns_.size() > 1});
  }

  /// The sort is stable, and a sweep meets the images of one point in the order of their shifts.
  void sort_rows(const Array& starts) {
    const Array indices = columns_[0].array;
    if (columns_.size() == 1) return segmented_sort(indices, starts, indices);
    const Array order = segmented_argsort(indices, starts);
    for (Column& column : columns_) column.array = take(column.array, order, 0);
  }

  void hand_over(NeighborList& list) const {
    list.indices = columns_[0].array;
    for (size_t k = 1; k < columns_.size(); ++k) list.*columns_[k].member = columns_[k].array;
  }

 private:
  struct Column {
    int64_t bytes() const { return dtype.size() * std::max(width, 1); }

    std::optional<Array> NeighborList::*member;
    const char* name;
    DType dtype;
    /// The extent of the second axis, or 0 if there is none.
    int width;
    int spare;
    Components (*row)(const Pair&);
    Array array;
  };

  void add(bool is_wanted, const Column& column) {
    wanted_ = wanted_ << 1 | is_wanted;
    if (is_wanted) columns_.push_back(column);
  }

  std::vector<Column> columns_;
  uint64_t wanted_ = 0;
};

void check_list_options(const NeighborOptions& options, const SearchState& search, bool are_own) {
  if (options.half && !are_own)
    fail<ValueError>("{}: half is set, but the queries are not the sources; unset it", label);
  if (options.half && options.rule != particles::RadiusRule::max && search.structure->points.radii)
    fail<ValueError>("{}: half is set, but only the rule max makes pairs mutual; unset it, or use max", label);
  if (options.capacity && *options.capacity < 0)
    fail<ValueError>("{}: capacity is {}, but must not be negative", label, *options.capacity);
}

[[noreturn]] void refuse_list(int64_t pairs, Device device) {
  fail<MemoryError>(
      "{}: a list of {} or more pairs does not fit the memory of {}; use a smaller radius, fewer queries at a time, or "
      "a visit, which makes no list",
      label, pairs, device.id());
}

NeighborList list_pairs(const SearchState& search, const SearchState::Arranged& queries,
                        const NeighborOptions& options) {
  check_list_options(options, search, queries.are_own);
  const Device device = search.lattice.device;
  const Selection selection{options.include_self, options.rule, options.half};
  PairArrays arrays(search.lattice, options);
  const int64_t most = arrays.most_pairs(device);
  if (options.capacity > most) refuse_list(*options.capacity, device);
  if (const Points& own = queries.points; queries.are_own && !own.radii && !own.systems && !options.capacity) {
    // Counting the images of a radius in the wrong unit could take minutes.
    const double least = search.lattice.least_pairs(own.size, own.radius) / 2 - static_cast<double>(own.size);
    if (least > static_cast<double>(most)) refuse_list(static_cast<int64_t>(std::min(least, 0x1p62)), device);
  }

  NeighborList list{.starts = zeros(queries.points.size + 1, int64, device)};
  const Array masks = room_for_masks(device, queries.points.size);
  count_pairs(search, queries, selection, masks, list.starts, 1, options.capacity ? std::nullopt : std::optional(most));
  inclusive_scan(list.starts);
  list.count = list.starts.select(-1).copy();
  const int64_t pairs = options.capacity ? *options.capacity : list.count.item<int64_t>();
  list.overflowed = list.count > pairs;
  if (options.capacity) list.starts.assign(where(list.overflowed.evaluate(), 0, list.starts));

  if (pairs > most) refuse_list(pairs, device);
  try {
    arrays.allocate(pairs, device, options.capacity.has_value());
  } catch (const MemoryError&) {
    refuse_list(pairs, device);
  }
  arrays.write(search, queries, selection, masks, list);
  if (options.sorted) arrays.sort_rows(list.starts);
  arrays.hand_over(list);
  if (options.shifts && !list.shifts)
    list.shifts = broadcast_to(zeros({}, int32, device), {pairs, search.lattice.ndim});
  return list;
}

}  // namespace
}  // namespace detail::search

particles::NeighborList detail::list_leading(const SearchState& search, int64_t count,
                                             const particles::NeighborOptions& options) {
  const search::Points& all = search.structure->points;
  if (count == all.size) return search::list_pairs(search, {all, true}, options);
  const Array is_leading = empty(all.size, bool_, search.lattice.device);
  Call call(search::label, all.size);
  const search::BoundPoints points(call, search.lattice, all);
  const auto marks = pass_private(call, is_leading, "marks");
  const auto end = call.integer(count, int32);
  launch_each(call, "mark_leading", search::tuning().group_size,
              [&](const Value& slot) { marks()[slot] = points[slot].index < end(); });
  return search::list_pairs(search, {all.permuted(search.lattice, flatnonzero(is_leading)), true}, options);
}

namespace particles {

NeighborList NeighborSearch::list(const Queries& queries, const NeighborOptions& options) const {
  return detail::search::list_pairs(*state_, state_->arrange(queries, options.rule), options);
}

Array NeighborSearch::count(const Queries& queries, const PairOptions& options) const {
  const detail::SearchState::Arranged arranged = state_->arrange(queries, options.rule);
  Array counts = empty(arranged.points.size, int64, state_->lattice.device);
  const Array no_masks = empty(0, uint32, state_->lattice.device);
  detail::search::count_pairs(*state_, arranged, {options.include_self, options.rule}, no_masks, counts, 0);
  return counts;
}

}  // namespace particles
}  // namespace treadle

// Each particle of a tree's set turns into a run of new ones: a source into its points, a target into itself or
// nothing.

#include "treadle/tree/subsets.hpp"

#include "algorithms/indexing/search.hpp"
#include "treadle/algorithms/lists.hpp"
#include "treadle/algorithms/scan.hpp"
#include "treadle/array/elementwise.hpp"
#include "tree/checks.hpp"
#include "tree/step.hpp"

namespace treadle::tree {
namespace {

/// The int64 length of each particle's run, in tree order, and then a 0. `length` gets the user's number.
Array run_lengths(const Particles& old, const std::function<Value(const Value&)>& length) {
  Array lengths = empty(old.size() + 1, int64, old.user_ids.device());
  for_each(lengths.size(), [&](Value i) {
    Var count(int64);
    if_(i < old.size(), [&] { count = length(old.user_ids[i]); });
    lengths[i] = count;
  });
  return lengths;
}

/// Room for `count` new particles out of the user's `user_count`, with their ranges. `run_starts` sums the lengths.
Particles lay_out_runs(const Tree& tree, const Particles& old, const Array& run_starts, int64_t count,
                       int64_t user_count) {
  const auto numbers = [&](int64_t size) { return empty(size, int32, tree.device()); };
  Particles runs{.points = empty({tree.ndim(), count}, tree.dtype(), tree.device()).transpose(),
                 .user_ids = numbers(count),
                 .sorted_ids = numbers(user_count),
                 .box_starts = numbers(tree.box_count()),
                 .own_counts = numbers(tree.box_count()),
                 .cumulative_counts = numbers(tree.box_count())};
  for_each(tree.box_count(), [&](Value box) {
    const Value first = old.box_starts[box], start = run_starts[first];
    runs.box_starts[box] = start;
    runs.own_counts[box] = run_starts[first + old.own_counts[box]] - start;
    runs.cumulative_counts[box] = run_starts[first + old.cumulative_counts[box]] - start;
  });
  return runs;
}

void copy_point(const Array& from, const Value& from_row, const Array& to, const Value& to_row) {
  for_(to.shape(1), [&](const Value& axis) { to(to_row, axis) = from(from_row, axis); });
}

}  // namespace

LinkedPoints link_points(const Tree& tree, const Array& starts, const Array& points) {
  constexpr std::string_view label = "tree.link_points";
  const Particles& sources = tree.sources;
  if (!sources.radii) fail<ValueError>("{}: the sources have no radii; build the tree with source_radii", label);
  require_integers(label, "starts", starts, tree.device(), sources.size() + 1);
  const int64_t count = require_points(label, "points", points, tree.device(), tree.ndim());
  const Array user_starts = dense(starts, int64), user_points = dense(points, tree.dtype());
  const auto bad = first_failure(starts.size(), tree.device(), [&](const Value& j) {
    const Value start = user_starts[j];
    return where(j == 0, start == 0, start >= user_starts[maximum(j - 1, 0)]) &
           where(j == sources.size(), start == count, start <= count);
  });
  if (bad) {
    fail<ValueError>("{}: starts[{}] is {}; starts must rise from 0 to the number of points, {}", label, *bad,
                     user_starts.select(*bad).item<int64_t>(), count);
  }

  const Array run_starts = run_lengths(sources, [&](const Value& j) { return user_starts[j + 1] - user_starts[j]; });
  exclusive_scan(run_starts);
  LinkedPoints linked{lay_out_runs(tree, sources, run_starts, count, count),
                      empty(sources.size(), int32, tree.device()), empty(sources.size(), int32, tree.device())};
  for_each(std::max(count, sources.size()), [&](Value i) {
    if_(i < sources.size(), [&] {
      linked.source_starts[i] = run_starts[i];
      linked.source_counts[i] = run_starts[i + 1] - run_starts[i];
    });
    if_(i < count, [&] {
      const Value source =
          detail::count_before([&](const Value& k) { return run_starts[k + 1]; }, cast(sources.size(), int64),
                               make(DType::array(int64, 1), {i}), Side::right)[0];
      const Value id = user_starts[sources.user_ids[source]] + i - run_starts[source];
      linked.user_ids[i] = id;
      linked.sorted_ids[id] = i;
      copy_point(user_points, id, linked.points, i);
    });
  });
  return linked;
}

FilteredTargets filter_targets(const Tree& tree, const Array& flags) {
  const Particles& targets = tree.targets;
  require_reals("tree.filter_targets", "flags", flags, tree.device(), targets.size());
  const Array ranks = run_lengths(targets, [&](const Value& j) { return cast(flags[j] != 0, int64); });
  const int64_t count = scan_to_total(ranks);

  FilteredTargets kept{lay_out_runs(tree, targets, ranks, count, targets.size()), empty(count, int32, tree.device())};
  const Array radii = empty(targets.radii ? count : 0, tree.dtype(), tree.device());
  if (targets.radii) kept.radii = radii;
  for_each(targets.size(), [&](Value i) {
    const Value rank = ranks[i], is_kept = ranks[i + 1] > rank, id = targets.user_ids[i];
    kept.sorted_ids[id] = where(is_kept, rank, -1);
    if_(is_kept, [&] {
      kept.user_ids[rank] = id;
      kept.unfiltered_ids[rank] = i;
      if (targets.radii) radii[rank] = (*targets.radii)[i];
      copy_point(targets.points, i, kept.points, rank);
    });
  });

  const auto list_own = [&](const Value& box, Appender append) {
    const Value first = kept.box_starts[box];
    for_(first, first + kept.own_counts[box], [&](const Value& i) { append("ids", kept.user_ids[i]); });
  };
  const List by_box =
      build_lists(tree.box_count(), {{"ids", int32}}, list_own, {.capacities = {{"ids", count}}})["ids"];
  kept.user_ids_by_box = {by_box.starts, by_box.lists};
  return kept;
}

}  // namespace treadle::tree

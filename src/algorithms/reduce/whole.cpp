#include "algorithms/reduce/whole.hpp"

#include "algorithms/chunk.hpp"
#include "algorithms/group.hpp"
#include "algorithms/signals.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"

namespace treadle::detail {
namespace {

/// What the two schedules share: each group finds a partial result, and one group combines those.
struct Reducer {
  /// `fold_share` and `fold_partials` give their result in the group's first work-item.
  template <class FoldShare, class FoldPartials>
  void launch(int64_t groups, int threads, const FoldShare& fold_share, const FoldPartials& fold_partials) const {
    const Buffer memory(groups > 1 ? groups * op.dtype.size() : 0, call.device());
    const auto partials = call.scratch(memory, op.dtype, groups, "partials");
    const auto deliver = [&](const Value& result) {
      if_(local_index() == 0, [&] { out({cast(0, int64)}, {result}); });
    };

    if (has_signals(call.device().capabilities())) {
      const Signals signals(call);
      call.launch({"reduce", groups, threads}, [&] {
        Var result = fold_share();
        if_(group_count() > 1, [&] {
          const Value is_last = from_first_item(bool_, [&] {
            partials()[group_index()] = result;
            return signals.is_last_to_finish();
          });
          if_(!is_last, [] { return_(); });
          result = fold_partials(partials());
        });
        deliver(result);
      });
      return;
    }
    call.launch({"reduce", groups, threads}, [&] {
      const Value result = fold_share();
      if_(group_count() == 1, [&] {
        deliver(result);
      }).elif_([] { return local_index() == 0; }, [&] { partials()[group_index()] = result; });
    });
    call.launch({"reduce_partials", groups > 1, threads}, [&] { deliver(fold_partials(partials())); });
  }

  Value read(const Value& flat) const { return in(call.index(flat)); }

  void run_tiled() const {
    const Capabilities& device = call.device().capabilities();
    const Settings::Tile& tuning = settings().reduce;
    const int threads = fitting_group_size(tuning.group_size, op.dtype, device);
    // Keeping the order costs shuffles for each run, so the runs are then as long as they can be.
    TileShare share(op.dtype, tuning.bytes_per_item, call.is_heavy());
    if (!op.is_commutative) share.run = share.items(), share.rounds = 1;
    const int tile = threads * share.items();
    const int64_t groups =
        std::clamp<int64_t>(divide_up(call.size(), tile), 1, device.compute_units * settings().reduce_groups_per_unit);
    call.mix(share.run << 16 | share.rounds);
    call.want_alignment();

    const auto fold_share = [&] { return op.is_commutative ? fold_strided(share, tile) : fold_in_order(share.run); };
    launch(groups, threads, fold_share, [&](const View& partials) {
      const Value each = (partials.size() + (threads - 1)) / threads, first = each * local_index();
      Var total = op.neutral();
      for_(Loop::rolled, first, minimum(first + each, partials.size()),
           [&](Value k) { total = op(total, partials[k]); });
      return group_reduce(total, op);
    });
  }

  /// Groups take turns at tiles, so that the whole device streams through one stretch of memory.
  Value fold_strided(const TileShare& share, int tile) const {
    const Value n = call.count(), tiled_end = n - n % tile;
    Var total = op.neutral();
    if (share.items() > 1) {
      for_(Loop::rolled, group_index() * tile, tiled_end, group_count() * tile, [&](Value start) {
        std::vector<Value> values;
        for (int round = 0; round < share.rounds; ++round) {
          const Value first = start + (round * group_size() + local_index()) * share.run;
          for (int k = 0; k < share.run; ++k) values.push_back(read(first + k));
        }
        total = op(total, fold_tree(values, op));
      });
    }
    const Value rest = share.items() > 1 ? tiled_end + index() : index();
    for_(Loop::rolled, rest, n, grid_size(), [&](Value i) { total = op(total, read(i)); });
    return group_reduce(total, op);
  }

  /// Each subgroup takes one stretch of the input, and each lane a run of it at a time.
  Value fold_in_order(int run) const {
    const int step = subgroup_size() * run, subgroups = group_size() / subgroup_size();
    const Value n = call.count(), steps = (n + (step - 1)) / step, workers = group_count() * subgroups;
    const Value each = (steps + workers - 1) / workers, begin = (group_index() * subgroups + subgroup_index()) * each;
    Var total = op.neutral();
    // Counting steps rather than items lets the compiler see that each run is aligned.
    for_(Loop::rolled, begin, minimum(begin + each, steps), [&](Value number) {
      const Value start = number * step;
      const Value first = start + lane() * run;
      Var own = op.neutral();
      if_(start + step <= n, [&] {
        std::vector<Value> values;
        for (int k = 0; k < run; ++k) values.push_back(read(first + k));
        own = fold_tree(values, op);
      }).else_([&] { for_(Loop::rolled, first, minimum(first + run, n), [&](Value i) { own = op(own, read(i)); }); });
      total = op(total, subgroup_reduce(own, op));
    });
    return scan_subgroups(total, op).total;
  }

  void run_chunked() const {
    constexpr int64_t max_groups = 1 << 16;
    const int64_t least = settings().stretch(call.size(), call.is_heavy());
    const int64_t stretch_size = round_up(std::max<int64_t>(divide_up(call.size(), max_groups), 1), least);
    const auto stretch = call.integer(stretch_size), chunk = call.integer(settings().chunk);
    const ChunkReader reader(call, in);
    const auto fold_share = [&] {
      const Value begin = group_index() * stretch(), end = minimum(begin + stretch(), call.count());
      Var total = op.neutral();
      // Starting afresh for each chunk keeps rounding errors small.
      for_(begin, end, chunk(), [&](Value first) {
        const Value last = minimum(first + chunk(), end);
        total =
            op(total, fold_chunk(first, last, reader(first, last), op.dtype, op, op.is_commutative, call.is_heavy()));
      });
      return total;
    };
    launch(std::max<int64_t>(divide_up(call.size(), stretch_size), 1), 1, fold_share, [&](const View& partials) {
      return fold_chunk(
          cast(0, int64), partials.size(), [&](const Value& k) { return partials[k]; }, op.dtype, op, op.is_commutative,
          false);
    });
  }

  Call& call;
  const Port& in;
  const BoundOperator& op;
  const Port& out;
};

}  // namespace

void run_reduction(Call& call, const Port& in, const BoundOperator& op, const Port& out) {
  const Reducer reducer{call, in, op, out};
  if (call.device().capabilities().prefers_tiles) {
    reducer.run_tiled();
  } else {
    reducer.run_chunked();
  }
}

}  // namespace treadle::detail

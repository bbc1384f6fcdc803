// The reduction by key for CPUs. A thread counts the runs of a chunk and totals the last, in loops that vectorise. Once
// it knows what came before, it writes the other runs from its cache.

#include "algorithms/chunk.hpp"
#include "algorithms/reduce/by_key.hpp"
#include "algorithms/signals.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {

void reduce_by_key_chunked(const KeyedRequest& request) {
  Call call("reduce_by_key", request.keys.shape);
  const DType dtype = request.values.dtype;
  const Port keys = call.source(request.keys), in = call.source(request.values);
  const BoundOperator op(call, request.op, dtype);
  const Port run_keys = call.sink(request.run_keys, {request.keys.dtype}, call.size());
  const Port totals = call.sink(request.totals, {dtype}, call.size()), count = call.sink(request.count, {int64}, {});
  const int64_t chunk_size = call.is_heavy() ? 8 * settings().heavy_chunk : settings().chunk;
  const int64_t chunks = divide_up(call.size(), chunk_size);
  const Signals signals(call, chunks, tuple_type(std::array{dtype, int64}));
  const auto chunk = call.integer(chunk_size);

  call.launch({"reduce_by_key", chunks}, [&] {
    const Signals::Ticket ticket = signals.take_ticket();
    const Value begin = ticket.tile * chunk(), end = minimum(begin + chunk(), call.count()), is_first = begin == 0;
    const auto starts_run = [&](const Value& i) { return differ(keys.at(i - 1), keys.at(i)); };
    Var starts = cast(is_first, int32), last_place = 0;
    for_(maximum(begin, 1), end, [&](Value i) {
      const Value is_start = cast(starts_run(i), int32);
      starts += is_start;
      last_place = maximum(last_place, cast(i - begin, int32) & -is_start);
    });
    const Value last = begin + last_place;
    const Value tail = fold_row(
        end - last, [&](const Value& k) { return in.at(last + k); }, op, call.is_heavy());

    const Value before =
        signals.look_back(ticket, tuple({tail, cast(starts, int64)}), [&](const Value& a, const Value& b) {
          return tuple({op.across(a[0], b[0], b[1] > 0), a[1] + b[1]});
        });
    Var total = before[0], runs = before[1];
    if_(is_first, [&] {
      run_keys.at(begin, {keys.at(begin)});
      total = in.at(begin), runs = 1;
    });
    for_(maximum(begin, 1), last + 1, [&](Value i) {
      const Value value = in.at(i);
      if_(starts_run(i), [&] {
        totals.at(runs - 1, {total});
        run_keys.at(runs, {keys.at(i)});
        total = value, runs += 1;
      }).else_([&] { total = op(total, value); });
    });
    if_(end == call.count(), [&] {
      totals.at(runs - 1, {op.across(before[0], tail, starts > 0)});
      count.at(cast(0, int64), {runs});
    });
  });
}

}  // namespace treadle::detail

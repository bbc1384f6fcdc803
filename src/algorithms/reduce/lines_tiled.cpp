// The reduction of lines for GPUs. Each lane of a team folds its share of a piece, and the lanes meet in local memory.

#include "algorithms/axes/teams.hpp"
#include "algorithms/group.hpp"
#include "algorithms/reduce/lines.hpp"

namespace treadle::detail {
namespace {

TeamShape choose_teams(const Lines& lines, const BoundOperator& op, const Capabilities& device, int batch,
                       bool is_heavy) {
  const LineSettings& tuning = line_settings();
  const int64_t spread = lines.size() / (int64_t{device.compute_units} * tuning.groups_per_unit * tuning.group_size);
  // Lanes that keep the order take one stretch each. Unless a wide team reads side by side, that must be short.
  const bool needs_short_stretches = !op.is_commutative && lines.inner < tuning.reduce_width / 2;
  const int64_t items = is_heavy || needs_short_stretches
                            ? std::max(batch, 4)
                            : std::min(std::max<int64_t>(spread, batch), int64_t{tuning.lane_items});
  const int64_t most_items = is_heavy || needs_short_stretches
                                 ? items
                                 : std::clamp<int64_t>(spread, tuning.least_piece_items, tuning.most_piece_items);
  TeamShape shape(lines, device, {tuning.reduce_width, items, op.dtype.size(), op.dtype.size()});
  shape.cut.split(divide_up(lines.length, shape.lanes * most_items), int64_t{shape.lanes} * batch);
  return shape;
}

/// This lane's share of its piece, combined.
Value fold_share(const Port& in, const BoundOperator& op, const Teams& teams, const Seat& seat, int batch) {
  const Value length = cast(seat.patch.length, int32), inner = teams.patches.inner();
  Value begin = seat.lane, end = length, stride = teams.lanes();
  if (!op.is_commutative) {
    const Value each = (length + teams.lanes() - 1) / teams.lanes();
    begin = seat.lane * each, end = minimum(begin + each, length), stride = cast(1, int32);
  }
  const Value step = stride * inner;
  Var total = op.neutral(), position = begin, flat = seat.patch.first + begin * inner;

  const auto fold_batches = [&](int size, bool is_bounded) {
    for_(Loop::rolled, position, is_bounded ? end : end - (size - 1) * stride, size * stride, [&](Value) {
      std::vector<Value> values;
      const Value first = flat;
      for (int k = 0; k < size; ++k) {
        // Past the end, the first value is read again, which keeps the loads free of branches.
        const Value is_inside = is_bounded && k > 0 ? position + k * stride < end : Value(true);
        values.push_back(where(is_inside, in.at(where(is_inside, flat, first)), op.neutral()));
        flat += step;
      }
      total = op(total, fold_tree(values, op));
      position += size * stride;
    });
  };
  constexpr int last_batch = 4;
  if (batch > last_batch) fold_batches(batch, false);
  fold_batches(std::min(batch, last_batch), true);
  return total;
}

/// The shares of a line's lanes, combined in order, in its first lane. It has barriers.
Value fold_lanes(const Value& share, const BoundOperator& op, const Teams& teams, const Seat& seat) {
  const View shares = local_array(group_size(), op.dtype);
  Var total = share, distance = 1;
  while_([&] { return distance < teams.lanes(); },
         [&] {
           const Value place = seat.lane & (2 * distance - 1);
           if_(place == distance, [&] { shares[local_index()] = total; });
           barrier();
           if_(seat.has_line & (place == 0) & (seat.lane + distance < teams.lanes()),
               [&] { total = op(total, shares[local_index() + distance * teams.width()]); });
           distance *= 2;
         });
  return total;
}

/// Finding a seat would cost more than such a line does, so each work-item takes several by itself.
void reduce_tiny_lines(Call& call, const Port& in, const BoundOperator& op, const Lines& lines, const Port& out) {
  const int length = static_cast<int>(lines.length), each = std::max(batch_size(op.dtype, call.is_heavy()) / length, 1);
  const int threads = std::min(line_settings().group_size, call.device().capabilities().max_group_size);
  const LineStarts starts(call, lines);
  call.mix(each << 8 | length);
  call.launch({"reduce_tiny_lines", divide_up(lines.count(), int64_t{threads} * each), threads}, [&] {
    const auto line = [&](int k) { return (group_index() * each + k) * threads + local_index(); };
    std::vector<Value> totals;
    for (int k = 0; k < each; ++k) {
      const Value first = starts[minimum(line(k), starts.count() - 1)];
      std::vector<Value> values;
      for (int position = 0; position < length; ++position) values.push_back(in.at(first + position * starts.inner()));
      totals.push_back(fold_tree(values, op));
    }
    for (int k = 0; k < each; ++k) if_(line(k) < starts.count(), [&] { out.at(line(k), {totals[k]}); });
  });
}

}  // namespace

void reduce_lines_tiled(Call& call, const Port& in, const BoundOperator& op, const Lines& lines,
                        const TotalsBinder& bind_totals) {
  if (is_tiny(lines)) return reduce_tiny_lines(call, in, op, lines, bind_totals(1));
  const int batch = std::min(batch_size(op.dtype, call.is_heavy()), op.is_commutative ? 16 : 8);
  const TeamShape shape = choose_teams(lines, op, call.device().capabilities(), batch, call.is_heavy());
  const Port out = bind_totals(shape.cut.pieces());
  const Teams teams(call, shape);
  call.mix(batch);
  call.launch({"reduce_lines", shape.groups(), shape.threads}, [&] {
    const Seat seat = teams.seat();
    const Value total = fold_lanes(fold_share(in, op, teams, seat, batch), op, teams, seat);
    if_(seat.has_line & (seat.lane == 0), [&] { out.at(seat.patch.slot, {total}); });
  });
}

}  // namespace treadle::detail

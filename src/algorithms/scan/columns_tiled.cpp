// The scan of columns for GPUs. A team walks down its patch in tiles, which it stages in local memory, so that accesses
// coalesce however narrow it is. If that leaves the device idle, columns are cut into pieces, which are totalled first.

#include "algorithms/axes/teams.hpp"
#include "algorithms/scan_job.hpp"

namespace treadle::detail {
namespace {

/// One work-item's part in its team's walk. Each lane scans one stretch of each tile.
class TeamWalk {
 public:
  /// A column of the input or of the pieces' totals: the index of its first row, and what reads an index.
  struct Column {
    Value first;
    std::function<Value(const Value&)> read;
  };

  TeamWalk(const ScanJob& job, const Teams& teams, const Value& stretch, int longest_stretch)
      : seat(teams.seat()),
        job_(job),
        teams_(teams),
        longest_stretch_(longest_stretch),
        stretch_(stretch),
        tile_(teams.lanes() * stretch),
        origin_(seat.team * tile_ * teams.width() + seat.column),
        items_(local_array(group_size() * longest_stretch, job.dtype)),
        totals_(local_array(2 * group_size(), job.dtype)),
        carry_(job.dtype) {}

  /// Takes in `count` rows. All of the group must give the same `most`, which is at least that. It has barriers.
  void absorb(const Value& count, const Value& most, const Column& column) {
    for_(Loop::rolled, 0, most, tile_, [&](Value start) {
      const Value rows = rows_from(start, count);
      const Value totals = total_stretches(start, rows, column);
      if_(rows > 0, [&] { extend_carry(totals, (rows - 1) / stretch_); });
    });
  }

  /// Scans and writes the patch, after whatever has been absorbed. It has barriers.
  void scan_patch() {
    const Column column = own_column();
    for_(Loop::rolled, 0, teams_.patches.piece_length(), tile_, [&](Value start) {
      const Value rows = rows_from(start, seat.patch.length);
      const Value totals = total_stretches(start, rows, column);
      const Value before_tile = carry_, continues = has_carry_;
      if_(seat.lane * stretch_ < rows, [&] { scan_stretch(totals, rows); });
      if_(rows == tile_, [&] { extend_carry(totals, teams_.lanes() - 1); });
      barrier();
      Var flat = index_of(column, start + seat.lane);
      for_(Loop::rolled, seat.lane, rows, teams_.lanes(), [&](Value row) {
        const Value previous = where(row == 0, before_tile, items_[slot(maximum(row - 1, 0))]);
        job_.write(job_.call.index(flat), items_[slot(row)], previous, (row == 0) & !continues);
        flat += lane_step();
      });
      barrier();
    });
  }

  Column own_column() const {
    return {seat.patch.first, [this](const Value& flat) { return job_.read(flat); }};
  }
  Value carry() const { return carry_; }

  const Seat seat;

 private:
  Value index_of(const Column& column, const Value& row) const { return column.first + row * teams_.patches.inner(); }
  Value lane_step() const { return teams_.lanes() * teams_.patches.inner(); }
  Value slot(const Value& row) const { return origin_ + row * teams_.width(); }
  Value rows_from(const Value& start, const Value& count) const {
    return cast(minimum(maximum(count - start, 0), tile_), int32);
  }

  /// A full tile has all its loads in flight at once, and any other a few.
  void stage(const Value& start, const Value& rows, const Column& column) const {
    const Value lanes = teams_.lanes(), step = lane_step();
    Var flat = index_of(column, start + seat.lane);
    const auto stage_batch = [&](const Value& first, int size, bool is_bounded) {
      const Value first_flat = flat;
      std::vector<Value> is_inside, values;
      for (int k = 0; k < size; ++k) {
        // Past the end, the first row is read again, which keeps the loads free of branches.
        is_inside.push_back(is_bounded && k > 0 ? first + k * lanes < rows : Value(true));
        values.push_back(column.read(where(is_inside[k], flat, first_flat)));
        flat += step;
      }
      for (int k = 0; k < size; ++k) if_(is_inside[k], [&] { items_[slot(first + k * lanes)] = values[k]; });
    };
    if_(rows == longest_stretch_ * lanes, [&] { stage_batch(seat.lane, longest_stretch_, false); }).else_([&] {
      const int size = std::min(longest_stretch_, 5);
      for_(Loop::rolled, seat.lane, rows, size * lanes, [&](Value first) { stage_batch(first, size, true); });
    });
  }

  /// Stages a tile and scans the totals of its stretches. Returns where among the totals this line's first one is.
  Value total_stretches(const Value& start, const Value& rows, const Column& column) {
    const Value lanes = teams_.lanes(), width = teams_.width();
    stage(start, rows, column);
    barrier();

    const Value first = seat.lane * stretch_, has_items = first < rows;
    Var total(job_.dtype);
    if_(has_items, [&] {
      total = items_[slot(first)];
      for_(first + 1, minimum(first + stretch_, rows), [&](Value row) { total = job_(total, items_[slot(row)]); });
    });
    // The two halves of the totals take turns, so that each step needs one barrier.
    Var own = local_index(), distance = 1;
    totals_[own] = total;
    barrier();
    while_([&] { return distance < lanes; },
           [&] {
             if_(has_items & (seat.lane >= distance), [&] { total = job_(totals_[own - distance * width], total); });
             own = 2 * local_index() + group_size() - own;
             totals_[own] = total;
             distance *= 2;
             barrier();
           });
    return own - seat.lane * width;
  }

  Value after_carry(const Value& value) const { return where(has_carry_, job_(carry_, value), value); }

  void extend_carry(const Value& totals, const Value& last_lane) {
    carry_ = after_carry(totals_[totals + last_lane * teams_.width()]);
    has_carry_ = true;
  }

  void scan_stretch(const Value& totals, const Value& rows) const {
    const Value first = seat.lane * stretch_;
    Var running = items_[slot(first)];
    if_(seat.lane > 0, [&] { running = job_(totals_[totals + (seat.lane - 1) * teams_.width()], running); });
    running = after_carry(running);
    items_[slot(first)] = running;
    for_(first + 1, minimum(first + stretch_, rows), [&](Value row) {
      running = job_(running, items_[slot(row)]);
      items_[slot(row)] = running;
    });
  }

  const ScanJob& job_;
  const Teams& teams_;
  int longest_stretch_;
  Value stretch_, tile_, origin_;
  View items_, totals_;
  Var carry_, has_carry_ = false;
};

}  // namespace

void scan_columns_tiled(const ScanJob& job) {
  Call& call = job.call;
  const Capabilities& device = call.device().capabilities();
  const LineSettings& tuning = line_settings();
  // Rows that a team takes whole are written in whole sectors, which outweighs its barriers unless columns are short.
  const bool suits_teams = job.lines.inner <= tuning.uncut_width && (job.lines.length > 16 || job.lines.inner < 16);
  if (!suits_teams && job.lines.count() >= int64_t{device.compute_units} * tuning.many_columns) {
    return scan_many_columns(job);
  }
  const int longest = stretch_size(job.dtype, tuning.scan_bytes, call.is_heavy());
  TeamShape shape(job.lines, device, {tuning.scan_width, longest, job.dtype.size(), (longest + 2) * job.dtype.size()});
  const int64_t stretch_length = std::min<int64_t>(divide_up(job.lines.length, shape.lanes) | 1, longest);
  if (shape.groups() < int64_t{device.compute_units} * tuning.least_scan_groups) {
    constexpr int64_t least_tiles = 2;
    const int64_t tile = shape.lanes * stretch_length;
    shape.cut.split(std::min(int64_t{device.compute_units} * tuning.cut_scan_groups / shape.groups(),
                             job.lines.length / (least_tiles * tile)),
                    tile);
  }

  const Teams teams(call, shape);
  const auto stretch = call.integer(stretch_length, int32);
  const int64_t slots = shape.cut.pieces() > 1 ? job.lines.count() * shape.cut.pieces() : 0;
  const Buffer memory(slots * job.dtype.size(), call.device());
  const auto totals = call.scratch(memory, job.dtype, slots, "totals");
  call.mix(longest);

  call.launch({"total_columns", slots > 0 ? shape.groups() : 0, shape.threads}, [&] {
    TeamWalk walk(job, teams, stretch(), longest);
    walk.absorb(walk.seat.patch.length, teams.patches.piece_length(), walk.own_column());
    if_(walk.seat.has_line & (walk.seat.lane == 0), [&] { totals()[walk.seat.patch.slot] = walk.carry(); });
  });
  call.launch({"scan_columns", shape.groups(), shape.threads}, [&] {
    TeamWalk walk(job, teams, stretch(), longest);
    const Patch& patch = walk.seat.patch;
    const TeamWalk::Column earlier{patch.slot - patch.piece * teams.patches.inner(),
                                   [&](const Value& slot) -> Value { return totals()[slot]; }};
    walk.absorb(where(walk.seat.has_line, patch.piece, 0), teams.patches.pieces() - 1, earlier);
    walk.scan_patch();
  });
}

}  // namespace treadle::detail

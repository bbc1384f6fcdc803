#include "algorithms/axes/teams.hpp"

namespace treadle::detail {

TeamShape::TeamShape(const Lines& lines, const Capabilities& device, const Wishes& wishes)
    : cut{lines}, threads(std::min(line_settings().group_size, device.max_group_size)) {
  const LineSettings& tuning = line_settings();
  constexpr int64_t padding_bytes = 1024, sector_bytes = 32;
  while (threads > 1 && threads * wishes.local_bytes + padding_bytes > device.local_memory_bytes) threads /= 2;
  cut.width = std::min<int64_t>(lines.inner <= tuning.uncut_width ? lines.inner : wishes.width, threads);

  // A narrow team gets more lanes, until its accesses cover a sector of memory.
  const int64_t least_items = std::max<int64_t>(tuning.least_lane_bytes / wishes.item_bytes, 8);
  const int64_t covering =
      std::min(divide_up(sector_bytes, cut.width * wishes.item_bytes), divide_up(lines.length, least_items));
  const int64_t wanted = std::max({divide_up(lines.length, wishes.items), covering, int64_t{1}});
  teams = static_cast<int>(std::max<int64_t>(threads / cut.width / wanted, 1));
  lanes = static_cast<int>(threads / cut.width / teams);
}

Teams::Teams(Call& call, const TeamShape& shape)
    : patches(call, shape.cut),
      width_(call, shape.cut.width, shape.threads),
      lanes_(call, shape.lanes, shape.threads),
      teams_(call.integer(shape.teams, int32)) {}

Seat Teams::seat() const {
  const auto [row, column] = width_.divide(local_index());
  const auto [team, lane] = lanes_.divide(row);
  const Value number = group_index() * teams_() + team;
  const Value has_patch = (team < teams_()) & (number < patches.count());
  Patch patch = patches[where(has_patch, number, 0)];
  const Value has_line = has_patch & (column < patch.width);
  patch.first = patch.first + column;
  patch.slot = patch.slot + column;
  patch.length = where(has_line, patch.length, 0);
  return {has_line, patch, cast(team, int32), cast(lane, int32), cast(column, int32)};
}

int batch_size(DType dtype, bool is_heavy) {
  return is_heavy ? 1 : dtype.size() <= 4 ? 16 : static_cast<int>(std::clamp<int64_t>(128 / dtype.size(), 1, 8));
}

int stretch_size(DType dtype, int bytes, bool is_heavy) {
  return is_heavy ? 1 : static_cast<int>(std::max<int64_t>(bytes / std::max<int64_t>(dtype.size(), 4) - 1, 0) | 1);
}

}  // namespace treadle::detail

// Lines that a network sorts whole, in one launch.

#include <bit>

#include "algorithms/sort/network.hpp"
#include "core/layout.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {

bool has_short_lines(const SortJob& job) {
  const Capabilities& device = job.device.capabilities();
  const bool leaves_lanes_idle = !device.prefers_tiles && 2 * job.lines.count() < 1 << Network::lane_bits;
  if (leaves_lanes_idle && job.lines.length > network_settings().longest_of_few) return false;
  return job.lines.length <= Network::longest_line(device, job.order.dtype, network_settings().most_group_size);
}

void sort_short_lines(const SortJob& job) {
  const Lines& lines = job.lines;
  const bool is_interleaved = lines.inner > 1;
  Call call(job.label, job.keys.shape);
  const SortPorts ports(call, job);
  // Neighbouring lines must be read together to fill a sector of memory.
  const auto least_lines =
      static_cast<int>(std::bit_floor<uint64_t>(std::min(lines.inner, 32 / job.order.dtype.size())));
  const Network network(call, ports, static_cast<int>(lines.length), least_lines);
  const int level_count = static_cast<int>(std::bit_width<uint64_t>((lines.length - 1) | 1));
  const int64_t batch_lines = int64_t{1} << network.line_bits(level_count);

  // A batch that crosses from one block of `inner` lines to the next does so at this period, or else just once. With
  // the period's reciprocal, no line needs a division.
  const int64_t period_lines = std::max<int64_t>(std::min(lines.inner, batch_lines), 2);
  const auto period = call.integer(period_lines, int32);
  const auto reciprocal = call.integer(divide_up(int64_t{1} << 32, period_lines), uint32);
  const auto levels = call.integer(level_count, int32), length = call.integer(lines.length, int32);
  const auto count = call.integer(lines.count()), most = call.integer(batch_lines, int32);
  const auto batch_items = call.integer(batch_lines * lines.length, int32);
  const BoundLines bound(call, lines);

  call.launch({"sort_lines", divide_up(lines.count(), batch_lines), network.group_size()}, [&] {
    const Value first = group_index() * most();
    const Value start = is_interleaved ? bound.start(first) : group_index() * batch_items();
    const Value present = cast(minimum(count() - first, most()), int32);
    const Value phase = cast(maximum(period() - (bound.step() - first % bound.step()), 0), int32);
    const auto line = [&](const Value& k) -> Batch::Line {
      const Value own_length = where(k < present, length(), 0);
      if (!is_interleaved)
        return {own_length, [&, k](const Value& position) { return start + (k * length() + position); }};
      const Value crossings = cast(mul_hi(cast(k + phase, uint32), reciprocal()), int32);
      const Value rows_before = crossings * (length() - 1);
      return {own_length, [&, k, rows_before](const Value& position) {
                return start + k + (rows_before + position) * bound.step();
              }};
    };
    network.sort({levels(), line, is_interleaved});
  });
}

}  // namespace treadle::detail

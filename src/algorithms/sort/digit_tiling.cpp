#include <bit>

#include "algorithms/sort/digit_pass.hpp"
#include "core/layout.hpp"

namespace treadle::detail {

DigitTiling::DigitTiling(const SortJob& job) {
  const Capabilities& device = job.device.capabilities();
  const RadixTuning& tuning = radix_tuning();
  word = job.lines.length < tuning.least_wide_length ? uint32 : uint64;
  int64_t widest_bytes = job.keys.dtype.size(), narrowest_bytes = widest_bytes;
  for (const ColumnMove& column : columns_of(job)) {
    const int64_t bytes = column.dtype.size();
    widest_bytes = std::max(widest_bytes, bytes), narrowest_bytes = std::min(narrowest_bytes, bytes);
  }
  widest = static_cast<int>(widest_bytes);
  sector_items = narrowest_bytes < 8 ? 8 : 4;

  // Each subgroup has a counter for each digit, so lone work-items can afford only few digits.
  digit_bits = device.subgroup_size > 1 ? 8 : 4;
  passes = static_cast<int>(divide_up(job.order.bits, digit_bits));
  const auto fit = [&](const RadixTuning::Tile& tile) {
    const bool has_room = device.local_memory_bytes >= 96 << 10;
    threads = std::min({digit_bits == 4 ? 128
                        : has_room      ? tile.group_size
                                        : 256,
                        static_cast<int>(std::bit_floor<unsigned>(device.max_group_size))});
    items = (job.carried.empty() ? tile.bytes_per_item : tile.bytes_per_item_with_values) / std::max(widest, 4);
    const auto local_bytes = [&] {
      const int counters = threads / device.subgroup_size * (digits() + 8) + digits();
      return int64_t{size()} * widest + counters * 4 + most_pieces() * 2 * word.size() + 256;
    };
    while (items > 1 && local_bytes() > device.local_memory_bytes) --items;
  };
  fit(tuning.large);
  const int64_t least = int64_t{tuning.least_large_tiles} * size();
  is_large = job.lines.length >= least && job.lines.size() >= least * device.compute_units;
  if (!is_large) fit(tuning.small);
  per_line = divide_up(job.lines.length, size());
  count = per_line * job.lines.count();
  // Sketches cost a launch and some counting, which short lines and narrow keys would not win back.
  sketches = is_large && job.lines.count() == 1 && digit_bits == 8 && passes >= 6 ? 2 : 0;
}

/// Nearly all runs of random keys fit, though they may start anywhere in a sector.
int DigitTiling::piece_size() const {
  return static_cast<int>(std::min<int64_t>(round_up(size() / digits() * 5 / 4 + sector_items, team_size), 128));
}

void DigitTiling::mix_into(Call& call) const {
  call.mix(items << 16 | widest << 8 | sector_items);
  call.mix(word.id() << 8 | sketches << 4 | digit_bits);
}

}  // namespace treadle::detail

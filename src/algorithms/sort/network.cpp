#include "algorithms/sort/network.hpp"

#include <bit>

#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

void compare_exchange(Value& low, Value& high) {
  const Value least = minimum(low, high);
  high = maximum(low, high);
  low = least;
}

int items_on(const Capabilities& device) {
  return device.subgroup_size > 1 ? network_settings().items : network_settings().items_without_subgroups;
}

/// The preferred size, halved until a group's keys, positions and exchanged words fit local memory.
int fitting_size(const Capabilities& device, DType key, int preferred) {
  const int items = items_on(device);
  const auto fits = [&](int size) {
    constexpr int other_bytes = 256;
    const int64_t slots = size * items + size * items / 32;
    return size <= device.max_group_size &&
           slots * (key.size() + 6) + size / device.subgroup_size * 8 + other_bytes <= device.local_memory_bytes;
  };
  while (preferred > device.subgroup_size && !fits(preferred)) preferred /= 2;
  return preferred;
}

}  // namespace

NetworkSettings& network_settings() {
  static NetworkSettings settings;
  return settings;
}

int Network::longest_line(const Capabilities& device, DType key, int group_size) {
  const NetworkSettings& tuning = network_settings();
  if (device.prefers_tiles) return fitting_size(device, key, group_size) * items_on(device);
  const int64_t fitting = (device.local_memory_bytes >> lane_bits) / (key.size() + 12) - (2 << lane_bits);
  return static_cast<int>(std::bit_floor<uint64_t>(std::min<int64_t>(tuning.longest_on_cpu, fitting)));
}

Network::Network(Call& call, const SortPorts& ports, int longest, int least_lines)
    : ports_(ports), is_tiled_(call.device().capabilities().prefers_tiles) {
  const Capabilities& device = call.device().capabilities();
  const NetworkSettings& tuning = network_settings();
  if (!is_tiled_) {
    rows_ = longest_line(device, ports.order.dtype, 1);
    call.mix(rows_);
    return;
  }
  const auto wanted = static_cast<int>(std::bit_ceil<unsigned>(longest)) * least_lines / items_on(device);
  group_size_ =
      fitting_size(device, ports.order.dtype,
                   std::clamp(wanted, std::max(tuning.least_group_size, device.subgroup_size), tuning.most_group_size));
  slot_bits_ = std::countr_zero<unsigned>(group_size_ * items_on(device));
  spans_subgroups_ = longest > device.subgroup_size * items_on(device);
  call.mix(slot_bits_ << 1 | spans_subgroups_);
}

void merge_odd_even(std::vector<Value>& words, int run) {
  const auto count = static_cast<int>(words.size());
  for (int distance = run; distance > 0; distance /= 2) {
    for (int low = 0; low + distance < count; ++low) {
      const bool is_low = ((low & distance) == 0) == (distance == run);
      if (is_low && low / (2 * run) == (low + distance) / (2 * run))
        compare_exchange(words[low], words[low + distance]);
    }
  }
}

void sort_bitonic(std::vector<Value>& words) {
  for (size_t distance = words.size() / 2; distance > 0; distance /= 2) {
    for (size_t low = 0; low < words.size(); ++low) {
      if ((low & distance) == 0) compare_exchange(words[low], words[low + distance]);
    }
  }
}

Value Rounds::evidence(const SortPorts& ports, const Value& key, const Value& other) {
  if (ports.may_go_bare) return cast(!ports.is_told_by_code(key), uint32);
  // Reals nearly always differ in their highest digit.
  if (ports.order.dtype.kind() == Kind::real) return cast(0, uint32);
  return ports.coder(key) ^ ports.coder(other);
}

Rounds::Rounds(const SortPorts& ports, const Value& evidence, const Value& levels) : ports_(ports), levels_(levels) {
  if (ports.may_go_bare) {
    bit_count_ = where(evidence != 0, 32, 0);
  } else if (ports.order.dtype.kind() == Kind::real) {
    bit_count_ = cast(8 * ports.order.dtype.size(), int32);
  } else {
    bit_count_ = static_cast<int>(8 * evidence.dtype().size()) - cast(clz(evidence | 1), int32);
  }
}

void Rounds::for_each(const std::function<void(const WordOf&)>& body) const {
  const Value positions = cast(where(are_bare(), 1, 1 << levels_), uint32);
  for_(Loop::rolled, 0, maximum(bit_count_, 1), 32 - levels_, [&](Value shift) {
    body([&](const Value& key, const Value& position) {
      const Value code = ports_.coder(key);
      // The mask tells the compiler that the shift is short.
      const Value digit = code >> (cast(shift, code.dtype()) & static_cast<int>(8 * code.dtype().size() - 1));
      return cast(digit, uint32) * positions | (cast(position, uint32) & (positions - 1));
    });
  });
}

}  // namespace treadle::detail

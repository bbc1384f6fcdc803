// The planning of line transforms, and what their two schedules share.

#include "fft/line.hpp"

#include <bit>
#include <cmath>

#include "core/layout.hpp"
#include "fft/settings.hpp"

namespace treadle::detail::fourier {
namespace {

constexpr int largest_prime_radix = 13;
/// The complex64 numbers that local memory serves at once.
constexpr int banks = 16;

/// `count` such factors, or none.
Shape factors_in(int64_t n, int count, int64_t largest, const std::function<bool(int64_t)>& is_allowed) {
  if (count == 1) return n <= largest && is_allowed(n) ? Shape(n) : Shape();
  for (auto factor = static_cast<int64_t>(std::pow(n, 1.0 / count)); factor <= std::min(largest, n); ++factor) {
    if (n % factor != 0 || !is_allowed(factor)) continue;
    Shape rest = factors_in(n / factor, count - 1, factor, is_allowed);
    if (rest.empty()) continue;
    rest.push_back(factor);
    std::rotate(rest.begin(), rest.end() - 1, rest.end());
    return rest;
  }
  return {};
}

Shape radices_for(int64_t length, int64_t largest) {
  return even_factors(length, std::max<int64_t>(largest, largest_prime_radix),
                      [&](int64_t radix) { return radix <= largest || least_factor(radix) == radix; });
}

std::vector<Stage> stages_of(const LinePlan& plan, bool is_reversed) {
  Shape radices = plan.radices;
  if (is_reversed) std::reverse(radices.begin(), radices.end());
  const auto length = static_cast<int>(plan.length);
  std::vector<Stage> stages;
  int done = 1;
  for (const int64_t radix : radices) {
    // A stage has (radix - 1) · done twiddles, so those before it have done - 1.
    stages.push_back(
        {static_cast<int>(radix), static_cast<int>(length / radix), done, is_reversed * length + done - 1});
    done *= stages.back().radix;
  }
  return stages;
}

bool plan_chunks(LinePlan& plan, const Capabilities& device) {
  const FourierSettings& settings = fourier_settings();
  const int bytes =
      plan.samples_lie_across ? device.simd_bytes : std::min(device.simd_bytes, settings.dense_simd_bytes);
  plan.lines = std::clamp(static_cast<int>(bytes / part_of(plan.dtype).size()), 2, 16);
  if (plan.tile_bytes() > std::min(settings.largest_chunk_bytes, device.local_memory_bytes)) return false;
  plan.radices = radices_for(plan.length, settings.chunked_radix);
  return true;
}

/// The pitch at which the lines that a subgroup reaches together lie in different banks.
int pitch_for(const LinePlan& plan) {
  int longest = 0;
  for (const bool is_reversed : {false, plan.is_round_trip}) {
    for (const Stage& stage : stages_of(plan, is_reversed)) {
      const int padding = stage.done < stage.count ? stage.padding() : 0;
      longest = std::max(longest, static_cast<int>(plan.length) + stage.count / stage.done * padding);
    }
  }
  const int step = plan.samples_lie_across || plan.bins_lie_across ? std::max(banks / plan.lines, 1) : plan.workers;
  return longest + ((step - longest) & (banks - 1));
}

bool plan_tiles(LinePlan& plan, const Capabilities& device) {
  const FourierSettings& settings = fourier_settings();
  const auto point_bytes = static_cast<int>(plan.dtype.size());
  if (plan.tile_bytes() > settings.largest_tile_bytes) return false;

  // Work-items share even a short dense line, or none would read next to another.
  const int64_t most_points = settings.butterfly_bytes / point_bytes;
  const bool is_shared = !plan.samples_lie_across && plan.length > 4;
  plan.radices = radices_for(plan.length, std::min(most_points, is_shared ? plan.length / 2 : plan.length));
  const int64_t points = plan.radices[0];
  for (const int64_t radix : plan.radices)
    plan.workers = std::max(plan.workers, static_cast<int>(divide_up(plan.length / radix, points / radix)));

  const bool lies_across = plan.samples_lie_across || plan.bins_lie_across;
  const int least_lines = lies_across ? std::max(settings.least_run_bytes / point_bytes, 1) : 1;
  plan.lines = lies_across ? settings.run_bytes / point_bytes : 1;
  while (plan.tile_bytes() > settings.tile_bytes && plan.lines * point_bytes > settings.short_run_bytes)
    plan.lines /= 2;
  while (plan.lines * plan.workers < settings.least_group_size) plan.lines *= 2;
  for (; plan.lines >= least_lines; plan.lines /= 2) {
    plan.group_size = plan.lines * plan.workers;
    plan.pitch = pitch_for(plan);
    const int64_t local_bytes = int64_t{plan.lines} * plan.pitch * point_bytes;
    const int64_t held_bytes = plan.group_size * points * point_bytes;
    if (plan.group_size > device.max_group_size || local_bytes > device.local_memory_bytes) continue;
    if (held_bytes > settings.largest_tile_bytes) continue;
    constexpr int64_t unit_registers = 64 << 10;
    const int64_t registers = round_up(plan.group_size, 32) * (points * point_bytes / 4 + settings.spare_registers);
    plan.resident_groups = static_cast<int>(
        std::clamp<int64_t>(std::min(unit_registers / registers, device.local_memory_bytes / local_bytes), 1, 16));
    return true;
  }
  return false;
}

}  // namespace

FourierSettings& fourier_settings() {
  static FourierSettings settings;
  return settings;
}

bool is_smooth(int64_t n) {
  for (int factor = 2; factor <= largest_prime_radix; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

Shape even_factors(int64_t n, int64_t largest, const std::function<bool(int64_t)>& is_allowed) {
  Shape factors;
  for (int count = 1; factors.empty(); ++count) factors = factors_in(n, count, largest, is_allowed);
  return factors;
}

std::optional<LinePlan> LinePlan::make(const LineTask& task, const Capabilities& device) {
  LinePlan plan{task};
  if (!(device.prefers_tiles ? plan_tiles : plan_chunks)(plan, device)) return std::nullopt;
  return plan;
}

int Stage::padding() const {
  if (done == 1) return 1 - radix % 2;
  return done * radix < 4 * banks ? 0 : (done - done * radix) & (banks - 1);
}

LineTransform::LineTransform(Call& call, const LinePlan& plan)
    : plan_(plan),
      is_tiled_(call.device().capabilities().prefers_tiles),
      out_(stages_of(plan, false)),
      back_(stages_of(plan, true)) {
  Key key = Key().add("twiddles");
  for (const int64_t radix : plan.radices) key.add(radix);
  twiddles_ = Table(call, key, plan.dtype, [&] {
    Numbers twiddles(2 * plan.length);
    for (const std::vector<Stage>* stages : {&out_, &back_}) {
      for (const auto [radix, count, done, first] : *stages) {
        for (int k = 0; k < (radix - 1) * done; ++k)
          twiddles[first + k] = root_of_unity(int64_t{k / done + 1} * (k % done), int64_t{done} * radix);
      }
    }
    return twiddles;
  });
  call.mix(key.add(plan.lines).add(plan.pitch));
  call.mix(plan.samples_lie_across | plan.bins_lie_across << 1 | plan.is_round_trip << 2);
}

std::pair<Value, Value> divide_by_constant(const Value& dividend, int64_t divisor) {
  const DType dtype = dividend.dtype();
  const Value quotient = cast(cast(dividend, dtype == int32 ? uint32 : uint64) / divisor, dtype);
  return {quotient, dividend - quotient * divisor};
}

}  // namespace treadle::detail::fourier

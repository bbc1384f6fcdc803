// The planning of line transforms, and what their two schedules share.

#include "fft/line.hpp"

#include <bit>
#include <cmath>

#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "fft/settings.hpp"

namespace treadle::detail::fourier {
namespace {

constexpr int largest_prime_radix = 13;
/// A CPU takes one more, up to this. Larger ones would take too long to compile.
constexpr int largest_chunked_prime = 19;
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
  return even_factors(length, std::max<int64_t>(largest, largest_chunked_prime),
                      [&](int64_t radix) { return radix <= largest || least_factor(radix) == radix; });
}

Stages stages_for(const LinePlan& plan, bool is_back) {
  if (!is_back) return stages_of(plan.radices, 0);
  Shape reversed = plan.radices;
  std::reverse(reversed.begin(), reversed.end());
  return stages_of(plan.row_radices.empty() ? reversed : plan.row_radices, static_cast<int>(element_count(reversed)));
}

/// Folds the line into the matrix that takes the fewest passes over whole vectors. Returns the share of lanes in use.
double fold(LinePlan& plan) {
  const int largest_radix = fourier_settings().chunked_radix;
  double least_cost = INFINITY, share = 0;
  for (int64_t height = 2; height * height <= 8 * plan.length; ++height) {
    const int64_t width = plan.length / height;
    if (height * width != plan.length || width == 1 || width > 16 * height) continue;
    const Shape down = radices_for(height, largest_radix), along = radices_for(width, largest_radix);
    const auto columns = static_cast<double>(height * round_up(width, plan.lanes));
    const auto rows = static_cast<double>(width * round_up(height, plan.lanes));
    const auto passes = [](const Shape& radices) { return static_cast<double>(radices.size()) + 3; };
    const double cost = columns * passes(down) + rows * passes(along) + static_cast<double>(height + width);
    if (cost >= least_cost) continue;
    least_cost = cost, share = 2 * static_cast<double>(plan.length) / (columns + rows);
    plan.radices = down, plan.row_radices = along;
  }
  return share;
}

bool plan_chunks(LinePlan& plan, const Capabilities& device) {
  const FourierSettings& settings = fourier_settings();
  plan.lanes = std::clamp(static_cast<int>(device.simd_bytes / real_type(plan.dtype).size()), 2, 16);
  // Padding takes the rest of local memory.
  const int64_t room = std::min(settings.largest_chunk_bytes, device.local_memory_bytes / 4 * 3);
  const bool is_dense = !plan.samples_lie_across && !plan.bins_lie_across;
  if (is_dense && plan.length >= settings.shortest_fold && 2 * plan.tile_bytes() <= room) {
    // Narrower vectors that are full beat wide ones that are half empty.
    const double least_share = plan.length < settings.long_fold ? 0.9 : 0.7;
    for (LinePlan folded = plan; folded.lanes >= std::max(plan.lanes / 2, 2); folded.lanes /= 2) {
      if (fold(folded) < least_share) continue;
      plan = folded;
      return true;
    }
  }

  plan.radices = radices_for(plan.length, settings.chunked_radix);
  plan.lines = plan.lanes;
  if (plan.tile_bytes() > room) return false;
  while (!is_dense && plan.lines * plan.dtype.size() < settings.chunk_run_bytes &&
         2 * plan.tile_bytes() <= std::min(settings.chunk_bytes, room))
    plan.lines *= 2;
  return true;
}

/// The pitch at which the lines that a subgroup reaches together lie in different banks.
int pitch_for(const LinePlan& plan) {
  int longest = 0;
  for (const bool is_reversed : {false, plan.transforms > 1}) {
    for (const Stage& stage : stages_for(plan, is_reversed)) {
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

  const int most_bytes = plan.fields > 1 ? settings.joint_butterfly_bytes : settings.butterfly_bytes;
  int64_t most_points = std::max(most_bytes / point_bytes / plan.fields, 4);
  const int64_t mirrored = settings.mirrored_radix;
  if (plan.untangle == Untangle::before_store && plan.length <= mirrored * mirrored * mirrored)
    most_points = std::min(most_points, mirrored);
  // Work-items share even a short dense line, or none would read next to another.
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
    const int64_t held_bytes = points * plan.fields * point_bytes;
    if (plan.group_size > device.max_group_size || local_bytes > device.local_memory_bytes) continue;
    if (plan.group_size * held_bytes > settings.largest_tile_bytes) continue;
    constexpr int64_t unit_registers = 64 << 10;
    const int64_t registers = round_up(plan.group_size, 32) * (held_bytes / 4 + settings.spare_registers);
    plan.resident_groups = static_cast<int>(
        std::clamp<int64_t>(std::min(unit_registers / registers, device.local_memory_bytes / local_bytes), 1, 16));
    return true;
  }
  return false;
}

/// The twiddles between a folded line's columns and its rows, laid out as the Sheet of the transposed matrix.
Numbers fold_twiddles(int64_t height, int64_t width, int lanes) {
  const Numbers roots = powers_of_root(height * width, 1, height * width);
  Numbers twiddles(round_up(height, lanes) * width);
  auto* parts = reinterpret_cast<long double*>(twiddles.data());
  for (int64_t k = 0; k < height; ++k) {
    for (int64_t j = 0; j < width; ++j) {
      long double* part = parts + (k / lanes * width + j) * 2 * lanes + k % lanes;
      part[0] = roots[k * j].real(), part[lanes] = roots[k * j].imag();
    }
  }
  return twiddles;
}

}  // namespace

FourierSettings& fourier_settings() {
  static FourierSettings settings;
  return settings;
}

int64_t rough_part(int64_t n) {
  for (int factor = 2; factor <= largest_prime_radix; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n;
}

bool is_smooth(int64_t n) { return rough_part(n) == 1; }

bool is_smooth_for(const Capabilities& device, int64_t n) {
  return rough_part(n) <= (device.prefers_tiles ? 1 : largest_chunked_prime);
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

Stages stages_of(const Shape& radices, int first_twiddle) {
  const auto length = static_cast<int>(element_count(radices));
  Stages stages;
  int done = 1;
  for (const int64_t radix : radices) {
    // A stage has (radix - 1) · done twiddles, so those before it have done - 1.
    stages.push_back({static_cast<int>(radix), static_cast<int>(length / radix), done, first_twiddle + done - 1});
    done *= stages.back().radix;
  }
  return stages;
}

int Stage::padding() const {
  if (done == 1) return 1 - radix % 2;
  return done * radix < 4 * banks ? 0 : (done - done * radix) & (banks - 1);
}

LineTransform::LineTransform(Call& call, const LinePlan& plan)
    : plan_(plan), out_(stages_for(plan, false)), back_(stages_for(plan, true)) {
  const int64_t height = element_count(plan.radices), width = plan.length / height;
  Key key = Key().add("twiddles").add(width);
  for (const Stages* stages : {&out_, &back_}) {
    for (const Stage& stage : *stages) key.add(stage.radix);
  }
  twiddles_ = Table(call, key.add(out_.size()), plan.dtype, [&] {
    Numbers twiddles(height + std::max(height, width));
    for (const Stages* stages : {&out_, &back_}) {
      for (const auto [radix, count, done, first] : *stages) {
        for (int k = 0; k < (radix - 1) * done; ++k)
          twiddles[first + k] = root_of_unity(int64_t{k / done + 1} * (k % done), int64_t{done} * radix);
      }
    }
    return twiddles;
  });
  if (width > 1) {
    fold_twiddles_ = Table(call, Key().add("fold").add(height).add(width).add(plan.lanes), plan.dtype,
                           [&] { return fold_twiddles(height, width, plan.lanes); });
  }
  if (plan.untangle != Untangle::never) {
    untangling_ = Table(call, Key().add("untangling").add(plan.length), plan.dtype, [&] {
      Numbers factors = powers_of_root(2 * plan.length, 1, plan.length + 1);
      for (auto& factor : factors) factor = {(1 + factor.imag()) / 2, -factor.real() / 2};
      return factors;
    });
  }
  call.mix(key.add(plan.lines)
               .add(plan.lanes)
               .add(plan.pitch)
               .add(plan.transforms)
               .add(plan.fields)
               .add(plan.has_plain_hooks));
  call.mix(plan.samples_lie_across | plan.bins_lie_across << 1 | static_cast<int>(plan.untangle) << 2);
}

void LineTransform::operator()(const Value& present, const HooksOfLine& hooks) const {
  if (plan_.lanes == 0) return trace_tiled(present, hooks);
  plan_.row_radices.empty() ? trace_chunked(present, hooks) : trace_folded(hooks);
}

std::pair<Value, Value> divide_by_constant(const Value& dividend, int64_t divisor) {
  const DType dtype = dividend.dtype();
  const Value quotient = cast(cast(dividend, dtype == int32 ? uint32 : uint64) / divisor, dtype);
  return {quotient, dividend - quotient * divisor};
}

}  // namespace treadle::detail::fourier

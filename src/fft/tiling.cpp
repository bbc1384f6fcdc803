#include "fft/tiling.hpp"

#include "array/settings.hpp"
#include "core/layout.hpp"
#include "fft/settings.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/group.hpp"

namespace treadle::detail::fourier {
namespace {

Digits digits_of_lines(const Digits& digits, int position, bool is_reordered, int64_t size, int64_t bins) {
  Digits others, merged;
  for (int k = 0; k < digits.size(); ++k) {
    if (k == position || digits[k].extent == 1) continue;
    others.push_back({digits[k].extent, digits[k].stride, is_reordered ? digits[k].bin_stride : digits[k].stride});
  }
  std::ranges::sort(others, {}, &Digit::bin_stride);
  for (const Digit& digit : others) {
    Digit* last = merged.empty() ? nullptr : &merged.back();
    if (last != nullptr && last->extent * last->stride == digit.stride &&
        last->extent * last->bin_stride == digit.bin_stride) {
      last->extent *= digit.extent;
    } else {
      merged.push_back(digit);
    }
  }
  // The extent of a leading batch is known only at run time, so all batches share their kernels.
  if (merged.empty() || merged.back().extent * merged.back().stride != size) merged.push_back({1, size, bins});
  return merged;
}

}  // namespace

TileLoop::TileLoop(Call& call, const LinePlan& plan, int64_t tiles, int64_t repeats, int64_t least_tiles)
    : is_chunked_(plan.lanes > 0), groups_(tiles) {
  if (!is_chunked_) return;
  const int64_t fair_share = divide_up(tiles, 4 * int64_t{call.device().capabilities().compute_units});
  const int64_t per_group =
      std::max(std::min(fourier_settings().stretch_bytes / (plan.tile_bytes() * repeats), fair_share), least_tiles);
  groups_ = divide_up(tiles, per_group);
  tiles_ = call.integer(tiles), per_group_ = call.integer(per_group);
}

void TileLoop::for_each(const std::function<void(const Value&, const Value&)>& body, int64_t lead) const {
  if (!is_chunked_) return body(group_index(), group_index());
  const Value begin = group_index() * per_group_(), end = minimum(begin + per_group_(), tiles_());
  for_(Loop::rolled, begin, end, [&](Value tile) { body(tile, minimum(tile + lead, end - 1)); });
}

Tiling::Tiling(Call& call, const LinePlan& plan, const Digits& digits, int position, bool is_reordered)
    : per_tile_(plan.lines),
      index_type_(call.size() < INT32_MAX / 2 && !settings().wide_indices && plan.lanes == 0 ? int32 : int64),
      digits_(digits_of_lines(digits, position, is_reordered, call.size(),
                              call.size() / plan.length * (plan.untangle != Untangle::never) + call.size())),
      run_(digits_[0].extent) {
  for (const Digit& digit : digits_)
    call.mix(Key().add(digit.stride).add(digit.bin_stride).add(&digit == &digits_.back() ? 0 : digit.extent));
  if (plan.lanes > 0 && digits_.size() > 1 && 2 * run_ >= plan.lanes) run_ = round_up(run_, per_tile_);
  const int64_t count = call.size() / digits[position].extent / digits_[0].extent * run_;
  count_ = call.integer(count, index_type_);
  // Less than the last is not worth another thread.
  loop_ = {call, plan, divide_up(count, per_tile_), 1, divide_up(int64_t{32} << 10, plan.tile_bytes())};
}

Value Tiling::present(const Value& tile) const {
  if (digits_.size() == 1 || !keeps_to_runs()) return cast(minimum(count_() - first(tile), per_tile_), int32);
  if (run_ == digits_[0].extent) return cast(per_tile_, int32);
  return cast(minimum(digits_[0].extent - divide_by_constant(first(tile), run_).second, per_tile_), int32);
}

Value Tiling::start(const Value& tile, const Value& line, int64_t Digit::*stride) const {
  // Within one run, the lines share the divisions.
  const bool is_even = keeps_to_runs();
  Value rest = is_even ? first(tile) : first(tile) + line,
        start = cast(is_even ? line : Value(0), int64) * (digits_[0].*stride);
  for (size_t k = 0; k + 1 < digits_.size(); ++k) {
    const auto [quotient, remainder] = divide_by_constant(rest, k == 0 ? run_ : digits_[k].extent);
    start = start + cast(remainder, int64) * (digits_[k].*stride);
    rest = quotient;
  }
  return start + cast(rest, int64) * (digits_.back().*stride);
}

std::vector<Value> flat_indices(const Value& start, int64_t stride, const Comb& comb) {
  std::vector<Value> indices = {start + cast(comb.first, int64) * stride};
  for (int q = 1; q < comb.count; ++q) indices.push_back(indices[0] + stride * q * comb.step);
  return indices;
}

void prefetch_elements(const Port& port, int64_t size, const Value& flat, bool is_read) {
  for (const Call::ElementArray& found : port.call->element_arrays(port.space)) {
    if (found.array->is_contiguous && found.array->size == size && found.is_read == is_read)
      prefetch(View(found.argument.address(), {port.call->count(port.space)})[flat]);
  }
}

}  // namespace treadle::detail::fourier

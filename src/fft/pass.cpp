#include "fft/pass.hpp"

#include "array/settings.hpp"
#include "core/layout.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/group.hpp"

namespace treadle::detail::fourier {
namespace {

LineTask task_for(int64_t length, DType dtype, bool samples_lie_across, bool bins_lie_across, bool is_round_trip) {
  if (is_smooth(length)) return {length, dtype, samples_lie_across, bins_lie_across, is_round_trip};
  return {chirp_period(length), dtype, samples_lie_across, samples_lie_across, true};
}

/// The digits that number the lines of a pass, fastest first. Lines that are neighbours in the spectrum are
/// neighbours here.
class Lines {
 public:
  Lines(Call& call, const Digits& digits, int position, bool is_reordered, int per_tile)
      : per_tile_(per_tile), index_type_(call.size() < INT32_MAX / 2 && !settings().wide_indices ? int32 : int64) {
    Digits others;
    for (int k = 0; k < digits.size(); ++k) {
      if (k == position || digits[k].extent == 1) continue;
      others.push_back({digits[k].extent, digits[k].stride, is_reordered ? digits[k].bin_stride : digits[k].stride});
    }
    std::ranges::sort(others, {}, &Digit::bin_stride);
    for (const Digit& digit : others) {
      Digit* last = digits_.empty() ? nullptr : &digits_.back();
      if (last != nullptr && last->extent * last->stride == digit.stride &&
          last->extent * last->bin_stride == digit.bin_stride) {
        last->extent *= digit.extent;
      } else {
        digits_.push_back(digit);
      }
    }
    // The extent of a leading batch is known only at run time, so all batches share their kernels.
    if (digits_.empty() || digits_.back().extent * digits_.back().stride != call.size())
      digits_.push_back({1, call.size(), call.size()});
    for (const Digit& digit : digits_) {
      call.mix(Key().add(digit.stride).add(digit.bin_stride).add(&digit == &digits_.back() ? 0 : digit.extent));
    }
    const int64_t count = call.size() / digits[position].extent;
    tiles = divide_up(count, per_tile);
    count_ = call.integer(count, index_type_);
  }

  // While tracing.
  Value present() const {
    if (digits_.size() > 1 && digits_[0].extent % per_tile_ == 0) return cast(per_tile_, int32);
    return cast(minimum(count_() - first(), per_tile_), int32);
  }
  /// The flat index of the first point of one of the tile's lines, by one of the two strides.
  Value start(const Value& line, int64_t Digit::*stride) const {
    // If a tile lies within one run of the fastest digit, its lines share the divisions.
    const bool is_even = digits_.size() == 1 || digits_[0].extent % per_tile_ == 0;
    Value rest = is_even ? first() : first() + line,
          start = cast(is_even ? line : Value(0), int64) * (digits_[0].*stride);
    for (size_t k = 0; k + 1 < digits_.size(); ++k) {
      const auto [quotient, remainder] = divide_by_constant(rest, digits_[k].extent);
      start = start + cast(remainder, int64) * (digits_[k].*stride);
      rest = quotient;
    }
    return start + cast(rest, int64) * (digits_.back().*stride);
  }

  int64_t tiles;

 private:
  Value first() const { return cast(group_index(), index_type_) * per_tile_; }

  int per_tile_;
  DType index_type_;
  Digits digits_;
  Call::ScalarArgument count_{};
};

/// The flat index of each point of a comb, as a constant distance from the first.
std::vector<Value> flat_indices(const Value& start, int64_t stride, const Comb& comb) {
  std::vector<Value> indices = {start + cast(comb.first, int64) * stride};
  for (int q = 1; q < comb.count; ++q) indices.push_back(indices[0] + stride * q * comb.step);
  return indices;
}

/// Bluestein's algorithm: makes the hooks of a round trip at a smooth length from those of a transform of any other.
class Chirps {
 public:
  Chirps(Call& call, int64_t length, DType dtype)
      : length_(static_cast<int>(length)),
        chirp_(call, Key().add("chirp").add(length), dtype, [&] { return chirp(length); }),
        response_(call, Key().add("response").add(length), dtype, [&] { return chirp_response(length); }) {}

  Hooks around(const Hooks& inner) const {
    return {[=, this](const Comb& comb) { return load(inner, comb); },
            [this](const Comb& comb, Points& points) {
              for (int q = 0; q < comb.count; ++q) points[q] = (points[q] * response_[comb[q]]).conjugate();
            },
            [=, this](const Comb& comb, Points& points) { store(inner, comb, points); }};
  }

 private:
  /// How many points of a comb lie within the line for certain. One more may.
  int certain(const Comb& comb) const { return std::min(length_ / comb.step, comb.count); }

  Points load(const Hooks& inner, const Comb& comb) const {
    const int count = certain(comb);
    Points points = count > 0 ? inner.load({comb.first, comb.step, count}) : Points();
    for (int q = 0; q < count; ++q) points[q] = points[q] * chirp_[comb[q]];
    const Value position = minimum(comb[count], length_ - 1), is_inside = comb[count] < length_;
    const Point last = inner.load({position, length_, 1})[0] * chirp_[position];
    points.push_back({where(is_inside, last.re, 0), where(is_inside, last.im, 0)});
    const Value zero = cast(0, last.re.dtype());
    points.resize(comb.count, {zero, zero});
    return points;
  }

  void store(const Hooks& inner, const Comb& comb, const Points& points) const {
    const int count = certain(comb);
    Points bins;
    for (int q = 0; q < count; ++q) bins.push_back(points[q].conjugate() * chirp_[comb[q]]);
    if (count > 0) inner.store({comb.first, comb.step, count}, bins);
    if_(comb[count] < length_, [&] {
      Points last = {points[count].conjugate() * chirp_[comb[count]]};
      inner.store({comb[count], length_, 1}, last);
    });
  }

  int length_;
  Table chirp_, response_;
};

}  // namespace

bool fits_one_pass(int64_t length, bool lies_across, DType dtype, const Capabilities& device) {
  return length <= device.local_memory_bytes &&
         LinePlan::make(task_for(length, dtype, lies_across, lies_across, true), device);
}

void Sweep::launch(const Code& from, const Code& to) const {
  const Digit& digit = digits[position];
  const bool is_turn = kind == Kind::turn, reaches_bins = is_turn || kind == Kind::finish;
  const bool moves = kind == Kind::finish && std::ranges::any_of(digits, [](const Digit& d) { return d.rest > 1; });
  const int64_t bin_stride = reaches_bins ? digit.bin_stride : digit.stride;

  Call call(label, shape);
  const Port in = call.source(from), out = moves ? call.sink(to, {stored_type}, shape) : call.sink(to, {stored_type});
  const Port factor = is_turn ? call.source(*response, shape) : Port();
  const Capabilities& device = call.device().capabilities();
  const LinePlan plan =
      LinePlan::make(task_for(digit.extent, dtype, digit.stride > 1, bin_stride > 1, is_turn), device).value();
  const LineTransform transform(call, plan);
  const Lines lines(call, digits, position, reaches_bins, plan.lines);
  std::optional<Chirps> chirps;
  if (plan.length != digit.extent) chirps.emplace(call, digit.extent, dtype);
  std::optional<Roots> roots;
  if (digit.rest > 1) roots.emplace(call, digit.extent * digit.rest, dtype);

  // The inverse is the conjugate of the transform of the conjugate, so both directions share their kernels.
  const DType part = part_of(dtype);
  const Scalar numbers[] = {Scalar(is_inverse && !is_turn ? -1.0 : 1.0).astype(part), Scalar(scale).astype(part),
                            Scalar(is_inverse ? -scale : scale).astype(part)};
  const auto sign = call.scalar(numbers[0]), real_scale = call.scalar(numbers[1]), imag_scale = call.scalar(numbers[2]);
  call.mix(Key().add(digit.extent).add(digit.stride).add(bin_stride).add(digit.rest).add(stored_type.id()));
  call.mix(is_turn | (kind == Kind::step_back && roots) << 1);

  const auto hooks_of = [&](const Value& line) {
    const Value start = lines.start(line, &Digit::stride), bin_start = lines.start(line, &Digit::bin_stride);
    const auto twiddle_for_rest = [&, start](const Comb& comb, Points& points) {
      const Value within = divide_by_constant(start, digit.stride).second;
      const Value column = divide_by_constant(within, digit.stride / digit.rest).first;
      const Point common = (*roots)[column * comb.first];
      twiddle(
          points, [&](int q) { return (*roots)[column * (q * comb.step)]; }, &common);
    };
    Hooks hooks;
    hooks.load = [&, start, twiddle_for_rest](const Comb& comb) {
      Points points;
      for (const Value& flat : flat_indices(start, digit.stride, comb)) {
        const Point point = Point::of(cast(in.at(flat), dtype));
        points.push_back({point.re, point.im * sign()});
      }
      if (roots && kind == Kind::step_back) twiddle_for_rest(comb, points);
      return points;
    };
    hooks.middle = [&, bin_start](const Comb& comb, Points& points) {
      const std::vector<Value> flats = flat_indices(bin_start, bin_stride, comb);
      for (int q = 0; q < comb.count; ++q) {
        const Value value = factor.at(flats[q]);
        const bool is_complex = value.dtype().kind() == treadle::Kind::complex;
        points[q] =
            (is_complex ? points[q] * Point::of(cast(value, dtype)) : points[q].scaled(cast(value, part))).conjugate();
      }
    };
    hooks.store = [&, start, bin_start, twiddle_for_rest](const Comb& comb, Points& points) {
      if (roots && kind == Kind::step) twiddle_for_rest(comb, points);
      const std::vector<Value> flats =
          is_turn ? flat_indices(start, digit.stride, comb) : flat_indices(bin_start, bin_stride, comb);
      for (int q = 0; q < comb.count; ++q) {
        const Value re = points[q].re * real_scale();
        out.at(flats[q], {stored_type == part ? re : complex(re, points[q].im * imag_scale())});
      }
    };
    return chirps ? chirps->around(hooks) : hooks;
  };
  call.launch(transform.grid("fft", lines.tiles), [&] { transform(lines.present(), hooks_of); });
}

}  // namespace treadle::detail::fourier

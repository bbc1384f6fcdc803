#include "fft/pass.hpp"

#include "treadle/lang/control.hpp"

namespace treadle::detail::fourier {
namespace {

LineTask task_for(int64_t length, DType dtype, bool samples_lie_across, bool bins_lie_across, bool is_round_trip) {
  if (is_smooth(length)) return {length, dtype, samples_lie_across, bins_lie_across, is_round_trip ? 2 : 1};
  return {chirp_period(length), dtype, samples_lie_across, samples_lie_across, 2};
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
            [this](int, const Comb& comb, Points& points) {
              for (int q = 0; q < comb.count; ++q) points[q] = (points[q] * response_[comb[q]]).conjugate();
            },
            [=, this](const Comb& comb, Points& points) { store(inner, comb, points); },
            [=, this](const Value& position) { inner.prefetch_load(minimum(position, length_ - 1)); },
            [=, this](const Value& position) { inner.prefetch_store(minimum(position, length_ - 1)); }};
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

/// The twiddles between a digit and the faster ones of its axis, whose value is the line's column: w^(column · k).
class RestTwiddles {
 public:
  RestTwiddles(Call& call, const Digit& digit, const LinePlan& plan, const Tiling& tiling)
      : digit_(digit), roots_(digit.extent * digit.rest, plan.dtype, call.device()), lines_(plan.lines) {
    roots_.add_to(call);
    // A CPU cannot afford a look-up for each lane. Its lines have one column, or else consecutive ones.
    const int64_t inner = digit.stride / digit.rest;
    follows_first_line_ = plan.lanes > 0 && tiling.keeps_to_runs() && (inner == 1 || inner % lines_ == 0);
    if (!follows_first_line_ || inner > 1) return;
    const int64_t n = digit.extent * digit.rest;
    steps_.emplace(call, Key().add("steps").add(n).add(digit.extent).add(lines_), plan.dtype, [&] {
      Numbers steps(digit.extent * lines_);
      for (int64_t k = 0; k < std::ssize(steps); ++k) steps[k] = root_of_unity(k / lines_ * (k % lines_) % n, n);
      return steps;
    });
  }

  /// Takes the flat indices at which the line starts, and the first line of its tile.
  void apply(const Value& line, const Value& start, const Value& first_start, const Comb& comb, Points& points) const {
    const Value within = divide_by_constant(follows_first_line_ ? first_start : start, digit_.stride).second;
    const Value column = divide_by_constant(within, digit_.stride / digit_.rest).first;
    Point common = roots_[column * comb.first];
    if (steps_) common = common * (*steps_)[comb.first * lines_ + line];
    twiddle(
        points, [&](int q) { return roots_[column * (q * comb.step)]; }, &common);
  }

 private:
  const Digit& digit_;
  Roots roots_;
  int lines_;
  bool follows_first_line_;
  std::optional<Table> steps_;
};

}  // namespace

bool fits_one_pass(int64_t length, bool lies_across, DType dtype, const Capabilities& device) {
  return length <= device.local_memory_bytes &&
         LinePlan::make(task_for(length, dtype, lies_across, lies_across, true), device);
}

void Sweep::launch(const Code& from, const Code& to) const {
  const Digit& digit = digits[position];
  const bool is_turn = kind == Kind::turn, reaches_bins = is_turn || kind == Kind::finish;
  const bool moves = half_spectrum != nullptr || std::ranges::any_of(digits, [](const Digit& d) { return d.rest > 1; });
  const int64_t bin_stride = reaches_bins ? digit.bin_stride : digit.stride;

  const bool loads_bins = half_spectrum != nullptr && is_inverse, stores_bins = kind == Kind::finish && !loads_bins;
  const Shape& bin_shape = half_spectrum != nullptr ? *half_spectrum : shape;

  Call call(label, shape);
  const Port in = loads_bins ? call.source(from, bin_shape) : call.source(from);
  const Port out = stores_bins && moves ? call.sink(to, {stored_type}, bin_shape) : call.sink(to, {stored_type});
  const Port factor = is_turn ? call.source(*response, shape) : Port();
  LineTask task = task_for(digit.extent, dtype, digit.stride > 1, bin_stride > 1, is_turn);
  if (half_spectrum != nullptr) task.untangle = loads_bins ? Untangle::after_load : Untangle::before_store;
  const LinePlan plan = LinePlan::make(task, call.device().capabilities()).value();
  const LineTransform transform(call, plan);
  const Tiling tiling(call, plan, digits, position, reaches_bins);
  std::optional<Chirps> chirps;
  if (plan.length != digit.extent) chirps.emplace(call, digit.extent, dtype);
  std::optional<RestTwiddles> rest;
  if (digit.rest > 1) rest.emplace(call, digit, plan, tiling);

  // The inverse is the conjugate of the transform of the conjugate, so both directions share their kernels.
  const DType part = part_of(dtype);
  const Scalar numbers[] = {Scalar(is_inverse && !is_turn ? -1.0 : 1.0).astype(part), Scalar(scale).astype(part),
                            Scalar(is_inverse ? -scale : scale).astype(part)};
  const auto sign = call.scalar(numbers[0]), real_scale = call.scalar(numbers[1]), imag_scale = call.scalar(numbers[2]);
  call.mix(Key().add(digit.extent).add(digit.stride).add(bin_stride).add(digit.rest).add(stored_type.id()));
  call.mix(is_turn | (kind == Kind::step_back && rest) << 1);

  const auto hooks_of = [&](const Value& tile, const Value& next, const Value& line) {
    const Value start = tiling.start(tile, line), bin_start = tiling.start(tile, line, &Digit::bin_stride);
    const auto twiddle_for_rest = [&, line, start](const Comb& comb, Points& points) {
      rest->apply(line, start, tiling.start(tile, 0), comb, points);
    };
    const Value load_start = loads_bins ? bin_start : start, store_start = stores_bins ? bin_start : start;
    const int64_t load_stride = loads_bins ? bin_stride : digit.stride;
    const int64_t store_stride = stores_bins ? bin_stride : digit.stride;
    Hooks hooks;
    hooks.load = [&, load_start, load_stride, twiddle_for_rest](const Comb& comb) {
      Points points;
      for (const Value& flat : flat_indices(load_start, load_stride, comb)) {
        const Point point = Point::of(cast(in.at(flat), dtype));
        points.push_back({point.re, point.im * sign()});
      }
      if (rest && kind == Kind::step_back) twiddle_for_rest(comb, points);
      return points;
    };
    hooks.middle = [&, bin_start](int, const Comb& comb, Points& points) {
      const std::vector<Value> flats = flat_indices(bin_start, bin_stride, comb);
      for (int q = 0; q < comb.count; ++q) {
        const Value value = factor.at(flats[q]);
        const bool is_complex = value.dtype().kind() == treadle::Kind::complex;
        points[q] =
            (is_complex ? points[q] * Point::of(cast(value, dtype)) : points[q].scaled(cast(value, part))).conjugate();
      }
    };
    hooks.store = [&, store_start, store_stride, twiddle_for_rest](const Comb& comb, Points& points) {
      if (rest && kind == Kind::step) twiddle_for_rest(comb, points);
      const std::vector<Value> flats = flat_indices(store_start, store_stride, comb);
      for (int q = 0; q < comb.count; ++q) {
        const Value re = points[q].re * real_scale();
        out.at(flats[q], {stored_type == part ? re : complex(re, points[q].im * imag_scale())});
      }
    };
    hooks.prefetch_load = [&, line, load_stride](const Value& j) {
      const Value first = tiling.start(next, line, loads_bins ? &Digit::bin_stride : &Digit::stride);
      prefetch_elements(in, element_count(loads_bins ? bin_shape : shape), first + j * load_stride, true);
    };
    hooks.prefetch_store = [&, store_start, store_stride](const Value& j) {
      prefetch_elements(out, element_count(stores_bins ? bin_shape : shape), store_start + j * store_stride, false);
    };
    return chirps ? chirps->around(hooks) : hooks;
  };
  call.launch(transform.grid("fft", tiling.groups()), [&] {
    tiling.for_each_tile([&](const Value& tile, const Value& next) {
      transform(tiling.present(tile), [&](const Value& line) { return hooks_of(tile, next, line); });
    });
  });
}

}  // namespace treadle::detail::fourier

#include "fft/pass.hpp"

#include "array/expression.hpp"
#include "core/promotion.hpp"
#include "fft/chirps.hpp"
#include "fft/short_rows.hpp"

namespace treadle::detail::fourier {
namespace {

LineTask task_for(int64_t length, DType dtype, bool samples_lie_across, bool bins_lie_across, bool is_round_trip,
                  const Capabilities& device) {
  if (is_smooth_for(device, length)) return {length, dtype, samples_lie_across, bins_lie_across, is_round_trip ? 2 : 1};
  return {chirp_period(length), dtype, samples_lie_across, samples_lie_across, 2};
}

/// Whether this is an array in memory, and so runs no code of a user's.
bool is_plain(const Code& code) { return unwrap(borrow(code))->form == Code::Form::stored; }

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

/// A sweep with its codes bound.
class Pass {
 public:
  Pass(const Sweep& sweep, const Code& from, const Code& to)
      : sweep_(sweep),
        digit_(sweep.digits[sweep.position]),
        is_turn_(sweep.kind == Sweep::Kind::turn),
        has_plain_hooks_(is_plain(from) && is_plain(to) && (!is_turn_ || is_plain(*sweep.response))),
        call_(sweep.label, sweep.shape),
        in_(bind_source(from)),
        out_(bind_sink(to)),
        response_(is_turn_ ? End{call_.source(*sweep.response, sweep.shape), &Digit::bin_stride} : End()),
        plan_(LinePlan::make(task(call_.device().capabilities()), call_.device().capabilities()).value()),
        transform_(call_, plan_),
        tiling_(call_, plan_, sweep.digits, sweep.position, reaches_bins()) {
    if (plan_.length != digit_.extent) chirps_.emplace(call_, digit_.extent, sweep.dtype);
    if (digit_.rest > 1) rest_.emplace(call_, digit_, plan_, tiling_);
    // The inverse is the conjugate of the transform of the conjugate, so both directions share their kernels.
    const auto number = [&](double value) { return call_.scalar(Scalar(value).astype(real_type(sweep.dtype))); };
    sign_ = number(sweep.is_inverse && !is_turn_ ? -1 : 1);
    real_scale_ = number(sweep.scale), imag_scale_ = number(sweep.is_inverse ? -sweep.scale : sweep.scale);
    call_.mix(Key().add(digit_.extent).add(digit_.stride).add(bin_stride()).add(digit_.rest));
    const bool twiddles_first = sweep.kind == Sweep::Kind::step_back && rest_;
    call_.mix(Key().add(sweep.stored_type.id()).add(is_turn_ | twiddles_first << 1 | starts() << 2));
  }

  void launch() {
    call_.launch(transform_.grid("fft", tiling_.loop().groups()), [&] {
      tiling_.loop().for_each([&](const Value& tile, const Value& next) {
        transform_(tiling_.present(tile), [&](const Value& line) {
          const Hooks own = hooks({tile, next, line});
          return chirps_ ? chirps_->around(own) : own;
        });
      });
    });
  }

 private:
  /// Code, the strides by which it is reached, and the size of its space.
  struct End {
    Port port;
    int64_t Digit::*stride = &Digit::stride;
    int64_t size = 0;
  };
  struct Place {
    Value tile, next_tile, line;
  };

  bool loads_bins() const { return sweep_.half_spectrum != nullptr && sweep_.is_inverse; }
  bool starts() const { return sweep_.kind == Sweep::Kind::start; }
  bool reaches_bins() const { return is_turn_ || starts() || sweep_.kind == Sweep::Kind::finish; }
  int64_t bin_stride() const { return reaches_bins() ? digit_.bin_stride : digit_.stride; }

  End bind_source(const Code& from) {
    if (starts()) return {call_.source(from, sweep_.shape), &Digit::bin_stride, call_.size()};
    if (!loads_bins()) return {call_.source(from), &Digit::stride, call_.size()};
    return {call_.source(from, *sweep_.half_spectrum), &Digit::bin_stride, element_count(*sweep_.half_spectrum)};
  }

  End bind_sink(const Code& to) {
    const bool moves =
        sweep_.kind == Sweep::Kind::finish && (is_split(sweep_.digits) || sweep_.half_spectrum != nullptr);
    if (!moves || loads_bins()) return {call_.sink(to, {sweep_.stored_type}), &Digit::stride, call_.size()};
    const Shape& shape = sweep_.half_spectrum != nullptr ? *sweep_.half_spectrum : sweep_.shape;
    return {call_.sink(to, {sweep_.stored_type}, shape), &Digit::bin_stride, element_count(shape)};
  }

  LineTask task(const Capabilities& device) const {
    LineTask task = task_for(digit_.extent, sweep_.dtype, digit_.stride > 1, bin_stride() > 1, is_turn_, device);
    if (starts()) std::swap(task.samples_lie_across, task.bins_lie_across);
    if (sweep_.half_spectrum != nullptr) task.untangle = loads_bins() ? Untangle::after_load : Untangle::before_store;
    task.has_plain_hooks = has_plain_hooks_;
    return task;
  }

  Hooks hooks(const Place& place) const {
    const auto start_in = [&](const End& end) { return tiling_.start(place.tile, place.line, end.stride); };
    const Value from = start_in(in_), to = start_in(out_), bins = start_in(response_);
    return {
        [=, this](const Comb& comb) { return load(place, from, comb); },
        [=, this](int, const Comb& comb, Points& points) { respond(bins, comb, points); },
        [=, this](const Comb& comb, Points& points) { store(place, to, comb, points); },
        [=, this](const Value& j) {
          const Value next = tiling_.start(place.next_tile, place.line, in_.stride);
          prefetch_elements(in_.port, in_.size, next + j * (digit_.*in_.stride), true);
        },
        [=, this](const Value& j) { prefetch_elements(out_.port, out_.size, to + j * (digit_.*out_.stride), false); }};
  }

  Points load(const Place& place, const Value& start, const Comb& comb) const {
    Points points;
    for (const Value& flat : flat_indices(start, digit_.*in_.stride, comb)) {
      const Point point = Point::of(cast(in_.port.at(flat), sweep_.dtype));
      points.push_back({point.re, point.im * sign_()});
    }
    if (rest_ && sweep_.kind == Sweep::Kind::step_back)
      rest_->apply(place.line, start, tiling_.start(place.tile, 0), comb, points);
    return points;
  }

  void respond(const Value& start, const Comb& comb, Points& points) const {
    const std::vector<Value> flats = flat_indices(start, digit_.bin_stride, comb);
    for (int q = 0; q < comb.count; ++q) {
      const Value factor = response_.port.at(flats[q]);
      points[q] = (factor.dtype().kind() == Kind::complex ? points[q] * Point::of(cast(factor, sweep_.dtype))
                                                          : points[q].scaled(cast(factor, real_type(sweep_.dtype))))
                      .conjugate();
    }
  }

  void store(const Place& place, const Value& start, const Comb& comb, Points& points) const {
    if (rest_ && sweep_.kind == Sweep::Kind::step)
      rest_->apply(place.line, start, tiling_.start(place.tile, 0), comb, points);
    const std::vector<Value> flats = flat_indices(start, digit_.*out_.stride, comb);
    for (int q = 0; q < comb.count; ++q) {
      const Value re = points[q].re * real_scale_();
      out_.port.at(flats[q], {sweep_.stored_type == sweep_.dtype ? complex(re, points[q].im * imag_scale_()) : re});
    }
  }

  const Sweep& sweep_;
  const Digit& digit_;
  bool is_turn_, has_plain_hooks_;
  Call call_;
  End in_, out_, response_;
  LinePlan plan_;
  LineTransform transform_;
  Tiling tiling_;
  std::optional<Chirps> chirps_;
  std::optional<RestTwiddles> rest_;
  Call::ScalarArgument sign_{}, real_scale_{}, imag_scale_{};
};

}  // namespace

bool fits_one_pass(int64_t length, bool lies_across, DType dtype, const Capabilities& device) {
  return length <= device.local_memory_bytes &&
         LinePlan::make(task_for(length, dtype, lies_across, lies_across, true, device), device);
}

void Sweep::launch(const Code& from, const Code& to) const {
  if (!launch_on_short_rows(*this, from, to)) Pass(*this, from, to).launch();
}

}  // namespace treadle::detail::fourier

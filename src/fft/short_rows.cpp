// A short line has so little arithmetic that a CPU would spend most of its time in the hooks. Rows of plain arrays need
// none: as reals, a tile of them is the transpose of a Strip.

#include "fft/short_rows.hpp"

#include <bit>

#include "array/expression.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "fft/settings.hpp"
#include "fft/sheet.hpp"
#include "lang/simd.hpp"
#include "treadle/lang/group.hpp"

namespace treadle::detail::fourier {
namespace {

bool is_dense_array(const Code& code, const Sweep& sweep) {
  const CodePointer array = unwrap(borrow(code));
  return array->form == Code::Form::stored && array->dtype == sweep.dtype && array->shape == sweep.shape &&
         static_cast<const Stored&>(*array).is_contiguous;
}

/// Nothing if a LineTransform suits the length better.
std::optional<LinePlan> plan_rows(int64_t length, DType dtype, const Capabilities& device) {
  const FourierSettings& settings = fourier_settings();
  const bool folds_well = length >= 256 && length % 64 == 0;
  if (device.prefers_tiles || length == 1 || length > settings.longest_row || folds_well) return std::nullopt;
  if (rough_part(length) > settings.largest_row_prime) return std::nullopt;

  LinePlan plan{{length, dtype}};
  const int64_t lanes = std::min(device.simd_bytes, settings.row_vector_bytes) / real_type(dtype).size();
  plan.lines = plan.lanes = static_cast<int>(std::bit_floor<uint64_t>(std::clamp<int64_t>(lanes, 2, 2 * length)));
  if (4 * plan.tile_bytes() > device.local_memory_bytes) return std::nullopt;
  plan.radices = even_factors(length, settings.largest_row_prime, [&](int64_t radix) {
    return radix <= settings.row_radix || least_factor(radix) == radix;
  });
  return plan;
}

/// The reals of the array that a port reads, or writes.
View reals_of(const Port& port, bool is_written) {
  const auto arrays = port.call->element_arrays(port.space);
  const auto* found =
      std::ranges::find(arrays, true, is_written ? &Call::ElementArray::is_written : &Call::ElementArray::is_read);
  return View(found->argument.address(), {port.call->count(port.space)}).reinterpret(real_type(found->array->dtype));
}

/// A tile has a row in each lane. Stockham's stages take it from one half of local memory to the other, and leave it in
/// order.
class ShortRows {
 public:
  ShortRows(const Sweep& sweep, const Code& from, const Code& to, const LinePlan& plan)
      : plan_(plan),
        stages_(stages_of(plan.radices, 0)),
        lanes_(plan.lanes),
        width_(static_cast<int>(2 * plan.length)),
        call_(sweep.label, sweep.shape),
        in_(call_.source(from)),
        out_(call_.sink(to, {plan.dtype})),
        tiling_(call_, plan, sweep.digits, sweep.position),
        roots_(call_, Key().add("row roots").add(plan.length), plan.dtype,
               [&] { return powers_of_root(plan.length, 1, plan.length); }) {
    const auto number = [&](double value) { return call_.scalar(Scalar(value).astype(real_type(plan.dtype))); };
    sign_ = number(sweep.is_inverse ? -1 : 1);
    real_scale_ = number(sweep.scale), imag_scale_ = number(sweep.is_inverse ? -sweep.scale : sweep.scale);
    for (const int64_t radix : plan.radices) call_.mix(Key().add(radix).add(lanes_));
  }

  void launch() {
    call_.launch({"fft_rows", tiling_.loop().groups()}, [&] {
      const View in = reals_of(in_, false), out = reals_of(out_, true);
      const View halves[] = {local_array(width_ * lanes_, in.dtype()), local_array(width_ * lanes_, in.dtype())};
      const auto transform = [&](const Value& tile, const Value& later) {
        const Value first = 2 * tiling_.start(tile, 0), present = tiling_.present(tile);
        Var ahead = 2 * tiling_.start(later, 0);
        const Progress advance = [&](int vectors) { prefetch_share(vectors, in, out, ahead); };
        move(halves[0], in, first, present, true, advance);
        for (size_t k = 0; k < stages_.size(); ++k)
          run(stages_[k], {halves[k % 2], lanes_}, {halves[1 - k % 2], lanes_}, advance);
        move(halves[stages_.size() % 2], out, first, present, false, advance);
      };
      tiling_.loop().for_each(transform, divide_up(fourier_settings().row_lead_bytes, plan_.tile_bytes()));
    });
  }

 private:
  /// It is told how many vectors a pass over the tile has moved.
  using Progress = std::function<void(int vectors)>;

  /// Each pass prefetches an equal share of a later tile, so that memory is always busy.
  void prefetch_share(int vectors, const View& in, const View& out, Var& ahead) const {
    const int64_t reals = divide_up(int64_t{vectors} * lanes_, std::ssize(stages_) + 2);
    for (int64_t k = 0; k < reals; k += 64 / in.dtype().size()) prefetch(in[ahead + k]), prefetch(out[ahead + k]);
    ahead += reals;
  }

  /// Transposes between a tile and the rows that start at `first`. The last square may overlap the one before.
  void move(const View& tile, const View& rows, const Value& first, const Value& present, bool is_load,
            const Progress& advance) const {
    const auto by_squares = [&] {
      for_rolled(divide_up(width_, lanes_), [&](Value square) {
        const Value k = minimum(square * lanes_, width_ - lanes_);
        is_load ? transpose_square(tile[k * lanes_], lanes_, rows[first + k], width_, lanes_)
                : transpose_square(rows[first + k], width_, tile[k * lanes_], lanes_, lanes_);
        advance(lanes_);
      });
    };
    const auto one_by_one = [&] {
      if (is_load) Strip(tile, lanes_).clear(plan_.length);
      for_rolled(present, [&](Value lane) {
        for_rolled(width_, [&](Value k) {
          const Value inner = k * lanes_ + lane, outer = first + lane * width_ + k;
          if (is_load) tile[inner] = rows[outer];
          if (!is_load) rows[outer] = tile[inner];
        });
      });
    };
    if_(present == lanes_, by_squares).else_(one_by_one);
  }

  void run(const Stage& stage, const Strip& from, const Strip& to, const Progress& advance) const {
    const int blocks = stage.count / stage.done;
    for_rolled(blocks, [&](Value block) {
      for_rolled(stage.done, [&](Value phase) {
        const Strip inputs = from.from(block * stage.done + phase);
        const Strip outputs = to.from(block * (stage.done * stage.radix) + phase);
        Points twiddles;
        for (int q = 1; q < stage.radix && stage.done > 1; ++q) twiddles.push_back(roots_[phase * (q * blocks)]);
        for_lanes(lanes_, [&](Value lane) {
          Points points;
          for (int q = 0; q < stage.radix; ++q) {
            const Point point = inputs.get(q * stage.count, lane);
            points.push_back(stage.done == 1 ? Point{point.re, point.im * sign_()}
                             : q > 0         ? point * twiddles[q - 1]
                                             : point);
          }
          points = butterfly(points);
          for (int q = 0; q < stage.radix; ++q) {
            const Point& bin = points[q];
            outputs.set(q * stage.done, lane, blocks > 1 ? bin : Point{bin.re * real_scale_(), bin.im * imag_scale_()});
          }
        });
        advance(2 * stage.radix);
      });
    });
  }

  const LinePlan& plan_;
  Stages stages_;
  /// The rows of a tile, and the reals of a row.
  int lanes_, width_;
  Call call_;
  Port in_, out_;
  Tiling tiling_;
  Table roots_;
  Call::ScalarArgument sign_{}, real_scale_{}, imag_scale_{};
};

}  // namespace

bool launch_on_short_rows(const Sweep& sweep, const Code& from, const Code& to) {
  const Digit& digit = sweep.digits[sweep.position];
  if (sweep.kind != Sweep::Kind::finish || sweep.half_spectrum != nullptr || is_split(sweep.digits)) return false;
  if (digit.stride > 1 || !is_dense_array(from, sweep) || !is_dense_array(to, sweep)) return false;
  const std::optional<LinePlan> plan = plan_rows(digit.extent, sweep.dtype, device_for(from).capabilities());
  if (plan) ShortRows(sweep, from, to, *plan).launch();
  return plan.has_value();
}

}  // namespace treadle::detail::fourier

// The line transform on GPUs. Each work-item holds the points of one butterfly, or of a few smaller ones.

#include "fft/line.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/group.hpp"

namespace treadle::detail::fourier {
namespace {

/// A work-item's line, and its rank among those that share the line. Both may change at an exchange.
class Seat {
 public:
  Seat(const LinePlan& plan, bool lies_across) : workers_(plan.workers) {
    const auto [slow, fast] = divide_by_constant(local_index(), lies_across ? plan.lines : plan.workers);
    line = lies_across ? fast : slow, rank_ = lies_across ? slow : fast;
  }

  int turns(const Stage& stage) const { return (stage.count + workers_ - 1) / workers_; }
  /// The points of its butterfly in one turn. Where there are too few butterflies, it repeats the last.
  Comb comb(const Stage& stage, int turn) const {
    const Value j = rank_ + turn * workers_;
    return {is_full(stage, turn) ? j : minimum(j, stage.count - 1), stage.count, stage.radix};
  }
  void unless_repeated(const Stage& stage, int turn, const std::function<void()>& body) const {
    if (is_full(stage, turn)) return body();
    if_(rank_ < stage.count - turn * workers_, body);
  }

  Value line;

 private:
  bool is_full(const Stage& stage, int turn) const { return (turn + 1) * workers_ <= stage.count; }

  int workers_;
  Value rank_;
};

/// The points of a work-item, for each of its turns.
using Held = std::vector<Points>;

/// Local memory through which the points get from one stage to the next.
class Exchange {
 public:
  explicit Exchange(const LinePlan& plan)
      : pitch_(plan.pitch),
        memory_(local_array(plan.dtype, plan.radices.size() > 1 ? plan.lines * plan.pitch : 1)),
        is_within_subgroups_(!plan.samples_lie_across && !plan.bins_lie_across && subgroup_size() % plan.workers == 0 &&
                             plan.group_size % subgroup_size() == 0) {}

  Held operator()(const Held& held, const Stage& from, const Seat& writer, const Stage& to, const Seat& reader) {
    const int span = from.done * from.radix, padded = span + from.padding();
    if (std::exchange(is_in_use_, true)) wait();
    for (int turn = 0; turn < writer.turns(from); ++turn) {
      const auto [block, phase] = divide_by_constant(writer.comb(from, turn).first, from.done);
      const Value first = writer.line * pitch_ + block * padded + phase;
      writer.unless_repeated(from, turn, [&] {
        for (int q = 0; q < from.radix; ++q)
          memory_[first + q * from.done] = complex(held[turn][q].re, held[turn][q].im);
      });
    }
    wait();
    Held taken(reader.turns(to));
    for (int turn = 0; turn < reader.turns(to); ++turn) {
      const auto [block, phase] = divide_by_constant(reader.comb(to, turn).first, span);
      const Value first = reader.line * pitch_ + block * padded + phase;
      for (int q = 0; q < to.radix; ++q)
        taken[turn].push_back(Point::of(memory_[first + q * to.count / span * padded]));
    }
    return taken;
  }

 private:
  void wait() const { is_within_subgroups_ ? subgroup_barrier() : barrier(); }

  int pitch_;
  View memory_;
  bool is_within_subgroups_, is_in_use_ = false;
};

}  // namespace

void LineTransform::trace_tiled(const Value& present, const HooksOfLine& hooks) const {
  // With one stage, nothing changes hands. No barrier then keeps a spare work-item's loads before the stores.
  const bool is_alone = out_.size() == 1;
  const Seat at_samples(plan_, plan_.samples_lie_across), at_bins(plan_, plan_.bins_lie_across);
  if (is_alone) if_(at_samples.line >= present, [] { return_(); });
  const auto hooks_at = [&](const Seat& seat) { return hooks(minimum(seat.line, present - 1)); };
  Exchange exchange(plan_);
  Held held;

  const auto run = [&](const std::vector<Stage>& stages, const Seat& first, const Seat& last) {
    const auto seat_of = [&](size_t k) -> const Seat& { return k == 0 ? first : last; };
    for (size_t k = 0; k < stages.size(); ++k) {
      if (k > 0) held = exchange(held, stages[k - 1], seat_of(k - 1), stages[k], seat_of(k));
      for (int turn = 0; turn < held.size(); ++turn) {
        const Value phase = divide_by_constant(seat_of(k).comb(stages[k], turn).first, stages[k].done).second;
        if (k > 0) twiddle(held[turn], [&](int q) { return twiddle_of(stages[k], phase, q); });
        held[turn] = butterfly(held[turn]);
      }
    }
  };

  const Hooks of_samples = hooks_at(at_samples);
  for (int turn = 0; turn < at_samples.turns(out_[0]); ++turn)
    held.push_back(of_samples.load(at_samples.comb(out_[0], turn)));
  run(out_, at_samples, at_bins);
  const Hooks of_bins = hooks_at(at_bins);
  if (plan_.is_round_trip) {
    for (int turn = 0; turn < held.size(); ++turn) of_bins.middle(at_bins.comb(out_.back(), turn), held[turn]);
    run(back_, at_bins, at_samples);
  }

  const Seat& seat = plan_.is_round_trip ? at_samples : at_bins;
  const Stage& stage = (plan_.is_round_trip ? back_ : out_).back();
  if_(seat.line < present, [&] {
    for (int turn = 0; turn < held.size(); ++turn) {
      seat.unless_repeated(
          stage, turn, [&] { (plan_.is_round_trip ? of_samples : of_bins).store(seat.comb(stage, turn), held[turn]); });
    }
  });
}

}  // namespace treadle::detail::fourier

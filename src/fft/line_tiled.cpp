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
        memory_(local_array(plan.radices.size() > 1 ? plan.lines * plan.pitch : 1, plan.dtype)),
        is_within_subgroups_(!plan.samples_lie_across && !plan.bins_lie_across && subgroup_size() % plan.workers == 0 &&
                             plan.group_size % subgroup_size() == 0),
        alternates_(plan.fields > 1 && plan.radices.size() == 2 && plan.radices[0] == plan.radices[1] &&
                    plan.samples_lie_across == plan.bins_lie_across) {}

  Held operator()(const Held& held, const Stage& from, const Seat& writer, const Stage& to, const Seat& reader) {
    if (alternates_) return {transposed(held[0], from, writer)};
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

  /// For each bin k of the last stage, bin -k.
  Held mirrors(const Held& held, const Stage& stage, const Seat& seat) {
    const int length = stage.count * stage.radix;
    const Value start = seat.line * pitch_;
    wait();
    for (int turn = 0; turn < held.size(); ++turn) {
      const Value first = start + seat.comb(stage, turn).first;
      seat.unless_repeated(stage, turn, [&] {
        for (int q = 0; q < stage.radix; ++q)
          memory_[first + q * stage.count] = complex(held[turn][q].re, held[turn][q].im);
      });
    }
    wait();
    Held taken(held.size());
    for (int turn = 0; turn < held.size(); ++turn) {
      const Value j = seat.comb(stage, turn).first, last = start + length - j;
      for (int q = 0; q < stage.radix; ++q)
        taken[turn].push_back(Point::of(memory_[q == 0 ? where(j == 0, start, last) : last - q * stage.count]));
    }
    return taken;
  }

 private:
  /// The exchange of a square line. It writes rows and columns in turn, so a work-item overwrites only what it has just
  /// read, and one barrier is enough.
  Points transposed(const Points& points, const Stage& stage, const Seat& seat) {
    int along = 1, across = stage.radix + stage.padding();
    if (std::exchange(is_flipped_, !is_flipped_)) std::swap(along, across);
    const Value start = seat.line * pitch_, rank = seat.comb(stage, 0).first;
    for (int q = 0; q < stage.radix; ++q)
      memory_[start + rank * across + q * along] = complex(points[q].re, points[q].im);
    wait();
    Points taken;
    for (int q = 0; q < stage.radix; ++q) taken.push_back(Point::of(memory_[start + rank * along + q * across]));
    return taken;
  }

  void wait() const { is_within_subgroups_ ? subgroup_barrier() : barrier(); }

  int pitch_;
  View memory_;
  bool is_within_subgroups_, alternates_, is_in_use_ = false, is_flipped_ = false;
};

/// The points of all fields in one turn, as hooks see them.
Points gathered(const std::vector<Held>& fields, int turn) {
  Points points;
  for (const Held& held : fields) points.insert(points.end(), held[turn].begin(), held[turn].end());
  return points;
}

void scatter(const Points& points, std::vector<Held>& fields, int turn) {
  const auto count = std::ssize(points) / std::ssize(fields);
  for (int f = 0; f < fields.size(); ++f)
    fields[f][turn].assign(points.begin() + f * count, points.begin() + (f + 1) * count);
}

/// Each bin is loaded twice, which the cache serves sooner than an exchange would.
Points load_untangled(const Hooks& hooks, const Comb& comb, const Table& factors) {
  Points bins = hooks.load(comb), mirrors = hooks.load({comb.step - comb.first, comb.step, comb.count});
  std::ranges::reverse(mirrors);
  for (Point* end : {bins.data(), mirrors.data()}) end->im = where(comb.first == 0, 0, end->im);
  for (int q = 0; q < comb.count; ++q) bins[q] = untangled(bins[q], mirrors[q], factors[comb[q]]);
  return bins;
}

void store_untangled(const Hooks& hooks, const Comb& comb, Points bins, const Points& mirrors, const Table& factors) {
  if_(comb.first == 0, [&] {
    const int length = comb.step * comb.count;
    Points last = {{bins[0].re - bins[0].im, cast(0, bins[0].re.dtype())}};
    hooks.store({comb.first + length, length, 1}, last);
  });
  for (int q = 0; q < comb.count; ++q) bins[q] = untangled(bins[q], mirrors[q], factors[comb[q]]);
  hooks.store(comb, bins);
}

/// Bin -k for each bin k of a line that one work-item holds.
Points own_mirrors(Points bins) {
  std::reverse(bins.begin() + 1, bins.end());
  return bins;
}

}  // namespace

void LineTransform::trace_tiled(const Value& present, const HooksOfLine& hooks) const {
  // With one stage, nothing changes hands. No barrier then keeps a spare work-item's loads before the stores.
  const bool is_alone = out_.size() == 1;
  const Seat at_samples(plan_, plan_.samples_lie_across), at_bins(plan_, plan_.bins_lie_across);
  if (is_alone) if_(at_samples.line >= present, [] { return_(); });
  const auto hooks_at = [&](const Seat& seat) { return hooks(minimum(seat.line, present - 1)); };
  Exchange exchange(plan_);

  const Hooks of_samples = hooks_at(at_samples);
  const auto run = [&](Held& held, int done, const Seat& first, const Seat& last) {
    const Stages& stages = done % 2 == 0 ? out_ : back_;
    const auto seat_of = [&](size_t k) -> const Seat& { return k == 0 ? first : last; };
    for (size_t k = 0; k < stages.size(); ++k) {
      if (k > 0) held = exchange(held, stages[k - 1], seat_of(k - 1), stages[k], seat_of(k));
      for (int turn = 0; turn < held.size(); ++turn) {
        Value phase = divide_by_constant(seat_of(k).comb(stages[k], turn).first, stages[k].done).second;
        if (of_samples.opaque_zero) phase = phase + *of_samples.opaque_zero * (done + 1);
        if (k > 0) twiddle(held[turn], [&](int q) { return twiddles_[stages[k].twiddle_at(phase, q)]; });
        held[turn] = butterfly(held[turn]);
      }
    }
  };

  std::vector<Held> fields(plan_.fields, Held(at_samples.turns(out_[0])));
  for (int turn = 0; turn < fields[0].size(); ++turn) {
    const Comb comb = at_samples.comb(out_[0], turn);
    const bool untangles = plan_.untangle == Untangle::after_load;
    scatter(untangles ? load_untangled(of_samples, comb, untangling_) : of_samples.load(comb), fields, turn);
  }
  for (Held& held : fields) run(held, 0, at_samples, at_bins);

  // These three say where the points are after each transform.
  const Hooks of_bins = hooks_at(at_bins);
  const auto seat_after = [&](int done) -> const Seat& { return done % 2 == 1 ? at_bins : at_samples; };
  const auto hooks_after = [&](int done) -> const Hooks& { return done % 2 == 1 ? of_bins : of_samples; };
  const auto stages_before = [&](int done) -> const Stages& { return done % 2 == 1 ? out_ : back_; };
  for (int done = 1; done < plan_.transforms; ++done) {
    for (int turn = 0; turn < fields[0].size(); ++turn) {
      Points points = gathered(fields, turn);
      hooks_after(done).middle(done, seat_after(done).comb(stages_before(done).back(), turn), points);
      scatter(points, fields, turn);
    }
    for (Held& held : fields) run(held, done, seat_after(done), seat_after(done + 1));
  }

  const Seat& seat = seat_after(plan_.transforms);
  const Hooks& own = hooks_after(plan_.transforms);
  const Stage& stage = stages_before(plan_.transforms).back();
  Held mirrors;
  if (plan_.untangle == Untangle::before_store)
    mirrors = is_alone ? Held{own_mirrors(fields[0][0])} : exchange.mirrors(fields[0], stage, seat);
  if_(seat.line < present, [&] {
    for (int turn = 0; turn < fields[0].size(); ++turn) {
      seat.unless_repeated(stage, turn, [&] {
        Points points = gathered(fields, turn);
        if (mirrors.empty()) return own.store(seat.comb(stage, turn), points);
        store_untangled(own, seat.comb(stage, turn), points, mirrors[turn], untangling_);
      });
    }
  });
}

}  // namespace treadle::detail::fourier

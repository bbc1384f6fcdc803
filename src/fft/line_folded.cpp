// The line transform on CPUs, for dense lines. A line is folded into a matrix, whose columns are transformed side by
// side. The matrix is then transposed and twiddled, and its new columns are transformed. Memory is read and written
// in order, and only one line need fit the cache.

#include "core/layout.hpp"
#include "fft/sheet.hpp"
#include "treadle/lang/group.hpp"

namespace treadle::detail::fourier {
namespace {

/// The matrix or its transpose. Hooks see it with the digits of its rows reversed.
struct Matrix {
  Matrix(const LinePlan& plan, int64_t rows, int64_t columns, const ColumnTransform& transform)
      : plan(plan),
        rows(rows),
        columns(columns),
        strips(divide_up(columns, plan.lanes)),
        sheet(plan, round_up(rows, plan.lanes), columns),
        transform(transform) {}

  void sweep(int done, const Hooks& hooks) const {
    for_rolled(rows, [&](Value number) {
      const Value place = transform.reversed(number);
      for_rolled(strips, [&](Value strip) {
        const Row row = sheet.row(strip, place);
        const Value first = number * columns + strip * plan.lanes;
        for_hooks(plan, in_block(strip, plan.lanes, columns),
                  [&](Value lane) { visit(plan, done, hooks, first + lane, row, lane); });
      });
    });
  }

  void for_each_strip(const std::function<void(const Value& number, const Value& field)>& body) const {
    for_rolled(strips, [&](Value number) { for_rolled(plan.fields, [&](Value field) { body(number, field); }); });
  }

  /// Zeros what pads it to whole squares.
  void clear_margins() const {
    if (columns % plan.lanes != 0) sheet.clear(cast(strips - 1, int64));
    if (rows % plan.lanes == 0) return;
    for_each_strip([&](const Value& number, const Value& field) {
      sheet.strip(number, field).from(rows).clear(plan.lanes - rows % plan.lanes);
    });
  }

  void transpose_strip(const Value& number, const Value& field, const Matrix& target) const {
    for_rolled(target.strips, [&](Value square) {
      const Strip place = target.sheet.strip(square, field).from(number * plan.lanes);
      sheet.strip(number, field).from(square * plan.lanes).transpose_to(place);
    });
  }

  const LinePlan& plan;
  int64_t rows, columns, strips;
  Sheet sheet;
  const ColumnTransform& transform;
};

/// The length + 1 bins of a real transform in their natural order, where a vector can take their mirrors backwards.
/// They borrow the memory of the matrix that is idle, whose spare rows leave room for the last.
class HalfSpectrum {
 public:
  HalfSpectrum(const Matrix& idle, const Table& factors)
      : plan_(idle.plan),
        parts_(idle.sheet.parts()),
        length_(idle.plan.length),
        gap_(length_ + idle.plan.lanes),
        factors_(factors) {}

  /// Loads all bins, and gives the hook that untangles them.
  Hooks loaded_by(const Hooks& hooks) const {
    for_hooks(plan_, length_ + 1, [&](Value k) { set(k, hooks.load(comb(k))[0]); });
    parts_[gap_] = 0, parts_[gap_ + length_] = 0;
    return {.load = [this](const Comb& at) { return untangled_at(at.first); }};
  }

  Hooks collector() const {
    return {.store = [this](const Comb& at, Points& points) { set(at.first, points[0]); }};
  }
  void store_by(const Hooks& hooks) const {
    set(length_, get(0));
    for_hooks(plan_, length_ + 1, [&](Value k) {
      Points bin = untangled_at(k);
      hooks.store(comb(k), bin);
    });
  }

 private:
  Comb comb(const Value& k) const { return {k, static_cast<int>(length_), 1}; }
  Point get(const Value& k) const { return {parts_[k], parts_[k + gap_]}; }
  void set(const Value& k, const Point& bin) const { parts_[k] = bin.re, parts_[k + gap_] = bin.im; }
  Points untangled_at(const Value& k) const { return {untangled(get(k), get(length_ - k), factors_[k])}; }

  const LinePlan& plan_;
  View parts_;
  int64_t length_, gap_;
  const Table& factors_;
};

}  // namespace

void LineTransform::trace_folded(const HooksOfLine& hooks) const {
  const int64_t height = element_count(plan_.radices), width = plan_.length / height;
  Prefetcher prefetcher(plan_, hooks, std::ssize(out_) + std::ssize(back_));
  const ColumnTransform down(out_, twiddles_, plan_.lanes, prefetcher),
      along(back_, twiddles_, plan_.lanes, prefetcher);
  const Matrix samples(plan_, height, width, down), bins(plan_, width, height, along);
  const Hooks own = hooks(cast(0, int64));

  samples.clear_margins();
  const HalfSpectrum given(bins, untangling_), wanted(samples, untangling_);
  samples.sweep(0, plan_.untangle == Untangle::after_load ? given.loaded_by(own) : own);
  for (int done = 0; done < plan_.transforms; ++done) {
    const bool is_back = done % 2 == 1;
    const Matrix &from = is_back ? bins : samples, &to = is_back ? samples : bins;
    const auto factors_of = [&](const Value& number) {
      return Strip(fold_twiddles_.parts(), plan_.lanes).from(number * width);
    };
    from.for_each_strip([&](const Value& number, const Value& field) {
      const Strip factors = factors_of(number);
      from.transform.from_reversed(from.sheet.strip(number, field), is_back ? &factors : nullptr);
      from.transpose_strip(number, field, to);
    });
    to.for_each_strip([&](const Value& number, const Value& field) {
      const Strip factors = factors_of(number);
      to.transform.to_reversed(to.sheet.strip(number, field), is_back ? nullptr : &factors);
    });
    to.sweep(done + 1, plan_.untangle == Untangle::before_store ? wanted.collector() : own);
  }
  if (plan_.untangle == Untangle::before_store) wanted.store_by(own);
}

}  // namespace treadle::detail::fourier

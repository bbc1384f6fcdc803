// The line transform on CPUs, for strided lines and short ones. Each line is a column of a Sheet.

#include "core/layout.hpp"
#include "fft/sheet.hpp"
#include "lang/simd.hpp"

namespace treadle::detail::fourier {
namespace {

/// A tile's lines in the cache. The spectrum has its digits reversed.
class LineColumns {
 public:
  LineColumns(const LinePlan& plan, const Value& present, const HooksOfLine& hooks, const ColumnTransform& transform)
      : plan_(plan),
        hooks_(hooks),
        transform_(transform),
        present_(cast(present, int64)),
        strips_(plan.lines == plan.lanes ? cast(1, int64)
                                         : divide_by_constant(present_ + (plan.lanes - 1), plan.lanes).first),
        sheet_(plan, round_up(std::max(plan.loaded(), plan.stored()), plan.lanes), plan.lines) {
    if_(present_ < strips_ * plan.lanes, [&] { sheet_.clear(strips_ - 1); });
  }

  /// Calls the hooks that follow this many transforms.
  void sweep(int done) const {
    const int64_t count = done == 0 ? plan_.loaded() : plan_.stored();
    const bool lies_across = done % 2 == 1 ? plan_.bins_lie_across : plan_.samples_lie_across;
    if (!lies_across && 2 * count > plan_.lanes) return sweep_along(done, count);
    for_rolled(count, [&](Value position) {
      const Value place = row_of(done, position);
      for_rolled(strips_, [&](Value strip) {
        const Row row = sheet_.row(strip, place);
        for_hooks(plan_, lines_in(strip),
                  [&](Value lane) { visit(plan_, done, hooks_(strip * plan_.lanes + lane), position, row, lane); });
      });
    });
  }

  void transform(int done) const {
    for_rolled(strips_, [&](Value strip) {
      for_rolled(plan_.fields, [&](Value field) {
        const Strip columns = sheet_.strip(strip, field);
        done % 2 == 0 ? transform_.to_reversed(columns) : transform_.from_reversed(columns);
      });
    });
  }

  /// Works on both of a pair of bins, in place.
  void untangle(int done, const Table& factors) const {
    for_rolled(strips_, [&](Value strip) {
      const Strip first = sheet_.strip(strip, 0), last = first.from(plan_.length);
      if (done > 0) first.copy_row_to(last);
      for (const Strip& end : {first, last}) {
        if (done == 0) for_lanes(plan_.lanes, [&](Value lane) { end.set(0, lane, {end.get(0, lane).re, 0}); });
      }
      for_rolled(plan_.length / 2 + 1, [&](Value k) {
        const Strip low = first.from(row_of(done, k)), high = first.from(row_of(done, plan_.length - k));
        const Point factor = factors[k];
        for_lanes(plan_.lanes, [&](Value lane) {
          const Point a = low.get(0, lane), b = high.get(0, lane);
          low.set(0, lane, untangled(a, b, factor));
          high.set(0, lane, untangled(b, a, factor.conjugate()));
        });
      });
    });
  }

 private:
  Value lines_in(const Value& strip) const { return minimum(present_ - strip * plan_.lanes, plan_.lanes); }

  Value row_of(int done, const Value& position) const {
    if (done % 2 == 0) return position;
    const Value row = transform_.reversed(position);
    return plan_.stored() > plan_.length ? where(position == plan_.length, position, row) : row;
  }

  /// Hooks go along dense lines, on squares of points that are transposed on their way to the Sheet or from it.
  void sweep_along(int done, int64_t count) const {
    const int lanes = plan_.lanes;
    const Sheet along(plan_, lanes, lanes), across(plan_, lanes, lanes);
    const Value only = cast(0, int64);
    if (done == 0) if_(present_ < lanes, [&] { along.clear(only); });
    for_rolled(strips_, [&](Value strip) {
      for_rolled(divide_up(count, lanes), [&](Value block) {
        const Value first = block * lanes, width = in_block(block, lanes, count);
        const auto move = [&](bool is_to_sheet) {
          for_rolled(plan_.fields, [&](Value field) {
            const Strip lines = along.strip(only, field), columns = sheet_.strip(strip, field);
            const bool is_in_order = done % 2 == 0;
            const Strip square = is_in_order ? columns.from(first) : across.strip(only, field);
            if (is_to_sheet) lines.transpose_to(square);
            if (!is_in_order) {
              for_rolled(width, [&](Value k) {
                const Strip row = columns.from(row_of(done, first + k));
                is_to_sheet ? square.from(k).copy_row_to(row) : row.copy_row_to(square.from(k));
              });
            }
            if (!is_to_sheet) square.transpose_to(lines);
          });
        };
        if (done > 0) move(false);
        for_rolled(lines_in(strip), [&](Value line) {
          const Hooks own = hooks_(strip * lanes + line);
          const Row row = along.row(only, line);
          for_hooks(plan_, width, [&](Value k) { visit(plan_, done, own, first + k, row, k); });
        });
        if (done < plan_.transforms) move(true);
      });
    });
  }

  const LinePlan& plan_;
  const HooksOfLine& hooks_;
  const ColumnTransform& transform_;
  Value present_, strips_;
  Sheet sheet_;
};

}  // namespace

void LineTransform::trace_chunked(const Value& present, const HooksOfLine& hooks) const {
  Prefetcher prefetcher(plan_, hooks, std::ssize(out_));
  const ColumnTransform transform(out_, twiddles_, plan_.lanes, prefetcher);
  const LineColumns tile(plan_, present, hooks, transform);
  tile.sweep(0);
  if (plan_.untangle == Untangle::after_load) tile.untangle(0, untangling_);
  for (int done = 0; done < plan_.transforms; ++done) {
    tile.transform(done);
    if (plan_.untangle == Untangle::before_store) tile.untangle(1, untangling_);
    tile.sweep(done + 1);
  }
}

}  // namespace treadle::detail::fourier

// The sweep for CPUs. Queries that follow each other closely form a block, which gathers its candidates once into an
// array for each coordinate. Each query then tests all of them in SIMD lanes, and packs its hits.

#include <cmath>

#include "lang/compress.hpp"
#include "lang/simd.hpp"
#include "particles/search/sweep.hpp"

namespace treadle::detail::search {
namespace {

/// Candidates are copied, and tested, in whole pieces of this size, so that no loop has a remainder.
constexpr int piece = Points::padding;

/// How many queries ahead a fold prefetches. The second is more than a block, whose states are all loaded at once.
constexpr int soon = 3, later = 40;

/// The candidates of a block at one shift, or as many as fit.
class Candidates {
 public:
  explicit Candidates(const Sweep& sweep)
      : sweep_(sweep), slots_(column(int32)), indices_(column(int32)), hits_(column(int32)) {
    for (int k = 0; k < sweep.lattice.ndim; ++k) x_.push_back(column(sweep.lattice.real));
    if (sweep.sources.has_radii()) radii_ = column(sweep.lattice.real);
  }

  /// Takes candidates from `next` up to `end`, and then from further runs, until it is full or the walk ends.
  void gather(const Walk& walk, Var& next, Var& end, const Value& system) {
    count_ = 0;
    while_([&] { return (count_ < tuning().gathered) & ((next < end) | walk.has_more()); },
           [&] {
             if_(next >= end, [&] {
               const Run run = walk.next();
               next = run.begin;
               end = run.end;
             });
             const Value first = cast(next, int64), to = count_;
             const Value taken = minimum(cast(end - next, int64), tuning().gathered - to);
             for_(Loop::rolled, 0, taken, piece, [&](Value done) { copy_piece(first + done, to + done, system); });
             next += cast(taken, int32);
             count_ += taken;
           });
    const Value last = count_;
    for_lanes(piece, [&](Value k) { x_[0][last + k] = INFINITY; });
  }

  Value is_empty() const { return count_ == 0; }

  /// The state after the pairs of one query.
  Value fold_into(const Value& before, const Fold& fold, const Point& query, const Components& shift,
                  const Components& translation) const {
    const Judge::Excluded excluded = sweep_.excluded(query, shift);
    const Value radius = sweep_.sources[0].radius;
    const auto is_hit = [&](const Value& k) {
      Point source{.index = indices_[k], .radius = radii_ ? Value((*radii_)[k]) : radius};
      for (const View& x : x_) source.x.push_back(x[k]);
      return sweep_.accepts(query, source, translation, excluded);
    };
    // A hit is kept as its slot, or as its index if the fold needs no more.
    Var count(int64);
    for_(Loop::rolled, 0, count_, piece, [&](Value first) {
      const Var names = Var::uninitialized(DType::array(int32, piece)), flags = Var::uninitialized(names.dtype());
      for_lanes(piece, [&](Value k) {
        if (fold.add) names[k] = (fold.uses_geometry ? slots_ : indices_)[first + k];
        flags[k] = cast(is_hit(first + k), int32);
      });
      count += fold.add ? compress(hits_[count], names, flags) : count_flags(flags);
    });
    if (!fold.add) return before + count;

    Var state = before;
    const auto add = [&](const Point& source) {
      state = fold.add(state, Judge::pair(query, source, shift, translation));
    };
    if (fold.uses_geometry) {
      // A loop that counts would be vectorised with gathers, which cost several times as much as plain loads.
      hits_[count] = -1;
      Var k(int64);
      while_([&] { return hits_[k] >= 0; },
             [&] {
               add(sweep_.sources[hits_[k]]);
               k += 1;
             });
    } else {
      for_(count, [&](Value k) { add({.index = hits_[k], .x = query.x, .turns = query.turns}); });
    }
    return state;
  }

 private:
  static View column(DType dtype) { return local_array(tuning().gathered + piece, dtype); }

  /// A point of another system is put infinitely far away.
  void copy_piece(const Value& first, const Value& to, const Value& system) const {
    for_lanes(piece, [&](Value k) {
      const Point source = sweep_.sources[first + k];
      x_[0][to + k] = where(source.system == system, source.x[0], INFINITY);
      for (size_t axis = 1; axis < x_.size(); ++axis) x_[axis][to + k] = source.x[axis];
      indices_[to + k] = source.index;
      slots_[to + k] = cast(first, int32) + k;
      if (radii_) (*radii_)[to + k] = source.radius;
    });
  }

  const Sweep& sweep_;
  View slots_, indices_, hits_;
  std::vector<View> x_;
  std::optional<View> radii_;
  Var count_{int64};
};

struct QueryBlock {
  Block block;
  Value size;
};

/// The longest block that starts at `first` and ends by `end`.
QueryBlock grow_block(const Sweep& sweep, const Value& first, const Value& end) {
  const Point leader = sweep.queries[first];
  std::vector<Var> low(leader.x.begin(), leader.x.end()), high(leader.x.begin(), leader.x.end());
  Var radius = leader.radius, size = cast(1, int64);
  const Value most = where(is_sound(leader), minimum(end - first, tuning().block), 1);
  while_([&] { return size < most; },
         [&] {
           const Point query = sweep.queries[first + size];
           Box box;
           for (size_t k = 0; k < low.size(); ++k) {
             box.low.push_back(lesser(query.x[k], low[k]));
             box.high.push_back(greater(query.x[k], high[k]));
           }
           if_(!(sweep.walker->joins(leader, query, box) & (query.system == leader.system)), [] { break_(); });
           for (size_t k = 0; k < low.size(); ++k) low[k] = box.low[k], high[k] = box.high[k];
           radius = greater(query.radius, radius);
           size += 1;
         });
  return {{{{low.begin(), low.end()}, {high.begin(), high.end()}}, radius, leader.system}, size};
}

}  // namespace

void sweep_chunked(const Sweep& sweep, const Fold& fold) {
  Call& call = sweep.call;
  // Few queries may still have many neighbours, so they too should use all threads.
  const int64_t chunk_size = std::clamp<int64_t>(call.size() / 256, tuning().block, tuning().chunk);
  const auto chunk = call.integer(chunk_size);
  call.mix(tuning().gathered << 16 | tuning().block);

  call.launch({fold.name, divide_up(call.size(), chunk_size)}, [&] {
    Candidates candidates(sweep);
    const View states = local_array(tuning().block, fold.state);
    Var next_query = group_index() * chunk();
    const Value last_query = minimum(next_query + chunk(), call.count());

    const auto index_at = [&](const Value& slot) {
      return cast(sweep.queries[minimum(slot, call.count() - 1)].index, int64);
    };
    const auto search = [&](const Value& first, const Block& block, const Value& size) {
      const Value reach = sweep.walker->reach(block, sweep.weights());
      sweep.cells.for_each_shift(sweep.cells.images(block.box, reach, block.system), [&](const Components& shift) {
        const Components translation = sweep.cells.translation(shift, block.system);
        const Walk walk = sweep.walker->walk(block, sweep.weights(), translation);
        Var next = 0, end = 0;
        while_([&] { return (next < end) | walk.has_more(); },
               [&] {
                 candidates.gather(walk, next, end, block.system);
                 for_(Loop::rolled, where(candidates.is_empty(), 0, size), [&](Value k) {
                   if (fold.prefetch) fold.prefetch(index_at(first + k + soon), index_at(first + k + later));
                   states[k] = candidates.fold_into(states[k], fold, sweep.queries[first + k], shift, translation);
                 });
               });
      });
    };
    while_([&] { return next_query < last_query; },
           [&] {
             const Value first = next_query;
             const QueryBlock grown = grow_block(sweep, first, last_query);
             for_(Loop::rolled, grown.size, [&](Value k) { states[k] = fold.start(index_at(first + k)); });
             const Value is_wanted = is_sound(sweep.queries[first]);
             if_(fold.is_given_up ? is_wanted & !fold.is_given_up() : is_wanted,
                 [&] { search(first, grown.block, grown.size); });
             if (fold.finish)
               for_(Loop::rolled, grown.size, [&](Value k) { fold.finish(index_at(first + k), states[k]); });
             next_query += grown.size;
           });
  });
}

}  // namespace treadle::detail::search

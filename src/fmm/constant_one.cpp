#include "core/fail.hpp"
#include "treadle/algorithms/indexing.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/fmm/expansion.hpp"
#include "treadle/lang.hpp"

namespace treadle::fmm {
namespace {

/// Callers may give any boxes, so all go through `take` and `put`, which check them.
void add_to(const Array& to, const Array& boxes, const Array& values) { put(to, boxes, take(to, boxes) + values); }

/// Adds to each box of a set what the members of its list hold.
void add_listed(const Array& to, const tree::BoxSet& set, const tree::Rows& rows, const Array& from) {
  if (rows.starts.size() != set.boxes.size() + 1) {
    detail::fail<ValueError>("fmm.ConstantOne: there are {} boxes and {} lists; give one list for each box",
                             set.boxes.size(), rows.starts.size() - 1);
  }
  const Array given = take(from, rows.lists);
  const Source sums(set.boxes.size(), [&](Value row) {
    Var sum(from.dtype());
    for_(rows.starts[row], rows.starts[row + 1], [&](Value k) { sum += given[k]; });
    return Value(sum);
  });
  add_to(to, set.boxes, treadle::evaluate(sums));
}

}  // namespace

void ConstantOne::start(const Array& weights) {
  const tree::Particles& sources = tree_.sources;
  if (!(weights.shape() == Shape{sources.size()})) {
    detail::fail<ValueError>(
        "fmm.ConstantOne: weights has the shape {}; it must have one number for each of {} sources", weights.shape(),
        sources.size());
  }
  if (!weights.dtype().is_number())
    detail::fail<TypeError>("fmm.ConstantOne: weights is {}; it must hold numbers", weights.dtype());
  const DType dtype = weights.dtype().is_floating() ? weights.dtype() : int64;
  owned_ = treadle::evaluate(Source(tree_.box_count(), [&](Value box) {
    Var sum(dtype);
    const Value first = sources.box_starts[box];
    for_(first, first + sources.own_counts[box], [&](Value i) { sum += cast(weights[sources.user_ids[i]], dtype); });
    return Value(sum);
  }));
  for (Array* storage : {&multipoles_, &locals_, &received_}) *storage = zeros(owned_.shape(), dtype, tree_.device());
}

void ConstantOne::p2m(const tree::BoxSet& boxes) { add_to(multipoles_, boxes.boxes, take(owned_, boxes.boxes)); }

void ConstantOne::m2m(int /*level*/, const Array& boxes) {
  const Source from_children(tree_.box_count(), [&](Value box) {
    Var sum(multipoles_.dtype());
    for_(tree_.children.shape(1), [&](Value number) {
      sum += where(tree_.children(box, number) == 0, 0, multipoles_[tree_.children(box, number)]);
    });
    return Value(sum);
  });
  add_to(multipoles_, boxes, take(from_children, boxes));
}

void ConstantOne::p2p(const tree::BoxSet& boxes, const tree::Rows& lists) {
  add_listed(received_, boxes, lists, owned_);
}

void ConstantOne::m2l(const tree::BoxSet& boxes, const tree::Rows& lists) {
  add_listed(locals_, boxes, lists, multipoles_);
}

void ConstantOne::m2p(const tree::BoxSet& boxes, const tree::Rows& lists) {
  add_listed(received_, boxes, lists, multipoles_);
}

void ConstantOne::p2l(const tree::BoxSet& boxes, const tree::Rows& lists) { add_listed(locals_, boxes, lists, owned_); }

void ConstantOne::l2l(int /*level*/, const Array& boxes) {
  add_to(locals_, boxes, take(locals_, take(tree_.parents, boxes)));
}

void ConstantOne::l2p(const tree::BoxSet& boxes) { add_to(received_, boxes.boxes, take(locals_, boxes.boxes)); }

Array ConstantOne::finish() {
  const tree::Particles& targets = tree_.targets;
  Array results = zeros(targets.sorted_ids.size(), received_.dtype(), tree_.device());
  for_each(tree_.box_count(), [&](Value box) {
    const Value first = targets.box_starts[box];
    for_(first, first + targets.own_counts[box], [&](Value i) { results[targets.user_ids[i]] = received_[box]; });
  });
  return results;
}

}  // namespace treadle::fmm

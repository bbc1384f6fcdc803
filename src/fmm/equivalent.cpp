#include "fmm/equivalent.hpp"

#include "runtime/profile_section.hpp"
#include "treadle/algorithms/indexing.hpp"

namespace treadle::detail::multipole {
namespace {

Clusters particles_of(const tree::Particles& set, const Array& counts, int64_t leaf_limit) {
  return {set.points.transpose(), set.box_starts, counts, std::min(leaf_limit, set.size())};
}

Clusters with_values(Clusters clusters, const Array& values) {
  clusters.values = values;
  return clusters;
}

Clusters with_counts(Clusters clusters, const Array& counts) {
  clusters.counts = counts;
  return clusters;
}

}  // namespace

EquivalentCharges::EquivalentCharges(const Problem& problem, const tree::Tree& tree, const Levels& levels,
                                     const Batch& batch, int64_t leaf_limit)
    : problem_(problem),
      tree_(tree),
      levels_(levels),
      batch_(batch),
      translator_{problem, tree, levels, batch.lanes / problem.kernel.state().parts()},
      is_laplace_(problem.kernel.state().family == Family::laplace),
      // Leaves have equal counts of both kinds. With different arrays, the near field needs one kernel less.
      sources_(particles_of(tree.sources, tree.sources.cumulative_counts, leaf_limit)),
      targets_(particles_of(tree.targets, tree.targets.own_counts, leaf_limit)) {}

PairSum EquivalentCharges::pairs(const Clusters& targets, const Clusters& sources, const tree::BoxSet& boxes,
                                 const tree::Rows& lists) const {
  return {problem_.kernel, batch_, targets, sources, boxes.boxes, lists};
}

tree::Rows EquivalentCharges::themselves(const tree::BoxSet& boxes) const { return {levels_.counting, boxes.boxes}; }

void EquivalentCharges::for_far_levels(const tree::BoxSet& boxes, const std::function<void(int)>& action) const {
  for (int level = first_far_level; level < tree_.level_count(); ++level) {
    if (boxes.level_starts[level] < boxes.level_starts[level + 1]) action(level);
  }
}

void EquivalentCharges::start(const Array& weights) {
  const auto zeros_of = [&](const Shape& shape) { return zeros(shape, problem_.real, problem_.device); };
  sources_.values = take(weights, tree_.sources.user_ids, 0);
  targets_.values = zeros_of({problem_.target_count, batch_.target_channels(), batch_.lanes});
  for (Array* expansions : {&multipoles_, &locals_}) *expansions = zeros_of(levels_.size * translator_.sets);
  for (Array* numbers : {&totals_, &constants_}) *numbers = zeros_of({tree_.box_count(), translator_.sets});
}

void EquivalentCharges::p2m(const tree::BoxSet& boxes) {
  const ProfileSection section("fmm.p2m");
  if (levels_.size == 0) return;
  add_pairs(pairs(with_values(levels_.outer, multipoles_), sources_, boxes, themselves(boxes)));
  for_far_levels(boxes, [&](int level) { translator_.fit_multipoles(level, multipoles_); });
}

void EquivalentCharges::m2m(int level, const Array& /*boxes*/) {
  const ProfileSection section("fmm.m2m");
  if (is_laplace_ && batch_.has_dipoles && level + 1 >= first_far_level)
    translator_.conserve_charge(level + 1, sources_.values, batch_.has_charges, multipoles_, totals_);
  if (level >= first_far_level) translator_.upward(level, multipoles_);
}

void EquivalentCharges::p2p(const tree::BoxSet& boxes, const tree::Rows& lists) {
  const ProfileSection section("fmm.p2p");
  PairSum sum = pairs(targets_, sources_, boxes, lists);
  if (problem_.near) sum.near = &*problem_.near;
  add_pairs(sum);
}

void EquivalentCharges::m2l(const tree::BoxSet& boxes, const tree::Rows& /*lists*/) {
  const ProfileSection section("fmm.m2l");
  for_far_levels(boxes, [&](int level) { translator_.across(level, multipoles_, locals_); });
}

void EquivalentCharges::m2p(const tree::BoxSet& boxes, const tree::Rows& lists) {
  const ProfileSection section("fmm.m2p");
  const Clusters nodes = with_counts(with_values(levels_.inner, multipoles_), levels_.list3_nodes);
  add_pairs(pairs(targets_, nodes, boxes, lists));
  add_pairs(pairs(targets_, with_counts(sources_, levels_.list3_sources), boxes, lists));
}

void EquivalentCharges::p2l(const tree::BoxSet& boxes, const tree::Rows& lists) {
  const ProfileSection section("fmm.p2l");
  const Clusters nodes = with_counts(with_values(levels_.inner, locals_), levels_.list4_nodes);
  add_pairs(pairs(nodes, sources_, boxes, lists));
  add_pairs(pairs(with_counts(targets_, levels_.list4_targets), sources_, boxes, lists));
}

void EquivalentCharges::l2l(int level, const Array& /*boxes*/) {
  const ProfileSection section("fmm.l2l");
  if (level > first_far_level) translator_.downward(level, locals_, constants_);
}

void EquivalentCharges::l2p(const tree::BoxSet& boxes) {
  const ProfileSection section("fmm.l2p");
  if (levels_.size == 0) return;
  for_far_levels(boxes, [&](int level) { translator_.fit_locals(level, locals_); });
  PairSum sum = pairs(targets_, with_values(levels_.outer, locals_), boxes, themselves(boxes));
  if (is_laplace_) sum.constants = constants_;
  add_pairs(sum);
}

Array EquivalentCharges::finish() { return take(targets_.values, tree_.targets.sorted_ids, 0); }

}  // namespace treadle::detail::multipole

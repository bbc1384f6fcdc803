#include "treadle/fmm/expansion.hpp"

namespace treadle::fmm {

Array drive(const tree::Traversal& traversal, Expansion& expansion, const Array& weights) {
  const auto over_lists = [&](auto stage, const tree::BoxSet& boxes, const tree::Rows& lists) {
    if (lists.lists.size() > 0) (expansion.*stage)(boxes, lists);
  };
  const auto at_level = [&](auto stage, const tree::BoxSet& boxes, int level) {
    const int64_t first = boxes.level_starts[level], end = boxes.level_starts[level + 1];
    if (first < end) (expansion.*stage)(level, boxes.boxes.slice({first, end}));
  };
  const tree::BoxSet &targets = traversal.target_boxes, &receivers = traversal.targets_and_ancestors;
  const int levels = static_cast<int>(targets.level_starts.size()) - 1;

  expansion.start(weights);
  if (traversal.source_boxes.size() > 0) expansion.p2m(traversal.source_boxes);
  for (int level = levels - 1; level >= 0; --level) at_level(&Expansion::m2m, traversal.source_ancestors, level);
  for (const tree::Rows* lists : {&traversal.list1, &traversal.list3_close, &traversal.list4_close})
    over_lists(&Expansion::p2p, targets, *lists);
  over_lists(&Expansion::m2l, receivers, traversal.list2);
  over_lists(&Expansion::m2p, targets, traversal.list3);
  over_lists(&Expansion::p2l, receivers, traversal.list4);
  for (int level = 1; level < levels; ++level) at_level(&Expansion::l2l, receivers, level);
  if (targets.size() > 0) expansion.l2p(targets);
  return expansion.finish();
}

}  // namespace treadle::fmm

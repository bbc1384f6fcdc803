#pragma once

#include "fmm/translation.hpp"
#include "treadle/fmm/expansion.hpp"

namespace treadle::detail::multipole {

/// Expansions as equivalent charges on surfaces around the boxes, after Ying, Biros and Zorin. They need nothing of a
/// kernel but its values. Weights and results have the shapes of Problem::Summation.
class EquivalentCharges final : public fmm::Expansion {
 public:
  /// No box holds many more targets than `leaf_limit`.
  EquivalentCharges(const Problem& problem, const tree::Tree& tree, const Levels& levels, const Batch& batch,
                    int64_t leaf_limit);

  void start(const Array& weights) override;
  void p2m(const tree::BoxSet& boxes) override;
  void m2m(int level, const Array& boxes) override;
  void p2p(const tree::BoxSet& boxes, const tree::Rows& lists) override;
  void m2l(const tree::BoxSet& boxes, const tree::Rows& lists) override;
  void m2p(const tree::BoxSet& boxes, const tree::Rows& lists) override;
  void p2l(const tree::BoxSet& boxes, const tree::Rows& lists) override;
  void l2l(int level, const Array& boxes) override;
  void l2p(const tree::BoxSet& boxes) override;
  Array finish() override;

 private:
  PairSum pairs(const Clusters& targets, const Clusters& sources, const tree::BoxSet& boxes,
                const tree::Rows& lists) const;
  tree::Rows themselves(const tree::BoxSet& boxes) const;
  void for_far_levels(const tree::BoxSet& boxes, const std::function<void(int)>& action) const;

  const Problem& problem_;
  const tree::Tree& tree_;
  const Levels& levels_;
  Batch batch_;
  Translator translator_;
  bool is_laplace_;
  Clusters sources_, targets_;
  Array multipoles_, locals_;
  /// For each box and set: the sum of its charges, and the constant part of its local expansion.
  Array totals_, constants_;
};

}  // namespace treadle::detail::multipole

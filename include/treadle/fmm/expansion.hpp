#pragma once

#include "treadle/tree/traversal.hpp"

// The stages of the fast multipole method, for expansions of one's own. P stands for particles, M for multipole
// expansions and L for local ones.
namespace treadle::fmm {

/// What `drive` runs. It keeps its weights, expansions and results where it likes. Each stage adds to what is there.
/// Row k of `lists` holds the boxes that give to box k of `boxes`, and the particles of a box are those that it owns.
class Expansion {
 public:
  virtual ~Expansion() = default;

  /// Puts the weights in tree order, and sets all expansions and results to zero.
  virtual void start(const Array& weights) = 0;
  /// From the sources of each box into its multipole expansion.
  virtual void p2m(const tree::BoxSet& boxes) = 0;
  /// From their children into some boxes of one level.
  virtual void m2m(int level, const Array& boxes) = 0;
  /// From the sources or the multipole expansions of the listed boxes, to the targets or the local expansion of each.
  virtual void p2p(const tree::BoxSet& boxes, const tree::Rows& lists) = 0;
  virtual void m2l(const tree::BoxSet& boxes, const tree::Rows& lists) = 0;
  virtual void m2p(const tree::BoxSet& boxes, const tree::Rows& lists) = 0;
  virtual void p2l(const tree::BoxSet& boxes, const tree::Rows& lists) = 0;
  /// From their parents into some boxes of one level.
  virtual void l2l(int level, const Array& boxes) = 0;
  /// From the local expansion of each box to its targets.
  virtual void l2p(const tree::BoxSet& boxes) = 0;
  /// The results, in the user's order.
  virtual Array finish() = 0;
};

/// Runs the stages in the order of their declarations, but for those with no boxes or empty lists. m2m goes from the
/// deepest level up and l2l from the top down, and p2p gets list 1 and each of the close lists.
Array drive(const tree::Traversal& traversal, Expansion& expansion, const Array& weights);

/// The expansion of the kernel 1, coincident pairs included: every target gets the sum of all weights. With integers
/// that is exact, so it shows any pair that a traversal misses or counts twice.
class ConstantOne : public Expansion {
 public:
  explicit ConstantOne(const tree::Tree& tree) : tree_(tree) {}

  /// Takes one number for each source. Booleans and integers are summed as int64.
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
  tree::Tree tree_;
  /// For each box: the sum of its own weights, its expansions, and what each of its own targets has received.
  Array owned_, multipoles_, locals_, received_;
};

}  // namespace treadle::fmm

#pragma once

#include "fmm/levels.hpp"

namespace treadle::detail::multipole {

/// The translations between the expansions of some sets of weights. Each is a gather and a matrix product over all the
/// boxes of a level, and is the same for every kernel. Arrays of expansions have `levels.size` numbers for each set.
struct Translator {
  /// Replace potentials by the charges that make them: those on the outer surface by a multipole expansion, and a local
  /// expansion by charges on the outer surface.
  void fit_multipoles(int level, const Array& expansions) const;
  void fit_locals(int level, const Array& expansions) const;

  /// Between a level and its children.
  void upward(int level, const Array& multipoles) const;
  void across(int level, const Array& multipoles, const Array& locals) const;
  /// Between a level and its parents. For Laplace's kernel, each parent's potential at its first node goes into
  /// `constants`, of shape (boxes, sets), and only the differences from that are translated.
  void downward(int level, const Array& locals, const Array& constants) const;

  /// Makes the charges of each multipole expansion add up to those of its sources exactly, as Laplace's kernel has it.
  /// What a fit leaves over of dipoles would outweigh them from afar. `totals` has the shape (boxes, sets), and holds
  /// those of the level below.
  void conserve_charge(int level, const Array& weights, bool has_charges, const Array& multipoles,
                       const Array& totals) const;

  const Problem& problem;
  const tree::Tree& tree;
  const Levels& levels;
  int sets;

 private:
  Array matrix_at(int level, const Array& expansions) const;
};

}  // namespace treadle::detail::multipole

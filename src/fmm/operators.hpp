#pragma once

#include "fmm/design.hpp"
#include "treadle/core/detail/key.hpp"

// Operators on the device. They are kept for other plans in this process, and on disk for other processes.
namespace treadle::detail::multipole {

/// Those for the boxes of one size.
struct Operators {
  /// The columns of `ranks`.
  enum Column { factor_row, slot, target_symmetry, source_symmetry, column_count };
  /// The rows of `ranks` are a multiple of this.
  static constexpr int rank_multiple = 64;

  Key key;
  int order;
  Fit fit;
  /// The real numbers in one expansion.
  int64_t width;

  /// The two of `fit`.
  Array left, right;
  /// Surface::symmetries, of shape (symmetries, width).
  Array symmetries;
  /// The factors of all classes, one below the other, and then a row of zeros.
  Array spreads, gathers;
  /// An int32 row for each singular value of each offset.
  Array ranks;
};

/// In the problem's precision.
Array to_device(const Problem& problem, const Dense& matrix);

std::shared_ptr<const Operators> operators_for(const Problem& problem, const Accuracy& accuracy, double half_width,
                                               int level);

/// The matrix from the charges of child 0 to those of its parent, of the shape (parent's width, child's width).
/// Its transpose takes the parent's potentials to the child.
std::shared_ptr<const Array> transfer_for(const Problem& problem, const Operators& parent, double half_width,
                                          int child_order);

}  // namespace treadle::detail::multipole

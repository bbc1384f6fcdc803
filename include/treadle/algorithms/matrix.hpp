#pragma once

#include "treadle/array/source.hpp"

// Products and transposes of matrices. The same call on the same device gives the same bits.
namespace treadle {

/// These swap the last two axes of an operand, which need not be an array. They leave one of a single axis as it is.
struct MatmulOptions {
  bool transpose_a = false, transpose_b = false;
};

/// NumPy's matrix product over the last two axes; the axes before them broadcast. An operand of one axis is a row on
/// the left and a column on the right, and the result lacks that axis. Sums are made in the operands' common type.
Array matmul(Source a, Source b, const MatmulOptions& options = {});
/// Gives each element of the product once to a Sink, at its row-major index.
void matmul(Source a, Source b, const Sink& result, const MatmulOptions& options = {});

/// A new contiguous array whose axis k is the Source's `axes[k]`; by default, the axes are reversed.
/// `transpose` gives a view instead.
Array transpose_copy(Source values, const std::vector<int>& axes = {});
/// Gives those elements to a Sink, at their row-major indices in the new shape. No axes mean reversed ones.
void transpose_copy(Source values, const std::vector<int>& axes, const Sink& result);

}  // namespace treadle

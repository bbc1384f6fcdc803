#pragma once

#include "cuda.hpp"

namespace bench::cuda {

/// `count` row-major products, one after another in memory.
struct Products {
  int count, rows, columns, inner;
  bool transpose_a = false, transpose_b = false;
};

/// cuBLAS, which by default rounds no operand to fewer bits.
Work matmul(const Products& shape, const float* a, const float* b, float* c);
Work matmul(const Products& shape, const double* a, const double* b, double* c);

}  // namespace bench::cuda

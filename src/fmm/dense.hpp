#pragma once

#include <cstdint>
#include <vector>

// Small dense linear algebra on the host, for setting operators up.
namespace treadle::detail::multipole {

/// Row-major.
struct Dense {
  Dense() = default;
  Dense(int64_t rows, int64_t columns) : rows(rows), columns(columns), elements(rows * columns) {}

  double* operator[](int64_t row) { return elements.data() + row * columns; }
  const double* operator[](int64_t row) const { return elements.data() + row * columns; }

  int64_t rows = 0, columns = 0;
  std::vector<double> elements;
};

Dense operator*(const Dense& a, const Dense& b);
Dense transposed(const Dense& a);

/// The matrix is left · diag(values) · rightᵀ, with falling values.
struct Singular {
  Dense left, right;
  std::vector<double> values;
};

/// The singular values above `least`, with their vectors. It is quickest if there are about `expected` of them.
Singular decompose(const Dense& matrix, double least, int64_t expected);

}  // namespace treadle::detail::multipole

// The only file that includes Eigen, which is slow to compile. It keeps to one matrix type for the same reason.

#include "fmm/dense.hpp"

#define EIGEN_NO_DEBUG
#define EIGEN_DONT_PARALLELIZE
#include <Eigen/QR>
#include <Eigen/SVD>
#include <random>

namespace treadle::detail::multipole {
namespace {

using Eigen::MatrixXd;

/// Eigen's matrices are column-major, so the same elements give the transpose.
MatrixXd transpose_of(const Dense& a) { return Eigen::Map<const MatrixXd>(a.elements.data(), a.columns, a.rows); }

Dense from_transpose(const MatrixXd& a) {
  Dense result(a.cols(), a.rows());
  std::copy_n(a.data(), a.size(), result.elements.data());
  return result;
}

Dense first_columns(const MatrixXd& a, int64_t count) {
  Dense result(a.rows(), count);
  for (int64_t i = 0; i < a.rows(); ++i) {
    for (int64_t j = 0; j < count; ++j) result[i][j] = a(i, j);
  }
  return result;
}

/// Orthonormal columns that span what `a` makes of random vectors, after Halko, Martinsson and Tropp.
MatrixXd sketch_range(const MatrixXd& a, int64_t count) {
  std::mt19937_64 random;
  MatrixXd probes(a.cols(), count);
  std::generate_n(probes.data(), probes.size(), [&] { return static_cast<double>(random() >> 11) * 0x1p-52 - 1; });
  const MatrixXd images = a * probes;
  MatrixXd basis = MatrixXd::Identity(a.rows(), count);
  basis.applyOnTheLeft(Eigen::HouseholderQR<MatrixXd>(images).householderQ());
  return basis;
}

}  // namespace

Dense operator*(const Dense& a, const Dense& b) { return from_transpose(transpose_of(b) * transpose_of(a)); }

Dense transposed(const Dense& a) { return first_columns(transpose_of(a), a.rows); }

Singular decompose(const Dense& matrix, double least, int64_t expected) {
  const MatrixXd a = transpose_of(matrix);
  const auto spare_for = [](int64_t rank) { return 8 + rank / 6; };
  for (int64_t count = expected + 2 * spare_for(expected);; count *= 2) {
    const bool is_whole = 2 * count > std::min(a.rows(), a.cols());
    const MatrixXd basis = is_whole ? MatrixXd() : sketch_range(a, count);
    const MatrixXd projected = is_whole ? a : MatrixXd(MatrixXd(basis.transpose()) * a);
    const Eigen::BDCSVD<MatrixXd> svd(projected, Eigen::ComputeThinU | Eigen::ComputeThinV);

    std::vector<double> values(svd.singularValues().begin(), svd.singularValues().end());
    std::erase_if(values, [&](double value) { return !(value > least); });
    const int64_t rank = std::ssize(values);
    if (!is_whole && rank + spare_for(rank) > count) continue;
    return {first_columns(svd.matrixV(), rank),
            first_columns(is_whole ? svd.matrixU() : MatrixXd(basis * svd.matrixU()), rank), std::move(values)};
  }
}

}  // namespace treadle::detail::multipole

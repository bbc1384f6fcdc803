#include <cublas_v2.h>

#include "cuda.cuh"
#include "matrices_peers.hpp"

namespace bench::cuda {
namespace {

void check_blas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

/// cuBLAS is column-major, so it gets the operands the other way round.
template <class T, class Gemm>
Work multiply(Gemm gemm, const Products& shape, const T* a, const T* b, T* c) {
  cublasHandle_t created = nullptr;
  check_blas(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  check_blas(cublasSetStream(created, stream()));
  return [=] {
    const auto [count, m, n, k, transpose_a, transpose_b] = shape;
    const T one = 1, zero = 0;
    check_blas(gemm(handle.get(), transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N, transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N, n,
                    m, k, &one, b, transpose_b ? k : n, int64_t{k} * n, a, transpose_a ? m : k, int64_t{m} * k, &zero,
                    c, n, int64_t{m} * n, count));
  };
}

}  // namespace

Work matmul(const Products& shape, const float* a, const float* b, float* c) {
  return multiply(cublasSgemmStridedBatched, shape, a, b, c);
}

Work matmul(const Products& shape, const double* a, const double* b, double* c) {
  return multiply(cublasDgemmStridedBatched, shape, a, b, c);
}

}  // namespace bench::cuda

#include "cuda.cuh"

namespace bench::cuda {

cudaStream_t stream() {
  static const cudaStream_t created = [] {
    cudaStream_t result = nullptr;
    check(cudaStreamCreateWithFlags(&result, cudaStreamNonBlocking));
    return result;
  }();
  return created;
}

void finish() { check(cudaStreamSynchronize(stream())); }

}  // namespace bench::cuda

#include <curand.h>

#include <string>

#include "cuda.cuh"
#include "random_peers.hpp"

namespace bench::cuda {
namespace {

void check_curand(curandStatus_t status) {
  if (status != CURAND_STATUS_SUCCESS) throw std::runtime_error("cuRAND failed with " + std::to_string(status));
}

template <class Generate, class... Arguments>
Work with_philox(Generate generate, Arguments... arguments) {
  curandGenerator_t created = nullptr;
  check_curand(curandCreateGenerator(&created, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  const std::shared_ptr<curandGenerator_st> generator(created, curandDestroyGenerator);
  check_curand(curandSetStream(created, stream()));
  return [=] { check_curand(generate(generator.get(), arguments...)); };
}

}  // namespace

Work uniform(float* out, int64_t count) { return with_philox(curandGenerateUniform, out, count); }
Work uniform(double* out, int64_t count) { return with_philox(curandGenerateUniformDouble, out, count); }
Work normal(float* out, int64_t count) { return with_philox(curandGenerateNormal, out, count, 0, 1); }
Work normal(double* out, int64_t count) { return with_philox(curandGenerateNormalDouble, out, count, 0, 1); }

}  // namespace bench::cuda

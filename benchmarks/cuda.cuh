#pragma once

#include <memory>
#include <stdexcept>

#include "cuda.hpp"

// What the .cu files share.
namespace bench::cuda {

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

cudaStream_t stream();

/// `call(scratch, bytes)` follows CUB's convention of first being asked for its scratch size.
template <class Call>
Work with_scratch(Call call) {
  size_t bytes = 0;
  void* memory = nullptr;
  check(call(nullptr, bytes));
  check(cudaMalloc(&memory, bytes));
  return
      [call, bytes, scratch = std::shared_ptr<void>(memory, cudaFree)]() mutable { check(call(scratch.get(), bytes)); };
}

}  // namespace bench::cuda

#pragma once

#include <string>
#include <vector>

#include "runtime/backends/cuda/driver.hpp"

// A CUDA driver that has memory and contexts, and runs no kernel. It exports only the names that Treadle should use: a
// call of an old version, or one that makes a private context, is missing.
namespace treadle::test {

struct MockDriver {
  static constexpr int64_t memory_bytes = int64_t{8} << 30;
  /// Of cuda:0, cuda:1 and cuda:2. No compiler knows the last.
  static constexpr int architectures[] = {90, 80, 990};

  static detail::cuda::Context primary_context(int ordinal);
  /// This thread's stack of contexts. The last is the current one.
  static std::vector<detail::cuda::Context>& contexts();

  int version = 13000;
  /// If this is not 0, every call fails with it.
  int failure = 0;
  /// Allocations take from this, and a module needs some of it to be left.
  int64_t free_bytes = memory_bytes;

  /// The names of the calls that needed a context, and the one that the last of them found.
  std::vector<std::string> calls;
  detail::cuda::Context last_context = nullptr;
  /// The start of the last module's image, and the last launch's grid.
  std::string image;
  std::vector<unsigned> grid;
};

MockDriver& mock_driver();

}  // namespace treadle::test

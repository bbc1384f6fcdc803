#include <gmock/gmock.h>

#include <cstdio>
#include <cstdlib>

#include "array/call.hpp"
#include "core/environment.hpp"
#include "runtime/backend.hpp"
#include "runtime/backends/cuda/nvrtc.hpp"
#include "runtime/disk_cache.hpp"
#include "treadle/core/error.hpp"

namespace {

using namespace treadle::detail;

constexpr int skipped = 77;

/// A kernel traced for sim is the one that a CUDA device would get, so NVRTC can check it without a GPU.
/// Unless the run is thorough, only one kernel in 16 gets past its front end.
void compile_for_cuda(const Routine& kernel, const KernelTraits& traits) {
  if (!nvrtc_is_present()) return;
  const KernelText text = print_kernel(kernel, traits, Dialect::cuda);
  const bool is_whole = environment_flag("TREADLE_TEST_ALL") || Key().add(text.source).high % 16 == 0;
  const Key key = Key().add("NVRTC accepts").add(text.source).add(is_whole);
  if (read_cached_binary(key)) return;
  try {
    if (!is_whole) check_cuda_syntax(text, 90);
    store_cached_binary(key, is_whole ? compile_cuda(text, 90) : text.entry);
  } catch (const CompilerLog& log) {
    ADD_FAILURE() << "NVRTC rejects " << text.entry << ":\n" << log.text;
  }
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  if (environment_flag("TREADLE_TEST_OPTIONAL")) {
    try {
      treadle::Device::current();
    } catch (const treadle::DeviceError& error) {
      std::printf("Skipped: %s\n", error.what());
      return skipped;
    }
  }
  if (environment_flag("TREADLE_TEST_SAMPLE") && !environment_flag("TREADLE_TEST_ALL")) {
    setenv("GTEST_TOTAL_SHARDS", "3", 0);
    setenv("GTEST_SHARD_INDEX", "0", 0);
  }
  if (environment_flag("TREADLE_TEST_NVRTC")) Call::observer = compile_for_cuda;
  return RUN_ALL_TESTS();
}

#pragma once

#include <string>

#include "runtime/backend.hpp"

// Compiles CUDA kernels. None of this needs a GPU or its driver.
namespace treadle::detail {

bool nvrtc_is_present();

/// The compiler's version, its options and the target. Throws DeviceError if NVRTC is missing.
std::string nvrtc_identity(int architecture);

/// A cubin for an architecture such as 90, or PTX if NVRTC is too old to know it. Throws CompilerLog.
std::string compile_cuda(const KernelText& kernel, int architecture);
/// Runs only the front end, which is many times quicker. Throws CompilerLog.
void check_cuda_syntax(const KernelText& kernel, int architecture);

}  // namespace treadle::detail

#pragma once

#include <string>

#include "lang/kernel_text.hpp"

// Turns kernels of the cpu and sim dialects into shared libraries.
namespace treadle::detail::host {

/// As Backend::compiler_identity. It starts no process.
std::string compiler_identity(Dialect dialect);

/// The bytes of the library. Throws CompilerLog if the kernel is at fault, else DeviceError.
/// A `processor` such as "x86-64-v3" takes the place of this machine's.
std::string compile(const KernelText& kernel, Dialect dialect, const std::string& processor = "");

}  // namespace treadle::detail::host

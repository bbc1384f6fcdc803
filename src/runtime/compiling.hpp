#pragma once

#include <string>

#include "runtime/backend.hpp"

namespace treadle::detail {

/// Backend::compile, with checks for interrupts. A compiler within this process cannot be stopped, so it gets a thread
/// of its own, and an interrupted call leaves it running.
std::string compile_interruptibly(Backend& backend, const KernelText& kernel);

/// Returns once no thread is compiling. Exit would destroy a compiler's static objects under it.
void wait_for_compilers();

}  // namespace treadle::detail

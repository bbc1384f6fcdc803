#pragma once

#include "runtime/backend.hpp"
#include "runtime/backends/cuda/driver.hpp"

namespace treadle::detail::cuda {

/// CUDA orders a blocking stream with its legacy default stream, on which other libraries work unless told otherwise.
std::unique_ptr<Stream> make_stream(const PrimaryContext& context, bool is_blocking);

/// A module for such streams. `local_memory_bytes` is all that a group may use, declared and dynamic together.
std::unique_ptr<Module> load_module(const PrimaryContext& context, const KernelText& kernel, std::string_view binary,
                                    int64_t local_memory_bytes);

}  // namespace treadle::detail::cuda

#pragma once

#include "runtime/backend.hpp"
#include "runtime/backends/cuda/driver.hpp"

namespace treadle::detail::cuda {

std::unique_ptr<Stream> make_stream(const PrimaryContext& context);

/// A module for such streams. `local_memory_bytes` is all that a group may use, declared and dynamic together.
std::unique_ptr<Module> load_module(const PrimaryContext& context, const KernelText& kernel, std::string_view binary,
                                    int64_t local_memory_bytes);

}  // namespace treadle::detail::cuda

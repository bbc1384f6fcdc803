#pragma once

#include "runtime/backend.hpp"
#include "runtime/backends/cuda/driver.hpp"

namespace treadle::detail::cuda {

/// CUDA orders a blocking stream with its legacy default stream, on which other libraries work unless told otherwise.
std::unique_ptr<Stream> make_stream(const PrimaryContext& context, bool is_blocking);

}  // namespace treadle::detail::cuda

#pragma once

#include "runtime/backend.hpp"
#include "runtime/backends/cuda/driver.hpp"

namespace treadle::detail::cuda {

/// See Backend::make_graph.
std::unique_ptr<Graph> make_graph(const PrimaryContext& context, int steps, const CommandList& command_at);

}  // namespace treadle::detail::cuda

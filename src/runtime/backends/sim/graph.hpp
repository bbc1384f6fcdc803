#pragma once

#include "runtime/backend.hpp"

namespace treadle::detail::sim {

/// A graph that, like CUDA's, keeps its own copy of all arguments, and so shows an update that was missed.
std::unique_ptr<Graph> make_graph(int steps, const CommandList& command_at);

}  // namespace treadle::detail::sim

#pragma once

#include "plan/computations/tree.hpp"

// With a transformation, what is stored to an in-out parameter cannot be loaded from it again.
namespace treadle::detail {

/// Whether the body may read that in-out parameter after writing it. This records the body once, to see.
bool reads_back(const ComputationState& state, size_t root);

/// Runs `action` on the connections. Each in-out one with two sides for which `needs_memory` holds becomes a
/// temporary, which is loaded from the Source before and stored to the Sink after.
void with_memory(std::vector<Connection> connections, const std::function<bool(size_t)>& needs_memory,
                 const std::function<void(std::vector<Connection>)>& action);

}  // namespace treadle::detail

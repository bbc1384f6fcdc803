#pragma once

#include "treadle/algorithms/operator.hpp"
#include "treadle/algorithms/sort.hpp"
#include "treadle/distributed/communicator.hpp"
#include "treadle/random/generator.hpp"

// Each rank gives its block, and the result is that of the function of the same name on the whole array. The indices
// that Sources and Sinks see count from the start of the block.
namespace treadle::distributed {

/// Combines all values, in order. Every rank gets the result.
Array reduce(const Source& values, const Communicator& ranks, const Operator& op = Operator::plus());
Array sum(const Source& values, const Communicator& ranks);

/// Scans through all values. `last_item` is the total of all ranks.
void scan(const Source& values, const Communicator& ranks, const Operator& op, const Sink& output);
void exclusive_scan(const Source& values, const Communicator& ranks, const Operator& op, const Sink& output);
/// This rank's block of the running sums, flattened.
Array cumsum(const Source& values, const Communicator& ranks);

/// A stable sort of real numbers or booleans along one axis. Each rank gets its `Communicator::block` of the result.
[[nodiscard]] Array sort(const Source& values, const Communicator& ranks, const SortOptions& options = {});
/// The same for values that have a row, of any type and shape, for each key. The keys may be among them.
[[nodiscard]] std::vector<Array> sort_by_key(const Source& keys, const std::vector<Source>& values,
                                             const Communicator& ranks, const SortOptions& options = {});

/// Writes this rank's block of what `generator.fill` would write to the whole array. The generator must have the same
/// state on all ranks, and moves past the whole array. Parameters broadcast to the block.
void fill(random::Generator& generator, const random::Distribution& distribution, const Array& block,
          const Communicator& ranks);

}  // namespace treadle::distributed

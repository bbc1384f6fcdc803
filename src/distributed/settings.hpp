#pragma once

#include <cstdint>

namespace treadle::detail {

/// These must be the same on all ranks.
struct DistributedSettings {
  /// What a rank sends to all others in one round of an exchange, unless its messages would be shorter than the least.
  int64_t round_bytes = 64 << 20, least_message_bytes = 64 << 10;
  /// The planes that each thread of a CPU transforms, packs and sends while they are in its cache. A slab that would
  /// make fewer batches than the least goes as a whole.
  int64_t batch_bytes = 512 << 10, least_batches = 16;
  /// The keys that a sort samples: for each rank, which balances them to about 3%, and at most in all.
  int64_t samples_per_rank = 1024, most_samples = 1 << 17;
  /// Up to this many ranks, comparing an item with each of them vectorises, and beats a search or a table of counters.
  int few_ranks = 8;
};

DistributedSettings& distributed_settings();

}  // namespace treadle::detail

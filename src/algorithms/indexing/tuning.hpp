#pragma once

#include <cstdint>

namespace treadle::detail {

/// Tests and tuning runs may change these while no other thread uses the library.
struct IndexingTuning {
  /// The most pairs of arrays in one kernel of multi_take_put.
  int pairs_per_kernel = 8;

  /// A CPU checks the indices of rows this long in a pass of their own, and reads shorter rows as single elements.
  int64_t least_long_row = 8;

  /// A CPU runs this many binary searches in step, so that their loads overlap, and a thread takes this many at a time.
  int searches_in_step = 16;
  int64_t search_chunk = 2048;

  /// Private bins pay once each gets this many items.
  int64_t least_items_per_bin = 8;

  // Adding to bins on a GPU.
  int group_size = 512, bytes_per_item = 32, groups_per_unit = 4;
  /// The local memory that a group fills with copies of its bins. More bins than fit get all that there is.
  int64_t local_bytes = 32 << 10;

  // Adding to bins on a CPU.
  /// The fewest items that are worth a thread, and the most sets of private bins.
  int64_t least_part = 1 << 15, most_parts = 256;
  /// Private bins stay within the second-level cache. Where several copies fit the first, items take turns at them.
  int64_t most_private_bytes = 1 << 20, most_copied_bytes = 4 << 10;
  int copies = 4;
  /// The most threads that split the bins among them instead. Each of those reads all the items.
  int most_owners = 8;
};

inline IndexingTuning& indexing_tuning() {
  static IndexingTuning tuning;
  return tuning;
}

}  // namespace treadle::detail

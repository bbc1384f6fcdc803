#pragma once

#include <algorithm>
#include <cstdint>

namespace treadle::detail {

/// Switches and tuning constants. Tests and tuning runs may change them while no other thread uses the library.
struct Settings {
  /// TREADLE_EAGER: compute each array operation at once.
  bool eager;
  /// TREADLE_INDEX64: never use 32-bit index arithmetic.
  bool wide_indices;

  /// An expression is computed before it grows past either limit. OpenCL promises 1024 bytes of arguments in all.
  int fusion_nodes = 64, fusion_bytes = 640;

  /// How a tiled schedule divides its work.
  struct Tile {
    int group_size;
    /// The bytes of one array that each work-item takes from a tile.
    int bytes_per_item;
  };
  Tile elementwise{256, 16}, reduce{256, 64}, scan{256, 144};
  /// A reduction starts at most this many groups on each multiprocessor.
  int reduce_groups_per_unit = 8;
  /// The wide loads that a scan's work-item has in flight. It is odd, and each costs compile time.
  int scan_batch_rounds = 3;
  /// An input of fewer large tiles is scanned in small ones.
  int least_large_scan_tiles = 32;

  /// The items in a chunk. Code with loops of its own gets short chunks, so that few items still use all threads.
  int64_t chunk = 16384, heavy_chunk = 128;
  /// A CPU streams its stores, in blocks of this many items, once a call's arrays outgrow its cache or this many bytes.
  int stream_block = 128;
  int64_t largest_cached_bytes = 64 << 20;

  /// The items that one group of a chunked schedule takes: several chunks of a long input, since the hardware's
  /// prefetching starts slowly. It depends on the size alone, so that results are the same for any number of threads.
  int64_t stretch(int64_t size, bool is_heavy) const {
    return is_heavy ? heavy_chunk : chunk * std::clamp<int64_t>(size / chunk / 128, 1, 16);
  }
};

Settings& settings();

}  // namespace treadle::detail

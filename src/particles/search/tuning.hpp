#pragma once

// The names of the neighbour search have a namespace of their own, since many are common words.
namespace treadle::detail::search {

/// Tests and tuning runs may change these while no other thread uses the library.
struct Tuning {
  struct Schedule {
    /// A grid's cells are cut this many times along x, at most 8, which shortens the runs of candidates.
    int slices;
    /// A grid has at least this many buckets for each point.
    int buckets_per_point;
    /// The points in a leaf of a tree.
    int leaf_size;
  };
  Schedule tiled{4, 2, 16}, chunked{1, 2, 16};

  /// Tiled: the work-items of a group, and of one that stages rows.
  int group_size = 128, staging_group_size = 64;
  /// Tiled: how many pairs of each row wait in local memory, to be written by a whole subgroup. 0 stages none.
  int staged_pairs = 63;
  /// Tiled: how many masks of 32 candidates a list keeps for each query, from counting to writing.
  int kept_masks = 16;
  /// Tiled: the candidates that a work-item has in flight. It divides 32, and is at most 16.
  int unroll = 4;

  /// Chunked: the queries of a task, and the most that share one gathering of candidates.
  int chunk = 512, block = 32;
  /// Chunked: the candidates that are gathered before they are tested. It is a multiple of 64.
  int gathered = 768;
  /// Chunked: the pairs at the start of each row whose memory is asked for before they are found.
  int prefetched_pairs = 96;
};

inline Tuning& tuning() {
  static Tuning values;
  return values;
}

}  // namespace treadle::detail::search

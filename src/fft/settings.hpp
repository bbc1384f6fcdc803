#pragma once

#include <cstdint>

namespace treadle::detail::fourier {

/// Tuning constants. Tests and tuning runs may change them while no other thread uses the library.
struct FourierSettings {
  /// The bytes of the largest butterfly on a GPU, and the points of the largest on a CPU.
  int butterfly_bytes = 256, chunked_radix = 8;
  /// A CPU takes only so many dense lines that their parts fill this: more would be too many streams for its cache.
  int dense_simd_bytes = 32;
  /// A GPU's group takes more lines until it has this many work-items.
  int least_group_size = 128;
  /// The neighbouring bytes that a group takes from strided lines: at best; at least, if the tile would otherwise
  /// outgrow `tile_bytes`; and at least, if the lines would otherwise need two passes.
  int run_bytes = 256, short_run_bytes = 64, least_run_bytes = 32;
  int64_t tile_bytes = 64 << 10;
  /// The largest tile on a GPU, and on a CPU.
  int64_t largest_tile_bytes = 128 << 10, largest_chunk_bytes = 256 << 10;
  /// The registers that a work-item gets, besides those for its points.
  int spare_registers = 48;
  /// A line that is too long for one pass is split into factors of at most this.
  int64_t longest_factor = 2048;
};

FourierSettings& fourier_settings();

}  // namespace treadle::detail::fourier

#pragma once

#include <cstdint>

namespace treadle::detail::fourier {

/// Tuning constants. Tests and tuning runs may change them while no other thread uses the library.
struct FourierSettings {
  /// The bytes of the largest butterfly on a GPU, and of those of several fields together.
  int butterfly_bytes = 256, joint_butterfly_bytes = 320;
  /// The end of a real transform holds each bin beside its mirror, so it takes smaller ones if three stages will do.
  int mirrored_radix = 16;
  /// A GPU's group takes more lines until it has this many work-items.
  int least_group_size = 128;
  /// The neighbouring bytes that a group takes from strided lines: at best; at least, if the tile would otherwise
  /// outgrow `tile_bytes`; and at least, if the lines would otherwise need two passes.
  int run_bytes = 256, short_run_bytes = 64, least_run_bytes = 32;
  int64_t tile_bytes = 64 << 10;
  int64_t largest_tile_bytes = 128 << 10;
  /// The registers that a work-item gets, besides those for its points.
  int spare_registers = 48;

  /// The points of the largest butterfly on a CPU.
  int chunked_radix = 8;
  /// A CPU folds a dense line of at least `shortest_fold` points. Below `long_fold`, it must fill nearly all lanes.
  int64_t shortest_fold = 16, long_fold = 512;
  /// It takes up to `chunk_run_bytes` neighbouring bytes from strided lines, while its tile stays within `chunk_bytes`.
  int64_t chunk_run_bytes = 256, chunk_bytes = 256 << 10, largest_chunk_bytes = 512 << 10;
  /// A thread takes this many bytes of tiles in a row, so that it can prefetch them, unless others would be idle.
  int64_t stretch_bytes = 2 << 20;

  /// Short rows have at most `longest_row` points. Their radices are numbers up to `row_radix`, and primes, of which
  /// one may lie above 13, up to `largest_row_prime`.
  int longest_row = 512, largest_row_prime = 31, row_radix = 10;
  /// Wider vectors would push their tiles out of the nearest cache. Prefetches run `row_lead_bytes` ahead.
  int row_vector_bytes = 32, row_lead_bytes = 16 << 10;

  /// A line that is too long for one pass is split into factors of at most this.
  int64_t longest_factor = 2048;
};

FourierSettings& fourier_settings();

}  // namespace treadle::detail::fourier

#pragma once

#include <cstdint>

namespace treadle::detail::waves {

/// Switches and tuning constants. Tests and tuning runs may change them while no other thread uses the library.
struct WaveSettings {
  /// Takes the plain step even where a fused one would do.
  bool is_plain = false;
  /// A sweep holds all components at once, so more would outgrow the registers and take long to compile.
  int most_swept_components = 8;
  /// The steps in one replay of a plan.
  int64_t recorded_steps = 6;

  /// A batch of steps runs without a word to the host. It advances about `points` points in all, but has at least
  /// `least_steps`, since each batch costs a few passes over the state.
  struct Batch {
    int64_t points, least_steps;
  };
  Batch tiled_batch{int64_t{1} << 30, 32}, chunked_batch{int64_t{1} << 25, 16};
  int64_t most_batch_steps = 1024;

  /// The points that one of a CPU's threads takes at a time in pointwise work, and in a batch of steps without a grid.
  int64_t chunk = 4096, resident_chunk = 256;
};

inline WaveSettings& wave_settings() {
  static WaveSettings settings;
  return settings;
}

}  // namespace treadle::detail::waves

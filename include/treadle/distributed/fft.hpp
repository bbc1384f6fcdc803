#pragma once

#include "treadle/distributed/communicator.hpp"
#include "treadle/fft/transforms.hpp"

// Fourier transforms along all axes, of which there must be two or more. Each rank gives a slab of any thickness, and
// gets the same rows of the result.
namespace treadle::distributed {

/// The scaling of a transform, and how its spectrum is cut.
struct FftOptions {
  fft::Norm norm = fft::Norm::backward;
  /// Whether the spectrum is cut along its second axis instead, which halves the traffic. Its axes keep their order.
  /// Where the cut changes, each rank gets its `Communicator::block`.
  bool transposed = false;
  /// For irfftn, the length of the last axis. By default, m bins give 2 (m - 1) values.
  std::optional<int64_t> n;
};

/// The complex transform and its inverse.
Array fftn(const Source& slab, const Communicator& ranks, const FftOptions& options = {});
Array ifftn(const Source& slab, const Communicator& ranks, const FftOptions& options = {});
/// The transform of real values and its inverse.
Array rfftn(const Source& slab, const Communicator& ranks, const FftOptions& options = {});
Array irfftn(const Source& slab, const Communicator& ranks, const FftOptions& options = {});

}  // namespace treadle::distributed

#pragma once

#include <exception>
#include <memory>
#include <span>
#include <string>

#include "treadle/runtime/device.hpp"

namespace treadle::detail {

/// Bytes for or from another rank. There are fewer than 2^31.
struct Message {
  int peer;
  void* data;
  int64_t bytes;
};

/// An error as other ranks learn of it.
struct Failure {
  enum class Type : int32_t { none, other, type, value, index, compile, memory, device, file };

  Type type;
  std::string message;
};

/// All that the library needs of MPI. C++ programs get it from MPI itself, and Python from mpi4py, so that the Python
/// package is tied to no MPI.
class Link {
 public:
  virtual ~Link() = default;

  /// Gives all ranks each rank's host bytes, one after another.
  virtual void gather(const void* own, void* all, std::span<const int> bytes) = 0;
  /// Returns when all have been sent and received. There is at most one of each for a peer.
  virtual void exchange(std::span<const Message> sent, std::span<const Message> received) = 0;
  virtual Failure describe(const std::exception_ptr& error) const;

  int rank = 0, size = 1, rank_on_node = 0;
  /// Whether MPI says that messages may lie in the memory of a CUDA device.
  bool takes_gpu_memory = false;

  int64_t bytes_sent = 0;
  /// How often the ranks have compared their states.
  int64_t meetings = 0;
  /// The last error that all ranks have heard of, as this one threw it.
  std::exception_ptr shared_error;
  /// Host memory for messages, which is kept because pinning it is slow.
  std::shared_ptr<void> staging;
  int64_t staging_bytes = 0;
};

/// The id of the device for a rank, given what TREADLE_DEVICE holds and the numbers of GPUs; empty for the default.
std::string device_for_rank(int rank_on_node, std::string_view asked, int (*cuda_gpus)(), int (*opencl_gpus)());

}  // namespace treadle::detail

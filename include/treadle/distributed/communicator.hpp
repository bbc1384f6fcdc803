#pragma once

#include <functional>
#include <memory>

#include "treadle/array/source.hpp"

// A distributed array is cut along its first axis into one block for each rank, in the order of the ranks. Blocks may
// have any lengths, 0 included.
//
// A function that takes a Communicator is collective: all its ranks call it, in the same order, and it waits for the
// device. If it fails on one rank, or the ranks disagree on a type or an option, it throws on all of them.
namespace treadle {
namespace detail {
class Link;
}

namespace distributed {

/// The ranks that work together; `connect` makes one. Copies share it, and one thread at a time may use it.
class Communicator {
 public:
  explicit Communicator(std::shared_ptr<detail::Link> link) : link_(std::move(link)) {}

  /// This rank's number, from 0, and how many there are.
  int rank() const;
  int size() const;
  /// This rank's rows if `count` of them are spread evenly. The first ranks take what is left over.
  Range block(int64_t count) const;
  /// The ranks of a node take turns at its GPUs. If TREADLE_DEVICE names one device, or there is no GPU, all get the
  /// default device.
  Device device() const;
  /// The bytes of arrays that this rank has sent to others so far.
  int64_t bytes_sent() const;

  /// Runs the program's own code collectively: if it throws on any rank, this throws on all.
  void together(const std::function<void()>& work) const;

  detail::Link& link() const { return *link_; }

 private:
  std::shared_ptr<detail::Link> link_;
};

/// The whole of a distributed array, on every rank.
[[nodiscard]] Array gather(const Source& block, const Communicator& ranks);

}  // namespace distributed
}  // namespace treadle

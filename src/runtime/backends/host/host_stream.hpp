#pragma once

#include <exception>

#include "runtime/backend.hpp"
#include "runtime/fork_safe_mutex.hpp"

namespace treadle::detail::host {

/// A stream whose work is done, one call at a time, before the call returns.
class HostStream : public Stream {
 public:
  void upload(Address to, const void* from, int64_t bytes) final;
  void download(void* to, Address from, int64_t bytes) final;
  void copy(Address to, Address from, int64_t bytes) final;
  void zero(Address to, int64_t bytes) final;
  void launch(Module& module, int64_t groups, int64_t local_bytes, std::span<const LaunchValue> values) final;
  std::shared_ptr<Marker> record() final;
  void wait(Marker&) final {}
  void synchronize() final;

 private:
  /// Runs a kernel. If it throws an Error, that waits for the next synchronisation, as it would on a GPU.
  virtual void run(Module& module, int64_t groups, int64_t local_bytes, std::span<const LaunchValue> values) = 0;

  void raise_error();

  ForkResetMutex mutex_;
  /// The first since the last synchronisation: later ones may only be its effects.
  std::exception_ptr error_;
};

}  // namespace treadle::detail::host

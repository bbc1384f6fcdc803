#pragma once

#include "harness.hpp"
#include "python_peers.hpp"

namespace bench {

/// Elementwise work, sums and scans, from arrays that fit the cache to arrays that are far larger.
void measure_throughput(Report& report, const PythonPeers& python);

/// What a warm small call and a first call cost.
void measure_latency(Report& report, const PythonPeers& python);

inline bool is_on(const char* backend) { return tr::Device::current().id().starts_with(backend); }

/// The memory of an array, for a peer. That ends laziness for it, so peers get copies of their own.
template <class T>
T* pointer_to(const tr::Array& array) {
  tr::synchronize();
  return static_cast<T*>(array.buffer().native_handle());
}

}  // namespace bench

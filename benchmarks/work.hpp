#pragma once

#include "harness.hpp"
#include "python_peers.hpp"

// What the suites share: a piece of work, and how it is measured beside its peers.
namespace bench {

using Arrays = std::vector<tr::Array>;

inline bool is_on(const char* backend) { return tr::Device::current().id().starts_with(backend); }

/// The memory of an array, for a peer. That ends laziness for it, so peers get copies of their own.
template <class T>
T* pointer_to(const tr::Array& array) {
  tr::synchronize();
  return static_cast<T*>(array.buffer().native_handle());
}

/// Seeded numbers: reals in [0, 1), or integers of any bits.
tr::Array random_array(const tr::Shape& shape, tr::DType dtype, uint64_t seed);

// Checks run on the device, since fetching large results would take longer than timing them.
bool are_equal(const tr::Array& a, const tr::Array& b);
bool is_near(const tr::Array& a, const tr::Array& b, double tolerance);
bool holds_for_all(int64_t size, const std::function<tr::Value(tr::Value)>& holds);
/// The sum of whole multiples of 2^-24, such as those of `random_array`, made with integers.
double exact_sum(const tr::Array& reals);

/// A size that is far larger than the caches: 2^28 on a GPU and 2^24 on a CPU, if the device has room.
int64_t large_size();
/// That, an odd size, 2^20 and 2^16.
std::vector<int64_t> usual_sizes();

/// The devices on which a peer competes.
enum class Field { cuda, cpu, opencl_cpu };

struct Peer {
  std::string name;
  Field field;
  /// A function in peers/, which gets the inputs.
  std::string python;
  /// Or, for a peer in C++: sets it up, and returns what does the work, writing the memory of the outputs.
  std::function<std::function<void()>(const Arrays& inputs, const Arrays& outputs)> prepare;
};

/// One piece of work. Each contender gets its own copies of the arrays.
struct Work {
  Arrays inputs, outputs;
  /// Writes the outputs, or rebinds them.
  std::function<void(const Arrays& inputs, Arrays& outputs)> ours;
  /// Checks the outputs, ours and those of the peers in C++.
  std::function<bool(const Arrays& outputs)> is_right;
  std::vector<Peer> peers;
};

/// One run of the program.
struct Run {
  /// Adds a row for each peer that competes here, if the name is wanted. Through OpenCL on an NVIDIA GPU, the peer is
  /// Treadle on CUDA.
  void measure(const std::string& name, const std::vector<int64_t>& sizes, const std::function<Work(int64_t)>& make);

  Report& report;
  const PythonPeers& python;
};

/// A global of this type adds a suite to the program. Suites run in the order of their names.
struct Suite {
  Suite(const char* name, void (*measure)(Run&)) noexcept;
  static void measure_all(Run& run);
};

}  // namespace bench

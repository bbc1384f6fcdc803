#pragma once

#include <memory>
#include <optional>

#include "treadle/array/array.hpp"
#include "treadle/runtime/queue.hpp"

// Memory and streams that are shared with other libraries. OpenCL's belong to a context, and cannot be.
namespace treadle {

/// An array as other libraries see it.
struct RawArray {
  /// The address of the first element, in the device's memory.
  void* data = nullptr;
  DType dtype;
  Shape shape;
  /// In elements; none for a dense array whose last axis is fastest.
  Strides strides;
  Device device = Device::current();
  bool is_writeable = true;
};

/// An array over memory that stays valid as long as `owner` lives. Arithmetic on it is done at once.
///
/// Treadle keeps the owner until the array and its views are gone and the work on them is done; it looks whenever it
/// borrows, releases or waits. `stream` is the CUstream on which the owner works: Treadle's work waits for what is
/// there now, and what comes there after the last view is gone waits for Treadle's. Throws ValueError if the elements
/// are not aligned for their type.
Array borrow_memory(const RawArray& raw, std::shared_ptr<const void> owner = nullptr,
                    std::optional<void*> stream = std::nullopt);

/// A queue whose work goes to a CUstream that stays valid as long as `owner` lives.
Queue borrow_stream(void* stream, Device device = Device::current(), std::shared_ptr<const void> owner = nullptr);

/// Lends an array's memory to another library, and keeps it alive. Meanwhile, arithmetic on that memory is done at
/// once. The other library's work may outlast the loan: the memory's next use waits for it.
class Loan {
 public:
  /// Computes a lazy array.
  explicit Loan(const Array& array);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  /// What to hand to the other library.
  const RawArray& raw() const { return raw_; }
  /// Makes later work on a CUstream wait for Treadle's work on the array so far.
  void precede(void* stream) const;

 private:
  Array array_;
  RawArray raw_;
};

}  // namespace treadle

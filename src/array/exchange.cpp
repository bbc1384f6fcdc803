// Calls find overlaps by comparing offsets within one Storage. So all foreign memory of a device is a single Storage
// that spans the address space, and memory that Treadle has lent out comes back as a view of the Storage it left.

#include "treadle/array/exchange.hpp"

#include <limits>
#include <map>

#include "array/exchange.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "runtime/device_state.hpp"
#include "runtime/recording.hpp"

namespace treadle {
namespace detail {
namespace {

/// Where foreign storages start. It is not null, and keeps each offset as aligned as its address.
constexpr int64_t foreign_origin = 4096;
constexpr int64_t foreign_bytes = std::numeric_limits<int64_t>::max() - foreign_origin;

int64_t address_of(const Storage& storage) { return reinterpret_cast<int64_t>(storage.buffer.native_handle()); }

/// The storages whose addresses other libraries know.
class AddressBook {
 public:
  static AddressBook& shared() {
    static auto* book = new AddressBook;
    return *book;
  }

  void add(const std::shared_ptr<Storage>& storage) {
    const int64_t begin = address_of(*storage), end = begin + storage->buffer.size();
    const std::lock_guard lock(mutex_);
    // Whatever started within this memory is dead.
    lent_.erase(lent_.upper_bound(begin), lent_.lower_bound(end));
    // A borrowed view's pointer may die before the storage does, so it must not replace the first.
    if (std::weak_ptr<Storage>& entry = lent_[begin]; entry.expired()) entry = storage;
  }

  /// The storage that holds these addresses.
  std::shared_ptr<Storage> find(Device device, int64_t begin, int64_t end) {
    std::shared_ptr<Storage> own = lent_before(begin);
    if (own && own->buffer.device() == device && end - address_of(*own) <= own->buffer.size()) return own;
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Storage>& foreign = foreign_[&device.state()];
    if (!foreign) {
      auto* block = new Block(device.state(), foreign_bytes);
      block->memory = reinterpret_cast<void*>(foreign_origin);
      foreign = std::make_shared<Storage>(Buffer(*block, foreign_bytes));
      foreign->sharers = 1;
    }
    return foreign;
  }

 private:
  std::shared_ptr<Storage> lent_before(int64_t address) {
    const std::lock_guard lock(mutex_);
    const auto after = lent_.upper_bound(address);
    return after != lent_.begin() ? std::prev(after)->second.lock() : nullptr;
  }

  ForkSafeMutex mutex_;
  std::map<int64_t, std::weak_ptr<Storage>> lent_;
  std::map<DeviceState*, std::shared_ptr<Storage>> foreign_;
};

/// What the views of one borrowed array have in common.
class Borrowing {
 public:
  Borrowing(std::shared_ptr<Storage> storage, std::shared_ptr<const void> owner, std::optional<void*> stream)
      : storage_(std::move(storage)), owner_(std::move(owner)), stream_(stream) {
    share(storage_);
  }
  Borrowing(const Borrowing&) = delete;
  Borrowing& operator=(const Borrowing&) = delete;
  ~Borrowing() {
    const Block& block = *storage_->buffer.block();
    block.device.owners.release(std::move(owner_), block, stream_);
    --storage_->sharers;
  }

 private:
  std::shared_ptr<Storage> storage_;
  std::shared_ptr<const void> owner_;
  std::optional<void*> stream_;
};

void require_addresses(const char* operation, Device device) {
  if (has_addresses(device)) return;
  fail<ValueError>("{}: other libraries cannot share the memory of {}; copy it through the host", operation,
                   device.id());
}

SharedStream& shared_stream(const char* operation, QueueState& queue) {
  if (SharedStream* stream = queue.stream->as_shared()) return *stream;
  fail<ValueError>("{}: {} has no streams to share; only CUDA devices do", operation, queue.device.id);
}

struct AddressRange {
  int64_t begin, end;
};

AddressRange checked_range(const RawArray& raw, const Strides& strides) {
  const auto first = reinterpret_cast<int64_t>(raw.data);
  AddressRange range = {first, first};
  bool overflows = __builtin_add_overflow(first, raw.dtype.size(), &range.end);
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    int64_t step = 0, span = 0;
    overflows |= __builtin_mul_overflow(strides[axis], raw.dtype.size(), &step);
    overflows |= __builtin_mul_overflow(step, raw.shape[axis] - 1, &span);
    int64_t& bound = span < 0 ? range.begin : range.end;
    overflows |= __builtin_add_overflow(bound, span, &bound);
  }
  if (overflows || range.begin < foreign_origin) {
    fail<ValueError>("borrow_memory: no array at {} can have the shape {} and the strides {}", raw.data, raw.shape,
                     strides);
  }
  if (first % raw.dtype.alignment() != 0) {
    fail<ValueError>("borrow_memory: the address {} is not a multiple of {}, as {} needs; copy the elements instead",
                     raw.data, raw.dtype.alignment(), raw.dtype);
  }
  return range;
}

bool repeats_elements(const Shape& shape, const Strides& strides) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] == 0) return true;
  }
  return false;
}

}  // namespace

bool has_addresses(Device device) { return !is_opencl(device.state().backend->dialect); }

bool is_foreign(const Storage& storage) { return storage.buffer.size() == foreign_bytes; }

void share(const std::shared_ptr<Storage>& storage) {
  if (storage->buffer.size() > 0 && storage->buffer.block()->memory == nullptr) refuse_stand_in_buffer();
  storage->evaluate_readers();
  if (storage->buffer.size() > 0 && !is_foreign(*storage) && has_addresses(storage->buffer.device())) {
    AddressBook::shared().add(storage);
  }
  ++storage->sharers;
}

}  // namespace detail

using detail::fail;

Array borrow_memory(const RawArray& raw, std::shared_ptr<const void> owner, std::optional<void*> stream) {
  const char* operation = "borrow_memory";
  detail::require_addresses(operation, raw.device);
  if (!raw.strides.empty() && raw.strides.size() != raw.shape.size()) {
    fail<ValueError>("borrow_memory: the shape {} and the strides {} differ in length", raw.shape, raw.strides);
  }
  // This refuses the types that no array may have.
  if (!raw.dtype || raw.dtype.kind() == Kind::array || element_count(raw.shape) == 0) {
    return empty(raw.shape, raw.dtype, raw.device);
  }
  const Strides strides = raw.strides.empty() ? detail::row_major_strides(raw.shape) : raw.strides;
  const auto [begin, end] = detail::checked_range(raw, strides);

  detail::QueueState& queue = detail::current_queue(raw.device.state());
  queue.device.owners.collect();
  const std::shared_ptr<detail::Storage> storage = detail::AddressBook::shared().find(raw.device, begin, end);
  if (stream) detail::shared_stream(operation, queue).follow(*stream);
  // Other queues then wait for this one, and so for the owner's work.
  storage->buffer.block()->acquire(queue, true);

  const auto borrowing = std::make_shared<detail::Borrowing>(storage, std::move(owner), stream);
  return Array(std::make_shared<const detail::Stored>(
      std::shared_ptr<detail::Storage>(borrowing, storage.get()),
      reinterpret_cast<int64_t>(raw.data) - detail::address_of(*storage), raw.dtype, raw.shape, strides,
      raw.is_writeable && !detail::repeats_elements(raw.shape, strides)));
}

Queue borrow_stream(void* stream, Device device, std::shared_ptr<const void> owner) {
  Queue queue(device);
  detail::shared_stream("borrow_stream", queue.state());
  if (stream == reinterpret_cast<void*>(2)) {
    fail<ValueError>("borrow_stream: CUDA's per-thread stream differs between threads; use a stream that was created");
  }
  queue.state().borrow_stream(stream, std::move(owner));
  return queue;
}

Loan::Loan(const Array& array)
    : raw_{nullptr, array.dtype(), array.shape(), array.strides(), array.device(), array.is_writeable()} {
  detail::require_addresses("Loan", raw_.device);
  const detail::StoredPointer lent = detail::stored(array.code());
  array_ = Array(lent);
  if (lent->size > 0) raw_.data = reinterpret_cast<void*>(detail::address_of(*lent->storage) + lent->offset);
  detail::share(lent->storage);
}

Loan::~Loan() {  // NOLINT(bugprone-exception-escape): a lent array is stored
  detail::Storage& storage = *detail::stored(array_.code())->storage;
  if (detail::Block* block = storage.buffer.block()) block->expect_outside_work();
  --storage.sharers;
}

void Loan::precede(void* stream) const {
  detail::QueueState& queue = detail::current_queue(raw_.device.state());
  detail::SharedStream& own = detail::shared_stream("precede", queue);
  if (detail::Block* block = detail::stored(array_.code())->storage->buffer.block()) block->acquire(queue, true);
  own.precede(stream);
}

}  // namespace treadle

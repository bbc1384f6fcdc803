#include "array/stored.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "array/call.hpp"
#include "array/expression.hpp"
#include "core/layout.hpp"
#include "core/spin_lock.hpp"
#include "lang/access.hpp"

namespace treadle::detail {
namespace {

struct Band {
  int64_t start, width;
};

/// All of an array's bytes lie in this band, or a whole number of periods from it.
Band band_of(const Stored& array, int64_t period) {
  const int64_t size = array.dtype.size();
  Strides within = array.strides;
  for (int64_t& stride : within) {
    if (stride * size % period == 0) stride = 0;
  }
  const Reach reach = reach_of(array.shape, within);
  return {array.offset + reach.lowest * size, (reach.highest - reach.lowest + 1) * size};
}

}  // namespace

void Storage::add_reader(const std::shared_ptr<const Lazy>& reader) {
  const std::lock_guard lock(SpinLock::of(this));
  // Most readers are temporaries that are gone by now. Sweeping the rest before the list grows keeps it short.
  while (!readers_.empty() && readers_.back().expired()) readers_.pop_back();
  if (readers_.size() == readers_.capacity()) {
    std::erase_if(readers_, [](const auto& other) { return other.expired(); });
    readers_.reserve(2 * readers_.size());
  }
  readers_.push_back(reader);
  has_readers_.store(true, std::memory_order_release);
}

void Storage::evaluate_listed_readers() {
  // A reader leaves the list only once it is computed, so a failure here loses nothing.
  for (auto reader = newest_reader(nullptr); reader; reader = newest_reader(reader)) {
    if (!reader->is_evaluated()) reader->evaluate();
  }
}

std::shared_ptr<const Lazy> Storage::newest_reader(const std::shared_ptr<const Lazy>& computed) {
  const std::lock_guard lock(SpinLock::of(this));
  for (; !readers_.empty(); readers_.pop_back()) {
    const std::weak_ptr<const Lazy>& newest = readers_.back();
    if (!newest.owner_before(computed) && !computed.owner_before(newest)) continue;
    if (std::shared_ptr<const Lazy> reader = newest.lock()) return reader;
  }
  has_readers_.store(false, std::memory_order_release);
  return nullptr;
}

Stored::Stored(std::shared_ptr<Storage> storage, int64_t offset, DType dtype, const Shape& shape, Strides strides,
               bool is_writeable)
    : Code(Form::stored, dtype, shape),
      storage(std::move(storage)),
      offset(size == 0 ? 0 : offset),
      strides(std::move(strides)),
      is_contiguous(is_row_major(this->shape, this->strides)),
      is_writeable(is_writeable) {
  if (size == 0) return;
  const Reach reach = reach_of(this->shape, this->strides);
  begin = offset + reach.lowest * dtype.size();
  end = offset + (reach.highest + 1) * dtype.size();
}

void Stored::bind(Call& call, const Binding& binding) const {
  if (binding.is_sink && binding.inputs.empty())
    fail<TypeError>("{}: there is no value to store in an array", call.label());
  if (binding.is_sink && !keeps_kind(binding.inputs[0], dtype)) {
    fail<TypeError>("{}: an array of {} cannot take values of {}; convert them with astype", call.label(), dtype,
                    binding.inputs[0]);
  }
  call.mix(binding.is_sink + 2 * binding.in_space);
  call.use_array(*this, {.pass = binding.in_space ? Pass::element : Pass::view,
                         .is_read = !binding.is_sink,
                         .is_written = binding.is_sink,
                         .at_own_index = binding.in_space && size == call.size(),
                         .overwrites = binding.is_sink});
}

Value Stored::emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const {
  const bool is_sink = cursor.next_is_written();
  const Value address = cursor.element(index);
  if (!is_sink) return load(address, Location());
  store(address, convert(inputs[0], dtype, Location()), Location());
  return {};
}

bool Stored::coincides_with(const Stored& other) const {
  if (storage != other.storage || offset != other.offset || dtype.size() != other.dtype.size()) return false;
  return shape == other.shape && (strides == other.strides || (is_contiguous && other.is_contiguous));
}

/// Finds fields, columns and blocks of columns of one array: both repeat with a period within which they lie apart.
bool Stored::interleaves_with(const Stored& other) const {
  SmallVector<int64_t, 8> steps;
  for (const Stored* array : {this, &other}) {
    for (size_t axis = 0; axis < array->shape.size(); ++axis) {
      const int64_t step = std::abs(array->strides[axis]) * array->dtype.size();
      if (array->shape[axis] > 1 && step > 0) steps.push_back(step);
    }
  }
  std::sort(steps.begin(), steps.end(), std::greater());
  int64_t period = 0;
  for (const int64_t step : steps) {
    period = std::gcd(period, step);
    const Band own = band_of(*this, period), others = band_of(other, period);
    const int64_t gap = ((others.start - own.start) % period + period) % period;
    if (gap >= own.width && gap + others.width <= period) return true;
  }
  return false;
}

void refuse_write(std::string_view label, const Stored& array) {
  fail<ValueError>(
      "{}: an array of shape {} is read-only, as views of a broadcast array or of immutable memory are; "
      "write to a copy()",
      label, array.shape);
}

StoredPointer stored(const CodePointer& array) {
  if (array->form == Code::Form::lazy) return static_cast<const Lazy&>(*array).evaluate();
  return std::static_pointer_cast<const Stored>(array);
}

}  // namespace treadle::detail

#include "treadle/runtime/buffer.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "runtime/device_state.hpp"
#include "runtime/recording.hpp"

namespace treadle {
namespace {

using detail::fail;
using detail::Recording;

void check_range(const char* operation, const Buffer& buffer, int64_t bytes, int64_t offset) {
  if (bytes < 0 || offset < 0 || bytes > buffer.size() - offset) {
    fail<ValueError>("{}: {} bytes at offset {} do not lie within a buffer of {} bytes", operation, bytes, offset,
                     buffer.size());
  }
}

/// The current queue, ordered after other queues' work on the buffer.
detail::QueueState& acquire(const Buffer& buffer, bool is_written) {
  detail::QueueState& queue = detail::current_queue(buffer.device().state());
  buffer.block()->acquire(queue, is_written);
  return queue;
}

detail::LaunchArgument bytes_of(const Buffer& buffer, int64_t bytes, int64_t offset, bool is_written) {
  return {.block = buffer.block(), .offset = offset, .begin = offset, .end = offset + bytes, .is_written = is_written};
}

void copy_through_host(Buffer& to, const Buffer& from, int64_t bytes, int64_t from_offset, int64_t offset) {
  const int64_t piece = std::min<int64_t>(bytes, 16 << 20);
  const auto staging = std::make_unique_for_overwrite<char[]>(piece);
  for (int64_t done = 0; done < bytes; done += piece) {
    const int64_t count = std::min(piece, bytes - done);
    from.read(staging.get(), count, from_offset + done);
    to.write(staging.get(), count, offset + done);
  }
}

}  // namespace

Buffer::Buffer(int64_t bytes, Device device) : device_(device), size_(bytes), block_(nullptr) {
  if (bytes < 0) fail<ValueError>("Buffer: the size is {} bytes; it must not be negative", bytes);
  if (bytes == 0) return;
  Recording* recording = Recording::current();
  block_ = recording != nullptr ? recording->allocate(bytes, device)
                                : device.state().pool.allocate(bytes, detail::current_queue(device.state()));
}

Buffer::Buffer(detail::Block& block, int64_t bytes) : device_(block.device), size_(bytes), block_(&block) {}

Buffer::Buffer(Buffer&& other) noexcept
    : device_(other.device_), size_(std::exchange(other.size_, 0)), block_(std::exchange(other.block_, nullptr)) {}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  Buffer taken(std::move(other));
  std::swap(device_, taken.device_);
  std::swap(size_, taken.size_);
  std::swap(block_, taken.block_);
  return *this;
}

Buffer::~Buffer() {
  if (block_ != nullptr) device_.state().pool.free(block_);
}

void Buffer::write(const void* from, int64_t bytes, int64_t offset) {
  check_range("write", *this, bytes, offset);
  if (bytes == 0) return;
  if (Recording* recording = Recording::current()) return recording->upload(*this, from, bytes, offset);
  detail::QueueState& queue = acquire(*this, true);
  queue.run([&](detail::Stream& stream) { stream.upload({block_->memory, offset}, from, bytes); });
  block_->confirm(queue, true);
}

void Buffer::read(void* to, int64_t bytes, int64_t offset) const {
  check_range("read", *this, bytes, offset);
  if (bytes == 0) return;
  if (const Recording* recording = Recording::current()) recording->require_constant(block_);
  acquire(*this, false).synchronize([&](detail::Stream& stream) {
    stream.download(to, {block_->memory, offset}, bytes);
  });
  device_.state().owners.collect();
}

void Buffer::copy_from(const Buffer& from, int64_t bytes, int64_t from_offset, int64_t offset) {
  check_range("copy_from", from, bytes, from_offset);
  check_range("copy_from", *this, bytes, offset);
  if (bytes == 0) return;
  if (&from == this && std::abs(offset - from_offset) < bytes) {
    fail<ValueError>("copy_from: {} bytes at offsets {} and {} of one buffer overlap; copy through another buffer",
                     bytes, from_offset, offset);
  }
  if (from.device_ != device_) return copy_through_host(*this, from, bytes, from_offset, offset);
  detail::transfer(std::array{bytes_of(*this, bytes, offset, true), bytes_of(from, bytes, from_offset, false)});
}

void Buffer::zero() {
  if (size_ > 0) detail::transfer(std::array{bytes_of(*this, size_, 0, true)});
}

void* Buffer::native_handle() const {
  if (block_ != nullptr && block_->memory == nullptr) detail::refuse_stand_in_buffer();
  return block_ != nullptr ? block_->memory : nullptr;
}

}  // namespace treadle

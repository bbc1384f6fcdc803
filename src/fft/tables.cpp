#include "fft/tables.hpp"

#include <bit>

#include "runtime/recording.hpp"

namespace treadle::detail::fourier {
namespace {

/// Past this, all tables are forgotten, so that a sweep over many lengths cannot fill a device.
constexpr int64_t most_kept_bytes = 256 << 20;

struct Kept {
  SpinLock lock;
  std::unordered_map<Key, Array, Key::Hash> arrays;
  int64_t bytes = 0;
};

Array upload(const Numbers& numbers, DType dtype, Device device) {
  if (dtype == complex64) return asarray(std::vector<std::complex<float>>(numbers.begin(), numbers.end()), device);
  return asarray(std::vector<std::complex<double>>(numbers.begin(), numbers.end()), device);
}

StoredPointer uploaded(const Key& key, DType dtype, Device device, const std::function<Numbers()>& make) {
  return stored(remembered(key, dtype, device, [&] { return upload(make(), dtype, device); }).code());
}

}  // namespace

Numbers powers_of_root(int64_t n, int64_t step, int64_t count) {
  Numbers powers(count);
  for (int64_t k = 0; k < count; ++k) powers[k] = root_of_unity(k * step % n, n);
  return powers;
}

Array remembered(Key key, DType dtype, Device device, const std::function<Array()>& make) {
  // It is never destroyed, because a driver may shut down first.
  static auto* kept = new Kept;
  key.add(dtype.id()).add(reinterpret_cast<uintptr_t>(&device.state()));
  {
    const std::lock_guard lock(kept->lock);
    if (const auto found = kept->arrays.find(key); found != kept->arrays.end()) return found->second;
  }
  const Recording::Scope unrecorded(nullptr);
  Array made = make();
  // These are freed after the lock is released.
  decltype(Kept::arrays) forgotten;
  const std::lock_guard lock(kept->lock);
  if (kept->bytes > most_kept_bytes) forgotten.swap(kept->arrays), kept->bytes = 0;
  // A table that is too large by itself must not push out the others of its own call.
  kept->bytes += std::min(made.size() * dtype.size(), most_kept_bytes / 4);
  kept->arrays.emplace(key, made);
  return made;
}

Table::Table(Call& call, StoredPointer numbers)
    : numbers_(std::move(numbers)),
      argument_(call.scratch(numbers_->storage->buffer, numbers_->dtype, numbers_->size, "table")) {}

Table::Table(Call& call, const Key& key, DType dtype, const std::function<Numbers()>& make)
    : Table(call, uploaded(key, dtype, call.device(), make)) {}

Roots::Roots(int64_t n, DType dtype, Device device) : bits_(static_cast<int>(std::bit_width<uint64_t>(n) / 2)) {
  const auto powers = [&](int64_t step, int64_t count) {
    return uploaded(Key().add("roots").add(n).add(step).add(count), dtype, device,
                    [&] { return powers_of_root(n, step, count); });
  };
  coarse_ = powers(int64_t{1} << bits_, (n >> bits_) + 1);
  fine_ = powers(1, int64_t{1} << bits_);
}

void Roots::use(Call& call) const {
  call.use_integer(bits_);
  for (const Stored* table : {coarse_.get(), fine_.get()})
    call.use_scratch(call.scratch(table->storage->buffer, table->dtype, table->size, "table"));
}

Point Roots::from(Cursor& cursor, const Value& k) const {
  const Value bits = cursor.scalar(), high = k >> bits;
  const Point coarse = Point::of(cursor.view()[high]);
  return coarse * Point::of(cursor.view()[k - (high << bits)]);
}

}  // namespace treadle::detail::fourier

#include "fft/tables.hpp"

#include <bit>

#include "runtime/shelf.hpp"

namespace treadle::detail::fourier {
namespace {

Array upload(const Numbers& numbers, DType dtype, Device device) {
  if (dtype == complex64) return asarray(std::vector<std::complex<float>>(numbers.begin(), numbers.end()), device);
  return asarray(std::vector<std::complex<double>>(numbers.begin(), numbers.end()), device);
}

}  // namespace

Numbers powers_of_root(int64_t n, int64_t step, int64_t count) {
  Numbers powers(count);
  for (int64_t k = 0; k < count; ++k) powers[k] = root_of_unity(k * step % n, n);
  return powers;
}

StoredPointer remembered(Key key, DType dtype, Device device, const std::function<Array()>& make) {
  return Shelf::of(device).find<Stored>(key.add(dtype.id()), [&] {
    const StoredPointer made = stored(make().code());
    return std::pair(made, made->size * dtype.size());
  });
}

StoredPointer uploaded(const Key& key, DType dtype, Device device, const std::function<Numbers()>& make) {
  return remembered(key, dtype, device, [&] { return upload(make(), dtype, device); });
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

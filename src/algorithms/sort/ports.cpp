#include "algorithms/sort/ports.hpp"

#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

constexpr uint32_t sign_bit = uint32_t{1} << 31;

bool all_bits_count(const KeyOrder& order) { return order.bits == (order.dtype == bool_ ? 1 : 8 * order.dtype.size()); }

}  // namespace

SortPorts::SortPorts(Call& call, const SortJob& job)
    : order(job.order),
      coder(call, job.order),
      may_go_bare(job.carried.empty() && order.code_type() == uint32 && all_bits_count(order)),
      keys_(call.source(job.keys)),
      is_segmented_(job.offsets != nullptr) {
  const auto add = [&](Takes takes, DType dtype, const Code* values, const Code& output) {
    call.mix(static_cast<int>(takes));
    const Port source = values != nullptr ? call.source(*values, job.keys.shape) : Port();
    outputs_.push_back({takes, dtype, source, call.sink(output, {dtype})});
  };
  if (job.sorted_keys != nullptr) add(Takes::key, order.dtype, nullptr, *job.sorted_keys);
  for (const SortJob::Carried& carried : job.carried)
    add(carried.values != nullptr ? Takes::value : Takes::position, carried.dtype(), carried.values, *carried.output);
  call.mix(is_segmented_ << 1 | may_go_bare);
}

Value SortPorts::precedes(const Value& a, const Value& b) const {
  // NOLINTNEXTLINE(misc-redundant-expression): isnan would need the maths prelude
  const auto is_nan = [](const Value& x) { return x != x; };
  const auto real_precedes = [&](const Value& x, const Value& y) {
    return !((order.is_descending ? x <= y : x >= y) | is_nan(x));
  };
  if (order.dtype.kind() < Kind::real) return coder(a) < coder(b);
  if (order.dtype.kind() == Kind::real) return real_precedes(a, b);

  // As in NumPy, numbers come first, then those with NaN in the imaginary part, in the real part, and in both.
  const auto rank = [&](const Value& z) { return 2 * is_nan(real(z)) + is_nan(imag(z)); };
  const Value by_parts =
      real_precedes(real(a), real(b)) | ((!real_precedes(real(b), real(a))) & real_precedes(imag(a), imag(b)));
  return where(rank(a) == rank(b), by_parts, rank(a) < rank(b));
}

SortPorts::Cargo SortPorts::empty_cargo() const {
  Cargo cargo;
  for (const Output& output : outputs_) cargo.push_back(Var::uninitialized(output.dtype));
  return cargo;
}

void SortPorts::fetch(Cargo& cargo, const Value& flat, const Value& position, const Value& key) const {
  for (size_t k = 0; k < outputs_.size(); ++k) {
    switch (outputs_[k].takes) {
      case Takes::key: cargo[k] = key; break;
      // Segments are parts of one line.
      case Takes::position: cargo[k] = is_segmented_ ? flat : position; break;
      case Takes::value: cargo[k] = outputs_[k].values.at(flat); break;
    }
  }
}

void SortPorts::deliver(const Value& flat, const Cargo& cargo) const {
  for (size_t k = 0; k < outputs_.size(); ++k) outputs_[k].sink.at(flat, {cargo[k]});
}

void SortPorts::move(const Value& from, const Value& position, const Value& key, const Value& to) const {
  Cargo cargo = empty_cargo();
  fetch(cargo, from, position, key);
  deliver(to, cargo);
}

Value SortPorts::is_told_by_code(const Value& key) const {
  if (order.dtype.kind() != Kind::real) return true;
  // NOLINTNEXTLINE(misc-redundant-expression): isnan would need the maths prelude
  return (key == key) & (bit_cast(key, uint32) != sign_bit);
}

Value SortPorts::key_of(const Value& code) const {
  if (order.dtype.kind() != Kind::real) return cast(code ^ coder(cast(0, order.dtype)), order.dtype);
  const Value signed_magnitude = order.is_descending ? sign_bit - code : code - sign_bit;
  return bit_cast(where(signed_magnitude < sign_bit, signed_magnitude, sign_bit - signed_magnitude), float32);
}

}  // namespace treadle::detail

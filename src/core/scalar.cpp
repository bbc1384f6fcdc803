#include "treadle/core/scalar.hpp"

#include <limits>

#include "core/composite.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "core/symbols.hpp"

namespace treadle {

using detail::fail;

namespace {

/// Calls `visitor` with a zero of the C++ type of a number's dtype.
template <class Visitor>
auto visit_number(DType dtype, Visitor visitor) {
  if (dtype == float32) return visitor(float());
  if (dtype == float64) return visitor(double());
  if (dtype == int32) return visitor(int32_t());
  if (dtype == int64) return visitor(int64_t());
  if (dtype == uint32) return visitor(uint32_t());
  if (dtype == uint64) return visitor(uint64_t());
  if (dtype == int8) return visitor(int8_t());
  if (dtype == int16) return visitor(int16_t());
  if (dtype == uint8) return visitor(uint8_t());
  if (dtype == uint16) return visitor(uint16_t());
  if (dtype == complex64) return visitor(std::complex<float>());
  if (dtype == complex128) return visitor(std::complex<double>());
  return visitor(bool());
}

template <class T>
T read(const void* bytes) {
  if constexpr (std::is_same_v<T, bool>) return read<uint8_t>(bytes) != 0;
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
  return value;
}

template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<To, bool>) {
    return value != From();
  } else if constexpr (!std::is_arithmetic_v<To>) {
    using Part = typename To::value_type;
    if constexpr (std::is_arithmetic_v<From>)
      return To(static_cast<Part>(value));
    else
      return To(value);
  } else if constexpr (!std::is_arithmetic_v<From>) {
    return convert<To>(value.real());
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    return value >= static_cast<From>(Limits::max()) ? Limits::max() : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace

Scalar::Scalar(DType dtype, const void* bytes) : dtype_(dtype) {
  if (!dtype) fail<TypeError>("Scalar: it needs a type");
  words_.resize(detail::divide_up(dtype.size(), 8));
  if (bytes != nullptr) std::memcpy(words_.data(), bytes, dtype.size());
}

Scalar Scalar::astype(DType dtype) const {
  if (dtype && dtype == dtype_ && dtype != bool_) {
    Scalar same = *this;
    same.weak_ = false;
    return same;
  }
  if (is_stand_in()) return detail::derive_from(*this, [dtype](const Scalar& value) { return value.astype(dtype); });
  Scalar result(dtype, nullptr);
  auto* bytes = reinterpret_cast<std::byte*>(result.words_.data());
  const bool is_number = dtype_ && dtype_.is_number(), is_vector = dtype_ && dtype_.kind() == Kind::vector;
  if (is_number && dtype.is_number()) {
    visit_number(dtype_, [&]<class From>(From) {
      visit_number(dtype, [&]<class To>(To) {
        const To value = convert<To>(read<From>(data()));
        std::memcpy(bytes, &value, sizeof value);
      });
    });
  } else if (dtype.kind() == Kind::vector && (is_number || (is_vector && dtype_.count() == dtype.count()))) {
    for (int lane = 0; lane < dtype.count(); ++lane) {
      const Scalar value = (is_vector ? (*this)[lane] : *this).astype(dtype.element());
      std::memcpy(bytes + detail::part_offset(dtype, lane), value.data(), dtype.element().size());
    }
  } else if (dtype_ && detail::parts_correspond(dtype_, dtype)) {
    std::vector<Scalar> parts;
    for (int k = 0; k < dtype.count(); ++k) parts.push_back((*this)[k].astype(detail::part_type(dtype, k)));
    return detail::assemble_scalar(dtype, parts);
  } else {
    fail<TypeError>("a scalar of {} does not convert to {}", dtype_, dtype);
  }
  return result;
}

Scalar Scalar::field(std::string_view name) const {
  if (!dtype_) fail<TypeError>("an empty Scalar has no field '{}'", name);
  return (*this)[static_cast<int>(&dtype_.field(name) - dtype_.fields().data())];
}

Scalar Scalar::operator[](int position) const {
  if (!dtype_ || position < 0 || position >= dtype_.count()) {
    fail<IndexError>("a scalar of {} has no part {}", dtype_, position);
  }
  if (is_stand_in()) return detail::derive_from(*this, [position](const Scalar& whole) { return whole[position]; });
  return {detail::part_type(dtype_, position),
          static_cast<const std::byte*>(data()) + detail::part_offset(dtype_, position)};
}

std::string to_string(const Scalar& scalar) {
  const DType dtype = scalar.dtype();
  if (!dtype) return "nothing";
  if (scalar.is_stand_in()) return fmt::format("a stand-in of {}", dtype);
  if (dtype == bool_) return scalar.as<bool>() ? "true" : "false";
  if (dtype == float32) return fmt::format("{}", scalar.as<float>());
  if (dtype == float64) return fmt::format("{}", scalar.as<double>());
  if (dtype.kind() == Kind::signed_integer) return std::to_string(scalar.as<int64_t>());
  if (dtype.kind() == Kind::unsigned_integer) return std::to_string(scalar.as<uint64_t>());
  std::string text;
  for (int part = 0; part < dtype.count(); ++part) text += (part > 0 ? ", " : "") + to_string(scalar[part]);
  return "(" + text + ")";
}

}  // namespace treadle

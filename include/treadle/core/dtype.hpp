#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <vector>

namespace treadle {

struct Field;

/// What a DType describes. The kinds of number come first, each able to hold the ones before it.
enum class Kind : uint8_t { boolean, unsigned_integer, signed_integer, real, complex, vector, array, record };

namespace detail {
struct TypeInfo {
  Kind kind;
  int64_t size, alignment;
  std::string_view name, c_name;
  const TypeInfo* element = nullptr;
  int count = 0;
  const Field* fields = nullptr;
};
extern const TypeInfo number_types[13];
}  // namespace detail

/// The type of an array element or traced value. It is one pointer wide, and lasts as long as the process.
/// Its layout is the same on every device: a number or vector is aligned to its size, and a struct follows C.
class DType {
 public:
  /// No type.
  constexpr DType() = default;
  constexpr explicit DType(const detail::TypeInfo* info) : info_(info) {}

  /// A short vector of 2, 3, 4, 8 or 16 integers or reals. Three lanes take the room of four.
  static DType vector(DType lane, int lanes);
  /// A fixed array, for the fields of structs.
  static DType array(DType element, int count);
  /// A struct, padded as C pads it. Its name, unless empty, becomes a type in snippets; a name has one meaning.
  static DType record(std::string_view name, std::vector<Field> fields);
  /// The type with this name in NumPy ("float32") or in snippets ("float", "uint4", a struct); else no type.
  static DType find(std::string_view name);

  /// The size and the alignment are in bytes. Like the members below, these need a type.
  Kind kind() const { return info_->kind; }
  int64_t size() const { return info_->size; }
  int64_t alignment() const { return info_->alignment; }
  /// NumPy's name for a number, else the name in snippets.
  std::string_view name() const { return info_->name; }
  /// The name in snippets.
  std::string_view c_name() const { return info_->c_name; }
  /// The type of a vector's lanes, a fixed array's elements or a complex number's parts.
  DType element() const { return DType(info_->element); }
  /// The number of lanes, elements, parts or fields.
  int count() const { return info_->count; }
  /// The fields of a struct; empty for other types.
  std::span<const Field> fields() const;
  /// Throws TypeError if there is no such field.
  const Field& field(std::string_view name) const;

  /// Signed or unsigned, but not boolean.
  bool is_integer() const { return kind() == Kind::signed_integer || kind() == Kind::unsigned_integer; }
  /// Real or complex.
  bool is_floating() const { return kind() == Kind::real || kind() == Kind::complex; }
  /// Boolean, integer, real or complex.
  bool is_number() const { return kind() <= Kind::complex; }

  /// False for no type.
  explicit operator bool() const { return info_ != nullptr; }
  bool operator==(const DType&) const = default;
  /// Tells types apart within this process.
  uintptr_t id() const { return reinterpret_cast<uintptr_t>(info_); }

 private:
  const detail::TypeInfo* info_ = nullptr;
};

/// A member of a struct.
struct Field {
  std::string name;
  DType dtype;
  /// In bytes. DType::record works it out; where one is given, it must agree.
  int64_t offset = -1;
};

/// The types of numbers, under NumPy's names.
inline constexpr DType bool_{&detail::number_types[0]};
inline constexpr DType int8{&detail::number_types[1]}, int16{&detail::number_types[2]};
inline constexpr DType int32{&detail::number_types[3]}, int64{&detail::number_types[4]};
inline constexpr DType uint8{&detail::number_types[5]}, uint16{&detail::number_types[6]};
inline constexpr DType uint32{&detail::number_types[7]}, uint64{&detail::number_types[8]};
inline constexpr DType float32{&detail::number_types[9]}, float64{&detail::number_types[10]};
inline constexpr DType complex64{&detail::number_types[11]}, complex128{&detail::number_types[12]};

/// The type that NumPy gives to arithmetic on arrays of types `a` and `b`.
DType result_type(DType a, DType b);

/// The host's form of a short vector: `Vector<float, 4>` is a float4.
template <class T, int Lanes>
struct alignas(sizeof(T) * (Lanes + (Lanes == 3))) Vector : std::array<T, Lanes> {};

/// The C++ types that are numbers to Treadle.
template <class T>
concept Number = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::is_same_v<T, std::complex<float>> ||
                 std::is_same_v<T, std::complex<double>>;

namespace detail {
DType bind_struct(const std::type_info& type, size_t size, std::string_view name, std::vector<Field> fields);
DType bound_struct(const std::type_info& type);
template <class T, int Lanes>
DType composite_dtype(const Vector<T, Lanes>*);
template <class T, size_t Count>
DType composite_dtype(const std::array<T, Count>*);
template <class T, size_t Count>
DType composite_dtype(const T (*)[Count]);
}  // namespace detail

/// The DType of a number, Vector or fixed array, or of a struct given to register_struct.
template <class T>
constexpr DType dtype_of() {
  constexpr int width = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
  if constexpr (std::is_same_v<T, bool>) {
    return bool_;
  } else if constexpr (std::is_integral_v<T>) {
    return DType(&detail::number_types[(std::is_signed_v<T> ? 1 : 5) + width]);
  } else if constexpr (Number<T> && std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? float32 : float64;
  } else if constexpr (Number<T>) {
    return sizeof(T) == 8 ? complex64 : complex128;
  } else if constexpr (requires(const T* pointer) { detail::composite_dtype(pointer); }) {
    return detail::composite_dtype(static_cast<const T*>(nullptr));
  } else {
    return detail::bound_struct(typeid(T));
  }
}

/// Describes one member of a C++ struct, for register_struct.
template <class Struct, class Member>
Field field(std::string name, Member Struct::*member) {
  static const Struct sample{};
  const auto offset = reinterpret_cast<const char*>(&(sample.*member)) - reinterpret_cast<const char*>(&sample);
  return {std::move(name), dtype_of<Member>(), offset};
}

/// Makes the DType of a C++ struct, after which arrays and scalars convert to and from `Struct`.
/// Throws TypeError if the host lays the struct out otherwise than devices do.
template <class Struct>
DType register_struct(std::string_view name, std::vector<Field> fields) {
  static_assert(std::is_trivially_copyable_v<Struct>, "a struct on a device must be trivially copyable");
  return detail::bind_struct(typeid(Struct), sizeof(Struct), name, std::move(fields));
}

template <class T, int Lanes>
DType detail::composite_dtype(const Vector<T, Lanes>*) {
  return DType::vector(dtype_of<T>(), Lanes);
}
template <class T, size_t Count>
DType detail::composite_dtype(const std::array<T, Count>*) {
  return DType::array(dtype_of<T>(), Count);
}
template <class T, size_t Count>
DType detail::composite_dtype(const T (*)[Count]) {
  return DType::array(dtype_of<T>(), Count);
}

}  // namespace treadle

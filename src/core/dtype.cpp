#include "treadle/core/dtype.hpp"

#include <map>
#include <mutex>
#include <set>
#include <typeindex>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/names.hpp"
#include "core/spin_lock.hpp"
#include "treadle/core/detail/key.hpp"

namespace treadle {

using detail::fail;
using detail::SpinLock;
using detail::TypeInfo;

constinit const TypeInfo detail::number_types[13] = {
    {Kind::boolean, 1, 1, "bool", "bool"},
    {Kind::signed_integer, 1, 1, "int8", "char"},
    {Kind::signed_integer, 2, 2, "int16", "short"},
    {Kind::signed_integer, 4, 4, "int32", "int"},
    {Kind::signed_integer, 8, 8, "int64", "long"},
    {Kind::unsigned_integer, 1, 1, "uint8", "uchar"},
    {Kind::unsigned_integer, 2, 2, "uint16", "ushort"},
    {Kind::unsigned_integer, 4, 4, "uint32", "uint"},
    {Kind::unsigned_integer, 8, 8, "uint64", "ulong"},
    {Kind::real, 4, 4, "float32", "float"},
    {Kind::real, 8, 8, "float64", "double"},
    {Kind::complex, 8, 8, "complex64", "cfloat_t", &number_types[9], 2},
    {Kind::complex, 16, 16, "complex128", "cdouble_t", &number_types[10], 2},
};

namespace {

constexpr int64_t max_type_bytes = 1 << 20;

struct Composite {
  std::string name, c_name;
  std::vector<Field> fields;
  TypeInfo info;
};

/// C's int8, int16, uint8 and uint16 are vectors, but those names are NumPy's for numbers.
std::string vector_name(DType lane, int lanes) {
  const bool clashes = lane.is_integer() && lane.size() == 4 && lanes >= 8;
  return clashes ? fmt::format("{}x{}", lane.name(), lanes) : fmt::format("{}{}", lane.c_name(), lanes);
}

/// Every vector, fixed array and struct made so far. It is never destroyed, so types stay valid during exit.
struct Registry {
  static Registry& instance() {
    static auto* registry = new Registry;
    return *registry;
  }

  /// The type of that name, made from the rest if it is new. Without a `c_name`, the name serves in snippets too.
  DType intern(const std::string& name, TypeInfo info, std::vector<Field> fields = {}, const std::string& c_name = "") {
    const std::lock_guard lock(SpinLock::of(this));
    auto [place, is_new] =
        by_name.try_emplace(name, Composite{name, c_name.empty() ? name : c_name, std::move(fields), info});
    Composite& type = place->second;
    if (is_new) {
      type.info.name = type.name;
      type.info.c_name = type.c_name;
      type.info.fields = type.fields.data();
    }
    return DType(&type.info);
  }

  std::map<std::string, Composite, std::less<>> by_name;
  std::map<std::type_index, DType> by_host_type;
};

const TypeInfo* info_of(DType dtype) { return reinterpret_cast<const TypeInfo*>(dtype.id()); }

bool is_vector(DType lane, int lanes) {
  return lane && (lane.is_integer() || lane.kind() == Kind::real) &&
         (lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == 16);
}

DType find_built_in(std::string_view name) {
  for (const TypeInfo& info : detail::number_types) {
    if (name == info.name || name == info.c_name) return DType(&info);
  }
  for (const TypeInfo& info : detail::number_types) {
    for (const int lanes : {2, 3, 4, 8, 16}) {
      if ((name.starts_with(info.c_name) || name.starts_with(info.name)) && is_vector(DType(&info), lanes) &&
          name == vector_name(DType(&info), lanes)) {
        return DType::vector(DType(&info), lanes);
      }
    }
  }
  return {};
}

std::string describe(std::span<const Field> fields) {
  std::string text;
  for (const Field& field : fields) text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", field.name, field.dtype);
  return "{" + text + "}";
}

/// Gives each field its offset, and returns the struct's size and alignment.
TypeInfo lay_out(std::string_view name, std::vector<Field>& fields) {
  TypeInfo info{Kind::record, 0, 1};
  std::set<std::string_view> names;
  for (Field& field : fields) {
    if (!detail::is_identifier(field.name) || !names.insert(field.name).second) {
      fail<TypeError>("struct {}: the field name '{}' must be a C identifier, used once", name, field.name);
    }
    if (!field.dtype) fail<TypeError>("struct {}: the field '{}' has no type", name, field.name);
    const int64_t offset = detail::round_up(info.size, field.dtype.alignment());
    if (field.offset >= 0 && field.offset != offset) {
      fail<TypeError>(
          "struct {}: '{}' is at byte {} on the host and {} on devices; list every member in order, and declare it "
          "alignas({})",
          name, field.name, field.offset, offset, field.dtype.alignment());
    }
    field.offset = offset;
    info.size = offset + field.dtype.size();
    info.alignment = std::max(info.alignment, field.dtype.alignment());
  }
  info.size = detail::round_up(info.size, info.alignment);
  info.count = static_cast<int>(fields.size());
  if (fields.empty() || info.size > max_type_bytes) {
    fail<TypeError>("struct {}: it takes {} bytes; the limits are 1 and {}", name, info.size, max_type_bytes);
  }
  return info;
}

}  // namespace

DType DType::vector(DType lane, int lanes) {
  if (!is_vector(lane, lanes)) {
    fail<TypeError>("vector: {} lanes of {}; a vector has 2, 3, 4, 8 or 16 integers or reals", lanes, lane);
  }
  const int64_t size = lane.size() * (lanes == 3 ? 4 : lanes);
  return Registry::instance().intern(vector_name(lane, lanes), {Kind::vector, size, size, {}, {}, info_of(lane), lanes},
                                     {}, fmt::format("{}{}", lane.c_name(), lanes));
}

DType DType::array(DType element, int count) {
  if (!element || count < 1 || element.size() * count > max_type_bytes) {
    fail<TypeError>("fixed array: {} elements of {}; it must take 1 to {} bytes", count, element, max_type_bytes);
  }
  // As in C, the outermost extent comes first.
  std::string name(element.c_name());
  name.insert(std::min(name.find('['), name.size()), fmt::format("[{}]", count));
  return Registry::instance().intern(
      name, {Kind::array, element.size() * count, element.alignment(), {}, {}, info_of(element), count});
}

DType DType::record(std::string_view name, std::vector<Field> fields) {
  if (!name.empty() && (!detail::is_identifier(name) || detail::c_identifier(name) != name || find_built_in(name))) {
    fail<TypeError>("struct: the name '{}' must be a C identifier that is no keyword or built-in type", name);
  }
  const TypeInfo info = lay_out(name, fields);
  const std::string description = describe(fields);
  const std::string full_name =
      name.empty() ? "tr_struct_" + detail::Key().add(description).hex().substr(0, 12) : std::string(name);
  const DType type = Registry::instance().intern(full_name, info, std::move(fields));
  if (describe(type.fields()) != description) {
    fail<TypeError>("struct {}: it is already {}; give {} another name", name, describe(type.fields()), description);
  }
  return type;
}

DType DType::find(std::string_view name) {
  if (const DType type = find_built_in(name)) return type;
  Registry& registry = Registry::instance();
  const std::lock_guard lock(SpinLock::of(&registry));
  const auto found = registry.by_name.find(name);
  return found == registry.by_name.end() ? DType() : DType(&found->second.info);
}

std::span<const Field> DType::fields() const {
  return kind() == Kind::record ? std::span(info_->fields, info_->count) : std::span<const Field>();
}

const Field& DType::field(std::string_view name) const {
  for (const Field& candidate : fields()) {
    if (candidate.name == name) return candidate;
  }
  if (kind() != Kind::record) fail<TypeError>("{} is not a struct, so it has no field '{}'", *this, name);
  fail<TypeError>("{} has no field '{}'; it is {}", *this, name, describe(fields()));
}

DType detail::bind_struct(const std::type_info& type, size_t size, std::string_view name, std::vector<Field> fields) {
  if (const TypeInfo info = lay_out(name, fields); info.size != size) {
    fail<TypeError>(
        "struct {}: it takes {} bytes on the host and {} on devices; list every member, and declare it "
        "alignas({})",
        name, size, info.size, info.alignment);
  }
  const DType dtype = DType::record(name, std::move(fields));
  Registry& registry = Registry::instance();
  const std::lock_guard lock(SpinLock::of(&registry));
  return registry.by_host_type[type] = dtype;
}

DType detail::bound_struct(const std::type_info& type) {
  Registry& registry = Registry::instance();
  {
    const std::lock_guard lock(SpinLock::of(&registry));
    if (const auto found = registry.by_host_type.find(type); found != registry.by_host_type.end()) return found->second;
  }
  fail<TypeError>("the C++ type '{}' has no dtype; describe it with register_struct first", type.name());
}

}  // namespace treadle

#include "lang/print/spelling.hpp"

#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "core/names.hpp"

namespace treadle::detail {
namespace {

std::string spell_real(const Scalar& number) {
  const bool is_single = number.dtype() == float32;
  if (!std::isfinite(number.as<double>())) {
    const uint64_t bits = *static_cast<const uint64_t*>(number.data());
    return is_single ? fmt::format("as_float({:#x}u)", bits) : fmt::format("as_double({:#x}UL)", bits);
  }
  std::string text = to_string(number);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return is_single ? text + "f" : text;
}

}  // namespace

std::string value_type(DType type) {
  // A typedef spares pointers to arrays C's inside-out declarators.
  if (type.kind() == Kind::array) return fmt::format("tr_{}_of_{}", type.count(), value_type(type.element()));
  return std::string(type.c_name());
}

std::string stored_type(DType type) { return value_type(type == bool_ ? uint8 : type); }

std::string pointer_type(DType type, Space space, bool is_const) {
  const char* qualifier = space == Space::device_memory  ? "TR_GLOBAL "
                          : space == Space::local_memory ? "TR_LOCAL "
                                                         : "";
  return fmt::format("{}{}{}*", qualifier, is_const ? "const " : "", stored_type(type));
}

std::string define_type(DType type) {
  if (type.kind() == Kind::array) {
    return fmt::format("typedef {} {}[{}];\n", stored_type(type.element()), value_type(type), type.count());
  }
  std::string text = "typedef struct {\n";
  for (const Field& field : type.fields())
    text += fmt::format("  {} {};\n", stored_type(field.dtype), c_identifier(field.name));
  return text + fmt::format("}} {};\n", value_type(type));
}

std::string spell(const Scalar& number) {
  const DType type = number.dtype();
  if (type.kind() == Kind::real) return spell_real(number);
  if (type == bool_) return to_string(number);
  if (type.size() < 4) return fmt::format("({}){}", type.c_name(), to_string(number));
  if (type.kind() == Kind::unsigned_integer) return to_string(number) + (type == uint32 ? "u" : "UL");
  // The lowest integer is the negation of a literal that is too large for its type.
  const auto value = number.as<int64_t>();
  const bool is_lowest =
      value == (type == int32 ? std::numeric_limits<int32_t>::min() : std::numeric_limits<int64_t>::min());
  const char* suffix = type == int32 ? "" : "L";
  return is_lowest ? fmt::format("({}{} - 1)", value + 1, suffix) : fmt::format("{}{}", value, suffix);
}

std::string part_suffix(DType whole, int position, Dialect dialect) {
  switch (whole.kind()) {
    case Kind::record: return "." + c_identifier(whole.fields()[position].name);
    case Kind::complex: return position == 0 ? ".real" : ".imag";
    case Kind::vector: return is_opencl(dialect) ? fmt::format(".s{:x}", position) : fmt::format(".s[{}]", position);
    default: return fmt::format("[{}]", position);
  }
}

}  // namespace treadle::detail

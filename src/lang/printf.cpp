#include "lang/access.hpp"

namespace treadle::detail {
namespace {

constexpr size_t max_values = 32;

/// Text as the inside of a C string literal.
std::string escape(std::string_view text) {
  std::string escaped;
  for (const unsigned char c : text) {
    if (c == '\n') {
      escaped += "\\n";
    } else if (c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?') {
      escaped += fmt::format("\\{:03o}", c);
    } else {
      escaped += static_cast<char>(c);
    }
  }
  return escaped;
}

/// A value in the type that printf takes for the conversion.
Value promote_for(char conversion, const Value& value, Location where) {
  const DType type = Trace::current(where).materialize(value, where).dtype();
  const bool wants_integer = std::string_view("diouxXc").find(conversion) != std::string_view::npos;
  const bool wants_real = std::string_view("aAeEfFgG").find(conversion) != std::string_view::npos;
  if (wants_real && type.kind() == Kind::real) return value;
  if (!wants_integer || type.kind() > Kind::signed_integer) {
    misuse(where, "printf: %{} cannot print {}; it takes integers with %d, %u or %x, and reals with %f, %e or %g",
           conversion, type);
  }
  return type.size() < 4 || conversion == 'c' ? convert(value, int32, where) : value;
}

}  // namespace

void print(const Format& format, const std::vector<Value>& values) {
  const std::string_view text = format.text;
  std::string rewritten;
  std::vector<Value> arguments;
  size_t conversions = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t percent = std::min(text.find('%', at), text.size());
    rewritten += text.substr(at, percent - at);
    if (percent == text.size()) break;
    const size_t flags_end = text.find_first_not_of("-+ #.0123456789", percent + 1);
    const size_t last = text.find_first_not_of("hlz", flags_end);
    if (last == std::string_view::npos) misuse(format.where, "printf: the format ends within a conversion");
    rewritten += text.substr(percent, flags_end - percent);
    char conversion = text[last];
    if (conversion != '%' && ++conversions <= values.size()) {
      arguments.push_back(promote_for(conversion, values[conversions - 1], format.where));
      const DType type = arguments.back().dtype();
      if (type.is_integer() && type.size() == 8) rewritten += 'l';
      if (type.kind() == Kind::unsigned_integer && (conversion == 'd' || conversion == 'i')) conversion = 'u';
    }
    rewritten += conversion;
    at = last + 1;
  }
  if (conversions != values.size() || conversions > max_values) {
    misuse(format.where, "printf: {} conversions and {} values; they must match, and be at most {}", conversions,
           values.size(), max_values);
  }
  unless_surplus(Space::device_memory, DType(), format.where, [&] {
    return Trace::current(format.where).add({.op = Op::print, .text = escape(rewritten)}, arguments, format.where);
  });
}

}  // namespace treadle::detail

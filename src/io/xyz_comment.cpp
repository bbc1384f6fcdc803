// The second line of an extended XYZ frame: pairs of key=value, of which four have a meaning.

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "io/frames.hpp"
#include "io/numerals.hpp"

namespace treadle::detail {
namespace {

constexpr int64_t max_property_width = 1 << 20;

/// Takes a key or a value from the front of `text`, without its quotes and escapes. Brackets stay, and keep blanks
/// within them. It gives nothing if a quote or bracket is not closed.
std::optional<std::string> take_token(std::string_view& text, bool is_key) {
  std::string token;
  char quote = '\0';
  int depth = 0;
  size_t at = 0;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\' && at + 1 < text.size()) {
      token += text[++at];
    } else if (c == quote) {
      quote = '\0';
    } else if (quote != '\0') {
      token += c;
    } else if (c == '"' || (c == '\'' && at == 0)) {
      quote = c;
    } else if (depth == 0 && (is_blank(c) || (is_key && c == '='))) {
      break;
    } else {
      depth += (c == '[' || c == '{') - (depth > 0 && (c == ']' || c == '}'));
      token += c;
    }
  }
  text = trim(text.substr(at));
  return quote == '\0' && depth == 0 ? std::optional(token) : std::nullopt;
}

std::vector<std::string> items_of_list(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return std::string_view("[]{},").find(c) != std::string_view::npos; }, ' ');
  const std::vector<std::string_view> words = split_words(text);
  return {words.begin(), words.end()};
}

std::vector<double> reals_of_list(const LineReader& lines, std::string_view key, const std::string& text) {
  std::vector<double> values;
  for (const std::string& item : items_of_list(text))
    values.push_back(lines.real(item, fmt::format("an entry of {}", key), float64));
  return values;
}

/// Three numbers are the sides of a box.
std::vector<std::vector<double>> read_lattice(const LineReader& lines, const std::string& text) {
  const std::vector<double> v = reals_of_list(lines, "Lattice", text);
  if (v.size() == 3) return {{v[0], 0, 0}, {0, v[1], 0}, {0, 0, v[2]}};
  if (v.size() != 9) lines.fail(fmt::format("Lattice is {}; it needs 9 numbers, within quotes", excerpt(text)));
  return {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}};
}

std::vector<bool> read_periodicity(const LineReader& lines, const std::string& text) {
  const std::vector<std::string> items = items_of_list(text);
  std::vector<bool> flags;
  for (const std::string& item : items) {
    if (const std::optional<bool> flag = parse_logical(item)) flags.push_back(*flag);
  }
  if (flags.size() != items.size() || flags.size() != 3) {
    lines.fail(fmt::format("pbc is {}; it needs three of T and F, within quotes", excerpt(text)));
  }
  return flags;
}

std::vector<XyzProperty> read_properties(const LineReader& lines, std::string text) {
  const auto refuse = [&, shown = excerpt(text)](std::string_view need) {
    lines.fail(fmt::format("Properties is {}; it {}", shown, need));
  };
  std::vector<std::string_view> parts;
  text += ':';
  for (size_t first = 0; first < text.size(); first += parts.back().size() + 1) {
    parts.push_back(std::string_view(text).substr(first, text.find(':', first) - first));
  }
  std::vector<XyzProperty> properties;
  std::set<std::string_view> names;
  for (size_t k = 0; k < parts.size(); k += 3) {
    const int64_t width = k + 2 < parts.size() ? parse_count(parts[k + 2]).value_or(0) : 0;
    if (width < 1 || width > max_property_width || !is_one_of(parts[k + 1], "R I L S")) {
      refuse("must be a list of name:type:width, where the types are R, I, L and S");
    }
    if (!names.insert(parts[k]).second) refuse("has two of " + excerpt(parts[k]));
    properties.push_back({std::string(parts[k]), XyzProperty::Type{upper_case(parts[k + 1])[0]}, width});
  }
  if (std::ranges::count_if(properties, &XyzProperty::is_position) != 1) refuse("must have pos:R:3");
  return properties;
}

bool has_three_numbers(std::string_view text) {
  const std::vector<std::string> items = items_of_list(std::string(text.substr(0, 200)));
  return items.size() >= 3 && parse_real(items[0]) && parse_real(items[1]) && parse_real(items[2]);
}

}  // namespace

bool XyzProperty::is_position() const { return width == 3 && type == Type::real && is_one_of(name, "POS POSITIONS"); }

bool has_xyz_key(std::string_view text) {
  for (size_t sign = text.find('='); sign != text.npos; sign = text.find('=', sign + 1)) {
    std::string_view before = trim(text.substr(0, sign));
    if (before.ends_with('"')) before.remove_suffix(1);
    // More than the longest key is not needed.
    before.remove_prefix(before.size() - std::min<size_t>(before.size(), 16));
    const std::string key = upper_case(before.substr(before.find_last_of(" \t\r\n\"") + 1));
    // In free text, "lattice = fcc" and "lattice=4.05" mean nothing.
    const std::string_view value = trim(text.substr(sign + 1));
    const bool is_word = !value.empty() && (is_letter(value[0]) || is_digit(value[0]));
    if (key == "PROPERTIES" || (key == "LATTICE" && (!is_word || has_three_numbers(value)))) return true;
  }
  return false;
}

void read_xyz_comment(const LineReader& lines, HostFrame& frame) {
  std::string_view text = trim(lines.line());
  frame.comment = text;
  const bool is_extended = has_xyz_key(text);
  std::optional<std::vector<bool>> pbc;
  std::vector<std::string> seen;
  while (!text.empty()) {
    const std::optional<std::string> key = take_token(text, true);
    const bool has_value = text.starts_with('=');
    if (has_value) text = trim(text.substr(1));
    const std::optional<std::string> value = has_value ? take_token(text, false) : "T";
    if (!key || !value) {
      if (is_extended) lines.fail("a quote or bracket in the comment is not closed");
      break;
    }
    const std::string name = upper_case(*key);
    // ASE writes any note of its user's, such as origin=Materials.
    const bool is_origin = name == "ORIGIN" && (*key == "Origin" || has_three_numbers(*value));
    if (!is_extended || !has_value || !(is_origin || is_one_of(name, "LATTICE PROPERTIES PBC"))) {
      if (has_value || is_extended) frame.info[*key] = *value;
      continue;
    }
    if (std::ranges::count(seen, name) > 0) lines.fail(fmt::format("the comment gives {} twice", *key));
    seen.push_back(name);
    if (name == "LATTICE") frame.cell = read_lattice(lines, *value);
    if (name == "PROPERTIES") frame.properties = read_properties(lines, *value);
    if (name == "PBC") pbc = read_periodicity(lines, *value);
    if (name == "ORIGIN") frame.origin = reals_of_list(lines, "Origin", *value);
    if (frame.origin.size() != 3)
      lines.fail(fmt::format("Origin is {}; it needs 3 numbers, within quotes", excerpt(*value)));
  }
  frame.pbc = pbc.value_or(std::vector(3, !frame.cell.empty()));
}

}  // namespace treadle::detail

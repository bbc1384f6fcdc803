#include "lang/c/types.hpp"

namespace treadle::detail::c {
namespace {

constexpr std::string_view integer_words = "signed unsigned char short int long";

DType integer_of(const std::set<std::string>& words) {
  const std::string sign = words.contains("unsigned") ? "u" : "";
  for (const char* size : {"char", "short", "long"}) {
    if (words.contains(size)) return DType::find(sign + size);
  }
  return DType::find(sign + "int");
}

/// The token after `struct Name {...}`, in which the name, the braces and attributes are optional.
int skip_tagged_type(const Text& text, int at) {
  const auto skip_attributes = [&] {
    while (text[at] == "__attribute__") at = text.after(at + 1);
  };
  ++at;
  skip_attributes();
  if (text[at].is_word()) ++at;
  return text[at] == "{" ? text.after(at) : at;
}

Declarators::One parse_declarator(const Text& text, Range range, Type type) {
  Declarators::One one{range, type};
  for (int at = range.begin; at < range.end && text[at] != "="; ++at) {
    const Token& token = text[at];
    if (token == "__attribute__") {
      at = text.after(at + 1) - 1;
    } else if (token.is_any("* [")) {
      ++one.type.indirections;
      one.is_pointer |= token == "*";
      at = text.after(at) - 1;
    } else if (token.is_word() && !is_qualifier(token) && one.name < 0) {
      one.name = at;
    }
  }
  return one;
}

}  // namespace

Space space_of(const Token& token) {
  std::string_view word = token.text;
  if (word.starts_with("__")) word.remove_prefix(2);
  if (word == "global") return Space::global;
  if (word == "local") return Space::local;
  if (word == "constant") return Space::constant;
  return word == "private" ? Space::private_ : Space::none;
}

bool is_qualifier(const Token& token) {
  return token.is_any("const volatile restrict __restrict __restrict__ static extern register typedef") ||
         space_of(token) != Space::none;
}

DType type_named(std::string_view word) {
  if (is_among(word, "int8 int16 uint8 uint16")) {
    return DType::vector(word.starts_with('u') ? uint32 : int32, word.ends_with('8') ? 8 : 16);
  }
  const DType dtype = DType::find(word);
  return dtype && dtype.c_name() == word ? dtype : DType();
}

std::string_view opencl_name(std::string_view c_type) {
  if (c_type == "_Bool") return "bool";
  if (!c_type.ends_with("_t")) return {};
  if (is_among(c_type, "ptrdiff_t intptr_t")) return "long";
  if (is_among(c_type, "size_t uintptr_t")) return "ulong";
  if (!is_among(c_type, "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t")) return {};
  return DType::find(c_type.substr(0, c_type.size() - 2)).c_name();
}

void Types::learn(const Text& text) {
  for (int at = 0; at < text.size(); ++at) {
    if (text[at] == "typedef") {
      for (Declarators::One& one : parse(text, {at, text.find({at, text.size()}, ";")}).all) {
        if (one.name < 0) continue;
        // A preamble may spell out a registered struct, as PyOpenCL's users must.
        const DType registered = DType::find(text[one.name].text);
        if (!one.type.dtype && registered && registered.kind() == Kind::record) {
          one.type.dtype = registered;
          if (text[at + 1] == "struct" && text.is_name(at + 2) && !text.is_call(at + 2))
            tags_[text[at + 2].text] = registered;
        }
        typedefs_[text[one.name].text] = one.type;
      }
    } else if (text[at].is_any("struct union")) {
      const int close = skip_tagged_type(text, at) - 1;
      if (text[close] != "}") continue;
      for (int field = text[close].partner; field < close; ++field) fields_.insert(text[field].text);
    }
  }
}

Type Types::find(const std::string& word) const {
  if (const auto found = typedefs_.find(word); found != typedefs_.end()) return found->second;
  const std::string_view alias = opencl_name(word);
  return {type_named(alias.empty() ? word : alias)};
}

DType Types::find_tagged(const std::string& tag) const {
  const auto found = tags_.find(tag);
  const DType dtype = found != tags_.end() ? found->second : type_named(tag);
  return dtype && dtype.kind() == Kind::record ? dtype : DType();
}

Declarators Types::parse(const Text& text, Range declaration) const {
  Type type;
  Space space = Space::none;
  bool is_const = false, is_named = false;
  std::set<std::string> integers;
  int at = declaration.begin;
  while (at < declaration.end && text[at].is_word()) {
    const Token& token = text[at];
    int next = at + 1;
    if (token == "__attribute__") {
      next = text.after(at + 1);
    } else if (is_qualifier(token)) {
      is_const |= token == "const";
      if (space_of(token) != Space::none) space = space_of(token);
    } else if (token.is_any(integer_words) && !is_named) {
      integers.insert(token.text);
    } else if (is_named || !integers.empty()) {
      break;
    } else if (token.is_any("struct union enum")) {
      is_named = true;
      next = skip_tagged_type(text, at);
      type = {token == "enum" ? int32 : find_tagged(text[at + 1].text)};
    } else {
      is_named = true;
      type = find(token.text);
    }
    at = std::min(next, declaration.end);
  }
  if (!integers.empty()) type = {integer_of(integers)};
  if (type.indirections == 0 || type.space == Space::none) type.space = space;
  if (type.indirections == 0) type.is_const |= is_const;

  Declarators result{{declaration.begin, at}};
  for (const Range part : text.split({at, declaration.end})) result.all.push_back(parse_declarator(text, part, type));
  return result;
}

}  // namespace treadle::detail::c

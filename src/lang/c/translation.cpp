#include "lang/c/translation.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "lang/c/builtins.hpp"
#include "lang/c/cxx_forms.hpp"

namespace treadle::detail::c {
namespace {

/// The argument that asks prelude/vector.h for these lanes; empty if `member` names none.
std::string lanes_of(std::string_view member) {
  if (is_among(member, "lo hi even odd")) return fmt::format("tr_{}_lanes()", member);
  const bool is_numbered = member.starts_with('s') || member.starts_with('S');
  if (is_numbered) member.remove_prefix(1);
  if (!is_among(std::to_string(member.size()), "1 2 3 4 8 16")) return {};
  std::string lanes;
  for (const char letter : member) {
    const size_t lane = std::string_view(is_numbered ? "0123456789abcdef0123456789ABCDEF" : "xyzw").find(letter);
    if (lane == std::string_view::npos) return {};
    lanes += fmt::format("{}{}", lanes.empty() ? "" : ", ", lane % 16);
  }
  return fmt::format("tr_lanes<{}>()", lanes);
}

bool has_field(DType dtype, std::string_view name) {
  if (dtype.kind() == Kind::array) return has_field(dtype.element(), name);
  return std::ranges::any_of(dtype.fields(),
                             [&](const Field& field) { return field.name == name || has_field(field.dtype, name); });
}

/// OpenCL's `long long` would have 128 bits.
std::string without_long_long(std::string number) {
  const size_t at = std::min(number.find("ll"), number.find("LL"));
  return at == std::string::npos ? number : number.erase(at, 1);
}

/// The run of words around `at`, such as `const unsigned long n`.
Range words_around(const Text& text, int at) {
  Range range{at, at + 1};
  while (text[range.begin - 1].is_word()) --range.begin;
  while (text[range.end].is_word()) ++range.end;
  return range;
}

}  // namespace

Translation::Translation(const Module& module, Dialect dialect, const std::vector<DType>& structs)
    : module_(module), text_(module.text), dialect_(dialect), structs_(structs), output_(text_.tokens) {
  for (int at = 0; at < text_.size(); ++at) {
    const Token& token = text_[at];
    if (token.kind == Token::Kind::number) replace(at, without_long_long(token.text));
    if (text_.is_name(at)) {
      translate_word(at);
    } else if (token.is_word()) {
      replace(at, c_identifier(token.text));
      if (!is_opencl(dialect)) translate_swizzle(at);
    } else if (token == "(" && !is_opencl(dialect)) {
      translate_literal(at);
    }
  }
}

void Translation::replace(Range range, std::string text) {
  for (int at = range.begin; at < range.end; ++at) output_[at].text.clear();
  output_[range.begin].text = std::move(text);
}

std::string Translation::text() const {
  std::vector<Token> tokens = output_;
  if (!is_opencl(dialect_)) adapt_to_cxx(module_, tokens);
  return lay_out(tokens);
}

void Translation::translate_word(int at) {
  const Token& token = text_[at];
  if (output_[at].text.empty()) return;
  if (space_of(token) != Space::none) return translate_space(at);
  if (token.is_any("restrict __restrict __restrict__")) return replace(at, "TR_RESTRICT");
  if (token == "event_t" && !is_opencl(dialect_) && !module_.types.is_typedef(token.text)) return replace(at, "int");
  if (token == "struct") return translate_tag(at);
  if (token == "register") return replace(at, "");
  if (token == "long" && text_.find({words_around(text_, at).begin, at}, "long") < at) return replace(at, "");
  if (const std::string_view name = opencl_name(token.text); !name.empty() && token != "size_t") {
    return replace(at, module_.types.is_typedef(token.text) ? "tr_" + token.text : std::string(name));
  }
  // On the host, unrolling a loop of unknown length only slows the compiler, which unrolls short ones unasked.
  if (token.unroll >= 0 && !is_host(dialect_)) {
    const std::string pragma = token.unroll == 0 ? "TR_UNROLL" : fmt::format("_Pragma(\"unroll {}\")", token.unroll);
    return replace(at, pragma + ' ' + token.text);
  }
  if (is_cxx_only_keyword(token.text)) replace(at, c_identifier(token.text));
  if (text_.is_call(at)) translate_call(at);
}

void Translation::translate_space(int at) {
  const bool is_constant = space_of(text_[at]) == Space::constant;
  const Range words = words_around(text_, at);
  const bool is_pointed_to = text_[words.end] == "*" || text_[words.end + 1] == "*" || text_[words.end + 2] == "]";
  std::string space;
  if (is_opencl(dialect_)) {
    if (!is_constant) return;
    // A kernel's own constants become plain variables, since a kernel becomes a plain function.
    const bool is_parameter = text_[words.begin - 1].is_any("( ,");
    if (is_pointed_to || is_parameter) space = module_.constants_are_global ? "__global" : "__constant";
  }
  const bool adds_const = is_constant && space != "__constant" && text_.find(words, "const") == words.end;
  replace(at, adds_const ? space + (space.empty() ? "const" : " const") : space);
}

/// Uses of a registered struct's tag become the program's one type for it, and the tag's definition is set aside.
void Translation::translate_tag(int at) {
  const DType dtype = module_.types.find_tagged(text_[at + 1].text);
  if (!dtype) return;
  const bool is_declared_here = text_[at + 2].is_any("{ ;");
  replace({at, at + 2}, is_declared_here ? "struct tr_tag_" + text_[at + 1].text : std::string(dtype.c_name()));
}

void Translation::translate_call(int at) {
  const std::string& name = text_[at].text;
  const int open = at + 1, close = text_[open].partner;
  if (module_.function_needs.contains(name)) {
    if (std::ranges::count(module_.kernels, name, &CKernel::name) > 0) replace(at, kernel_name(name));
    if (module_.takes_point(name)) replace(open, close == open + 1 ? "(tr_self" : "(tr_self, ");
    return;
  }
  CNeeds needs;
  note_call(name, needs);
  if (!needs.work_item) {
    if (!is_opencl(dialect_) && !is_cxx_only_keyword(name)) replace(at, cxx_spelling(name));
  } else if (name == "async_work_group_copy") {
    if (!is_opencl(dialect_)) replace(open, "(tr_self, ");
  } else if (name == "get_work_dim") {
    replace({at, open + 1}, "((uint)tr_self->rank");
  } else {
    replace({at, open + 1}, fmt::format("((size_t)tr_self->{}[", name.substr(4)));
    replace(close, "])");
  }
}

/// In C++, `(float4)(a, b, c, d)` would cast `d` alone, and `(Box){a, b}` is an extension that NVRTC lacks.
/// Without the first brackets, each makes a value.
void Translation::translate_literal(int at) {
  const int close = text_[at].partner;
  if (!text_[close + 1].is_any("( {") || (text_[at - 1].is_word() && !text_[at - 1].is_lead_in())) return;
  int name = -1;
  for (int word = at + 1; word < close; ++word) {
    if (is_qualifier(text_[word]) || text_[word].is_any("struct union")) continue;
    if (name >= 0) return;
    name = word;
  }
  const Type type = module_.types.find(text_[name].text);
  const bool is_vector = type.dtype && type.dtype.kind() == Kind::vector && type.indirections == 0;
  if (is_vector || (text_[name].is_word() && text_[close + 1] == "{")) {
    const DType tagged = text_[name - 1] == "struct" ? module_.types.find_tagged(text_[name].text) : DType();
    replace({at, close + 1}, tagged ? std::string(tagged.c_name()) : c_identifier(text_[name].text));
  }
  // Braces compute the lanes from left to right, as OpenCL's compilers do. Inline random generators show the order.
  if (is_vector && text_.split(text_.inside(close + 1)).size() > 1) {
    replace(close + 1, "{");
    replace(text_[close + 1].partner, "}");
  }
}

/// Single lanes are members. A name that some struct has for a field is left to mean that field.
void Translation::translate_swizzle(int at) {
  const std::string& member = text_[at].text;
  const std::string lanes = lanes_of(member);
  if (lanes.empty()) return;
  const bool is_single = lanes.find('<') != std::string::npos && lanes.find(',') == std::string::npos;
  const bool follows_swizzle = output_[at - std::min(at, 2)].text.starts_with("tr_target(");
  const bool is_field = module_.types.is_field(member) ||
                        std::ranges::any_of(structs_, [&](DType dtype) { return has_field(dtype, member); });
  if (!follows_swizzle && (is_field || (is_single && member[0] != 'S'))) return;
  replace(at, fmt::format("{}({})", is_assigned(at) ? "tr_target" : "tr_pick", lanes));
}

bool Translation::is_assigned(int member) const {
  int next = member + 1;
  while (text_[next] == "." && !lanes_of(text_[next + 1].text).empty()) next += 2;
  // Brackets that merely group, as macros leave them, change nothing.
  int first = member;
  const auto skip_operand = [&] {
    while (text_[first - 1].is_any(". ->") || text_[first] == "[") {
      first -= text_[first] == "[" ? 1 : 2;
      if (text_[first].is_any(") ]")) first = text_[first].partner;
    }
  };
  for (skip_operand(); text_[next] == ")" && text_[next].partner == first - 1 && !text_.is_call(first - 2); ++next)
    --first;
  return text_[next].is_assignment() || text_[next].is_any("++ --") || text_[first - 1].is_any("++ --");
}

}  // namespace treadle::detail::c

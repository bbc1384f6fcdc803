#include "treadle/lang/declaration.hpp"

#include <set>

#include "core/fail.hpp"
#include "lang/c/types.hpp"

namespace treadle {
namespace {

using namespace detail;
using namespace detail::c;

Declared parse_parameter(const Text& text, c::Range range) {
  const auto refuse = [&](std::string_view problem) {
    fail<TypeError>("declaration '{}': {}", spell(text.tokens, range), problem);
  };
  const Declarators parsed = Types().parse(text, range);
  if (parsed.all.empty() || parsed.all[0].name < 0)
    refuse("it needs a type and a name that is no keyword, as in 'float *x'");
  const auto& [declarator, type, name, is_pointer] = parsed.all[0];
  if (!type.dtype) {
    refuse(fmt::format("the type '{}' is unknown; use a number, a vector or a registered struct",
                       spell(text.tokens, parsed.specifiers)));
  }
  if (type.space == Space::local || type.space == Space::constant) {
    refuse("a snippet's arrays are in global memory; drop __local or __constant");
  }
  if (type.indirections > 1) refuse("a snippet takes no pointers to pointers; pass one flat array");
  for (int at = declarator.begin; at < declarator.end; at = text.after(at)) {
    if (at < name ? text[at] != "*" && !is_qualifier(text[at]) : at > name && text[at] != "[") {
      refuse(
          fmt::format("'{}' is out of place; write a type and a name, with commas between parameters", text[at].text));
    }
  }
  const bool is_array = type.indirections == 1;
  return {type.dtype, text[name].text, is_array, is_array && type.is_const};
}

std::vector<Declared> parse_parameters(std::string_view source) {
  Text text;
  try {
    text = tokenize(source);
    text.check();
  } catch (const CompileError& error) {
    fail<TypeError>("declaration: {}", error.what());
  }
  std::vector<Declared> parameters;
  for (const c::Range range : text.split(text.all())) parameters.push_back(parse_parameter(text, range));
  return parameters;
}

}  // namespace

Declaration::Declaration(std::string_view text) : Declaration(parse_parameters(text)) {}

Declaration::Declaration(std::vector<Declared> parameters) : parameters_(std::move(parameters)) {
  std::set<std::string_view> seen;
  for (const Declared& parameter : parameters_) {
    const std::string& name = parameter.name;
    if (!is_identifier(name) || is_c_keyword(name) || name.starts_with("tr_") || name.starts_with("__")) {
      fail<TypeError>(
          "declaration: the name '{}' is reserved or is no identifier; choose one that is no keyword of C "
          "and starts with neither tr_ nor __",
          name);
    }
    if (!seen.insert(name).second) fail<TypeError>("declaration: the name '{}' is used twice; rename one", name);
    if (!parameter.dtype || parameter.dtype.kind() == Kind::array) {
      fail<TypeError>("declaration: '{}' has {}; give it a number, a vector or a struct", name, parameter.dtype);
    }
  }
}

}  // namespace treadle

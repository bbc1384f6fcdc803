#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "fuzz/targets.hpp"
#include "lang/c/code.hpp"
#include "lang/c/tokens.hpp"
#include "treadle/core/error.hpp"

namespace treadle::test::fuzz {
namespace {

using detail::CBody;
using detail::CUnit;
using detail::Dialect;

/// The other dialects get the same text as one of these, but for the hints to unroll.
constexpr Dialect dialects[] = {Dialect::opencl, Dialect::cuda};

const std::vector<DType>& known_structs() {
  static const std::vector structs = {DType::record("Body", {{"mass", float32}, {"xy", DType::array(int32, 2)}})};
  return structs;
}

/// An #include could name any file of this machine.
bool may_include(const std::string& code) {
  bool found = false;
  accepts<CompileError>(
      [&] { found = std::ranges::count(detail::c::tokenize(code).tokens, "include", &detail::c::Token::text) > 0; });
  return found;
}

std::string spelled(const Declaration& declaration) {
  std::string text;
  for (const auto& [dtype, name, is_array, is_const] : declaration.parameters()) {
    text += fmt::format("{}{}{} {}{}", text.empty() ? "" : ", ", is_const ? "const " : "", dtype.c_name(),
                        is_array ? "*" : "", name);
  }
  return text;
}

/// A compiler's messages must point at the user's own lines. The translation has a line marker before them.
void check_lines(const std::string& translation, const std::string& source) {
  require(std::ranges::count(translation, '\n') <= std::ranges::count(source, '\n') + 2, "translation adds no lines");
}

void translate_unit(const CUnit& unit) {
  for (const Dialect dialect : dialects) {
    check_lines(unit.translate(dialect, "unit", known_structs()), unit.text());
    for (const detail::CKernel& kernel : unit.kernels()) {
      const std::vector<std::string> arguments(kernel.parameters.size(), "argument");
      const std::string entry = unit.declare_locals(dialect, kernel) + unit.call(dialect, kernel, "point", arguments);
      require(entry.find(kernel.c_name) != entry.npos, "an entry point calls its kernel");
    }
  }
}

void translate_body(const CBody& body, const Declaration& declaration) {
  std::vector<detail::CElement> elements;
  for (const Declared& parameter : declaration.parameters()) {
    if (!parameter.is_array || !body.mentions(parameter.name)) continue;
    const detail::CArrayUse use = body.use_of(parameter);
    require(use.is_read || use.is_written, "an array that is mentioned is read or written");
    require(use.is_written || !use.is_assigned, "an array that is assigned is written");
    if (use.at_own_index) elements.push_back({parameter.name, use.is_written});
  }
  for (const Dialect dialect : dialects) {
    check_lines(body.translate(dialect, "body", known_structs(), false, elements), body.text());
  }
  accepts<CompileError>([&] { body.translate(Dialect::cpu, "body", known_structs(), true, elements); });
}

}  // namespace

bool declarations(std::string_view input) {
  known_structs();
  std::array<std::string, 4> parts;
  for (std::string& part : parts) {
    part = input.substr(0, input.find('@'));
    input.remove_prefix(std::min(input.size(), part.size() + 1));
  }
  const std::string &parameters = parts[0], &statements = parts[1], &preamble = parts[2], &options = parts[3];
  if (may_include(statements) || may_include(preamble)) return false;

  Declaration declaration;
  bool is_sound = accepts<TypeError>([&] { declaration = parameters; });
  require(spelled(spelled(declaration)) == spelled(declaration), "a declaration can be spelled and read again");

  std::shared_ptr<const CUnit> unit;
  is_sound &= accepts<CompileError, ValueError>([&] {
    unit = std::make_shared<const CUnit>(preamble, std::vector{options});
    translate_unit(*unit);
  });
  return accepts<CompileError, TypeError>([&] { translate_body(CBody(statements, unit), declaration); }) && is_sound;
}

}  // namespace treadle::test::fuzz

// The part of Translation for file-scope code.
#include <algorithm>
#include <optional>

#include "core/fail.hpp"
#include "lang/c/translation.hpp"

namespace treadle::detail::c {
namespace {

constexpr size_t max_constant_bytes = 1 << 14;
/// A CPU allocates `__local` variables while the kernel runs, when it is too late to refuse them.
constexpr std::string_view cpu_size_check =
    "static_assert(sizeof({}) <= 1 << 20, \"too much local memory: the limit is 1 MiB; make it smaller\"); ";

bool is_kernel_attribute(const Text& text, int at) {
  if (text[at] != "__attribute__") return false;
  return std::any_of(&text.tokens[at], &text.tokens[text.after(at + 1) - 1], [](const Token& token) {
    return token.is_any("reqd_work_group_size work_group_size_hint vec_type_hint");
  });
}

}  // namespace

std::string local_type_name(const LocalVariable& local) {
  return fmt::format("tr_local_type_{}", local.declarator.name);
}
std::string local_name(const LocalVariable& local) { return fmt::format("tr_local_{}", local.declarator.name); }

void Translation::translate_file_scope() {
  for (const Function& function : module_.functions) translate_function(function);
  for (const Range declaration : module_.declarations) {
    if (text_.find(declaration, "typedef") < declaration.end) {
      yield_to_registered_struct(declaration);
    } else if (const Token& tag = text_[declaration.begin + 1];
               text_[declaration.begin + 2].partner == declaration.end - 1 && module_.types.find_tagged(tag.text)) {
      require_same_size(declaration, "struct tr_tag_" + tag.text, module_.types.find_tagged(tag.text).c_name());
    } else {
      translate_data(declaration);
    }
  }
}

void Translation::translate_function(const Function& function) {
  const std::string& name = text_[function.name].text;
  if (!module_.function_needs.contains(name)) return;
  const Function* kernel = module_.find_kernel(name);
  const bool hoists = kernel != nullptr && !kernel->locals.empty() && is_opencl(dialect_);
  if (hoists && function.body < 0) return replace(function.range, "");

  const int open = function.name + 1, header_end = function.body < 0 ? function.range.end : function.body;
  for (int at = function.range.begin; at < header_end; at = text_.after(at)) {
    if (text_[at].is_any("static extern inline __inline __inline__ kernel __kernel")) replace(at, "");
    if (is_kernel_attribute(text_, at)) replace({at, text_.after(at + 1)}, "");
  }
  // A C99 `inline` function that is not static has no definition to link to.
  output_[function.range.begin].text.insert(0, kernel != nullptr ? "TR_FUNCTION " : "static inline ");

  if (module_.takes_point(name)) {
    std::string hidden = "(const tr_grid_point* tr_self";
    if (hoists) {
      for (const LocalVariable& local : function.locals) {
        hidden += fmt::format(", __local {}* {}", local_type_name(local), local_name(local));
      }
    }
    const Range parameters = text_.inside(open);
    if (parameters.begin == parameters.end || c::spell(text_.tokens, parameters) == "void") {
      replace({open, parameters.end}, hidden);
    } else {
      replace(open, hidden + ", ");
    }
  }
  if (function.body < 0) return;
  for (int at = function.body; at < function.range.end; ++at) {
    const Function* callee = text_.is_call(at) ? module_.find_kernel(text_[at].text) : nullptr;
    if (callee != nullptr && !callee->locals.empty()) {
      text_.refuse(text_[at].line, fmt::format("the kernel '{}' has __local variables, so it cannot be called; move "
                                               "the shared code to a function",
                                               text_[at].text));
    }
  }
  translate_locals(function);
}

/// OpenCL allows `__local` variables only in the entry point, so there they become hidden parameters.
void Translation::translate_locals(const Function& kernel) {
  std::string hoisted_types;
  for (auto local = kernel.locals.begin(); local != kernel.locals.end();) {
    const Range statement = local->statement;
    const Declarators parsed = module_.types.parse(text_, statement);
    const std::string pointers_type = spell(parsed.specifiers);
    std::string result;
    for (int at = parsed.specifiers.begin; at < parsed.specifiers.end; at = text_.after(at)) {
      if (space_of(text_[at]) == Space::local || text_[at] == "static") replace(at, "");
    }
    for (const Declarators::One& one : parsed.all) {
      if (local == kernel.locals.end() || local->declarator.name != one.name) {
        result += fmt::format("{} {}; ", pointers_type, spell(one.range));
        continue;
      }
      const std::string name = output_[one.name].text, type = local_type_name(*local);
      replace(one.name, type);
      if (is_opencl(dialect_)) {
        hoisted_types +=
            fmt::format("typedef {} {}; ", spell_outside(kernel, parsed.specifiers), spell_outside(kernel, one.range));
        hoist_uses(kernel, *local);
      } else {
        result += fmt::format("typedef {} {}; TR_LOCAL_VARIABLE({}, {}, , {}); ", spell(parsed.specifiers),
                              spell(one.range), type, name, slots_++);
        if (dialect_ == Dialect::cpu) result += fmt::format(cpu_size_check, type);
      }
      ++local;
    }
    replace({statement.begin, statement.end + 1}, result);
  }
  output_[kernel.range.begin].text.insert(0, hoisted_types);
}

void Translation::hoist_uses(const Function& kernel, const LocalVariable& local) {
  const std::string& name = text_[local.declarator.name].text;
  for (int at = local.declarator.range.end; at < kernel.range.end; ++at) {
    if (text_[at] == "}" && text_[at].partner < local.statement.begin) break;
    if (text_[at] != name || !text_.is_name(at)) continue;
    if (text_[at - 1].is_word() && !text_[at - 1].is_lead_in()) {
      text_.refuse(text_[at].line, fmt::format("this '{}' hides a __local variable; rename one of them", name));
    }
    // Unlike `(*name)`, this cannot pass for a declarator.
    replace(at, fmt::format("(*({} + 0))", local_name(local)));
  }
}

/// Spells part of a kernel for use before the kernel, with values in place of the kernel's own constants.
std::string Translation::spell_outside(const Function& kernel, Range range) const {
  // A constant that is too long has an empty value, which is an error only if it is needed.
  std::map<std::string, std::string> constants;
  const auto with_values = [&](Range part) -> std::optional<std::string> {
    std::vector<Token> tokens(output_.begin() + part.begin, output_.begin() + part.end);
    size_t bytes = 0;
    for (int at = part.begin; at < part.end; ++at) {
      const auto constant = text_.is_name(at) ? constants.find(text_[at].text) : constants.end();
      if (constant == constants.end()) continue;
      bytes += constant->second.size();
      if (constant->second.empty() || bytes > max_constant_bytes) return std::nullopt;
      tokens[at - part.begin].text = constant->second;
    }
    return c::spell(tokens, {0, part.end - part.begin});
  };
  for (int at = kernel.body + 1; at < range.begin;) {
    const int end = text_.find({at, range.begin}, "; {");
    for (const Declarators::One& one : module_.types.parse(text_, {at, end}).all) {
      const bool is_constant = one.type.is_const || one.type.space == Space::constant;
      if (!is_constant || !one.type.dtype || one.name < 0 || one.name + 2 > one.range.end || text_[one.name + 1] != "=")
        continue;
      const std::optional<std::string> value = with_values({one.name + 2, one.range.end});
      constants[text_[one.name].text] = value ? fmt::format("(({})({}))", one.type.dtype.c_name(), *value) : "";
    }
    at = text_.after(end);
  }
  if (const std::optional<std::string> text = with_values(range)) return *text;
  text_.refuse(text_[range.begin].line,
               fmt::format("the constants here expand to over {} bytes; give their values", max_constant_bytes));
}

void Translation::translate_data(Range declaration) {
  const Declarators parsed = module_.types.parse(text_, declaration);
  if (parsed.all.empty() || parsed.all[0].name < 0) return;
  const Declarators::One& first = parsed.all[0];
  if (first.is_pointer) {
    for (int at = declaration.begin; at < first.name && is_opencl(dialect_); ++at) {
      if (space_of(text_[at]) == Space::constant) replace(at, "__constant");
    }
    return;
  }
  if (!first.type.is_const && first.type.space != Space::constant) {
    text_.refuse(text_[first.name].line, fmt::format("'{}' is a variable at file scope; make it __constant, or pass it "
                                                     "as an argument",
                                                     text_[first.name].text));
  }
  for (int at = parsed.specifiers.begin; at < parsed.specifiers.end; at = text_.after(at)) {
    if (text_[at].is_any("const static") || space_of(text_[at]) != Space::none) replace(at, "");
  }
  output_[declaration.begin].text.insert(0, "TR_CONSTANT_DATA ");
}

/// The program already has each registered struct. A second definition is set aside, and must agree in size.
void Translation::yield_to_registered_struct(Range declaration) {
  const Declarators parsed = module_.types.parse(text_, declaration);
  if (parsed.all.size() != 1 || parsed.all[0].name < 0) return;
  const int name = parsed.all[0].name;
  if (std::ranges::count(structs_, text_[name].text, &DType::c_name) == 0) return;
  const std::string own = "tr_own_" + text_[name].text;
  replace(name, own);
  require_same_size(declaration, own, text_[name].text);
}

void Translation::require_same_size(Range declaration, std::string_view own, std::string_view registered) {
  replace(declaration.end,
          fmt::format("; TR_REQUIRE(sizeof({0}) == sizeof({1}), tr_{1}_must_match_the_registered_struct_{2});", own,
                      registered, declaration.end));
}

}  // namespace treadle::detail::c

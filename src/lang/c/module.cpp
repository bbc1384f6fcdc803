#include "lang/c/module.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "lang/c/builtins.hpp"
#include "lang/c/constant.hpp"

namespace treadle::detail::c {
namespace {

/// The index of the name that a declaration gives to a function, or -1 if it declares something else.
int function_name(const Text& text, int begin) {
  for (int at = begin; at < text.size() && !text[at].is_any("; = typedef"); at = text.after(at)) {
    if (text.is_call(at) && text[at] != "__attribute__") return text[at + 2] == "*" ? -1 : at;
  }
  return -1;
}

void outline(Module& module) {
  const Text& text = module.text;
  for (int begin = 0; begin < text.size();) {
    const int name = function_name(text, begin);
    const int last = text.find({std::max(begin, name), text.size()}, name < 0 ? ";" : "; {");
    if (last == text.size()) {
      text.refuse(text[begin].line, "this is neither a function nor a declaration that ends with ';'");
    }
    if (name >= 0) {
      const bool is_kernel = text.find({begin, name}, "kernel __kernel") < name;
      module.functions.push_back({{begin, text.after(last)}, name, text[last] == "{" ? last : -1, is_kernel});
    } else if (last > begin) {
      module.declarations.push_back({begin, last});
    }
    begin = text.after(last);
  }
}

/// Whether the token before `at` ends an operand.
bool follows_operand(const Text& text, int at) {
  return text[at - 1].kind != Token::Kind::symbol || text[at - 1].is_any(") ] } ++ --");
}

void refuse_unsupported(const Module& module) {
  const Text& text = module.text;
  for (int at = 0; at < text.size(); ++at) {
    const Token& token = text[at];
    if (token == "^" && !follows_operand(text, at))
      text.refuse(token.line, "blocks (^) are not supported; use a function");
    if (token == "pipe" && text[at + 1].is_word())
      text.refuse(token.line, "'pipe': pipes are not supported; use an array");
    if (token == "printf" && text[at + 2].text.find("%v") != std::string::npos) {
      text.refuse(token.line, "printf's vector formats (%v) are not supported; print each lane");
    }
    if (!text.is_name(at) || module.function_needs.contains(token.text) || module.types.is_typedef(token.text))
      continue;
    if (const std::string_view why = why_unsupported(token.text, text.is_call(at)); !why.empty()) {
      text.refuse(token.line, fmt::format("'{}': {}", token.text, why));
    }
  }
}

std::vector<LocalVariable> locals_in(const Module& module, Range range, bool is_kernel) {
  const Text& text = module.text;
  std::vector<LocalVariable> locals;
  for (int at = range.begin; at < range.end; ++at) {
    if (space_of(text[at]) != Space::local || !text.is_name(at)) continue;
    if (text[at - 1] == "*")
      text.refuse(text[at].line, "pointers stored in __local memory are not supported; store indices");
    const Range statement = module.statement_at(at);
    for (const Declarators::One& one : module.types.parse(text, statement).all) {
      if (one.is_pointer || one.name < 0) continue;
      if (!is_kernel || text[statement.begin] == "typedef" || text.find(one.range, "=") < one.range.end) {
        text.refuse(text[at].line, fmt::format("'{}' cannot be __local; declare such variables in a __kernel function, "
                                               "without a typedef or an initial value",
                                               text[one.name].text));
      }
      locals.push_back({statement, one});
    }
  }
  return locals;
}

/// Adds what follows from running code, as opposed to merely compiling it. Returns whether `to` changed.
bool add_run_time_needs(CNeeds& to, const CNeeds& from) {
  bool changed = false;
  for (const auto need : {&CNeeds::atomics64, &CNeeds::barriers, &CNeeds::local_variables, &CNeeds::work_item}) {
    changed |= from.*need && !(to.*need);
    to.*need |= from.*need;
  }
  return changed;
}

CNeeds without_run_time_needs(CNeeds needs) {
  needs.atomics64 = needs.barriers = needs.local_variables = needs.work_item = false;
  return needs;
}

bool note_needs(const Module& module, Range range, CNeeds& needs) {
  const Text& text = module.text;
  const CNeeds before = needs;
  bool has_wide_atomic = false, has_long = false;
  for (int at = range.begin; at < range.end; ++at) {
    if (!text.is_name(at)) continue;
    const std::string& word = text[at].text;
    note_word(word, needs);
    has_long |= is_among(word, "long ulong int64_t uint64_t");
    if (!text.is_call(at)) continue;
    if (const auto callee = module.function_needs.find(word); callee != module.function_needs.end()) {
      add_run_time_needs(needs, callee->second);
    } else {
      note_call(word, needs);
      has_wide_atomic |= word.starts_with("atom_");
    }
  }
  needs.atomics64 |= has_wide_atomic && has_long;
  CNeeds grown = before;
  return add_run_time_needs(grown, needs);
}

/// The whole module is compiled whichever function runs, so each function needs all of its preludes and types.
void find_function_needs(Module& module) {
  note_needs(module, module.text.all(), module.needs);
  module.needs.contracts = module.preprocessor.contracts();
  for (auto& [name, needs] : module.function_needs) needs = without_run_time_needs(module.needs);
  for (bool changed = true; changed;) {
    changed = false;
    for (const Function& function : module.functions) {
      if (function.body < 0) continue;
      CNeeds& needs = module.function_needs[module.text[function.name].text];
      changed |=
          add_run_time_needs(needs, {.local_variables = !function.locals.empty(), .work_item = function.is_kernel});
      changed |= note_needs(module, module.text.inside(function.body), needs);
      add_run_time_needs(module.needs, needs);
    }
  }
}

CKernel::Parameter describe_parameter(const Module& module, Range range) {
  const Text& text = module.text;
  const Declarators parsed = module.types.parse(text, range);
  if (parsed.all.empty() || parsed.all[0].name < 0) {
    text.refuse(text[range.begin].line,
                fmt::format("the parameter '{}' needs a type and a name", spell(text.tokens, range)));
  }
  const Type& type = parsed.all[0].type;
  const std::string& name = text[parsed.all[0].name].text;
  const bool is_array = type.indirections > 0, is_constant = is_array && type.space == Space::constant;
  if (is_array && (type.space == Space::none || type.space == Space::private_)) {
    text.refuse(text[range.begin].line,
                fmt::format("the kernel's pointer '{}' must be __global, __local or __constant", name));
  }
  if (std::count(&text.tokens[range.begin], &text.tokens[range.end], "*") > 1 && text.find(range, "[") == range.end) {
    text.refuse(text[range.begin].line, fmt::format("'{}' is a pointer to a pointer; pass one flat array", name));
  }
  return {{type.dtype, name, is_array, is_constant || (is_array && type.is_const)},
          is_array && type.space == Space::local,
          is_constant};
}

CKernel describe_kernel(const Module& module, const Function& function) {
  const Text& text = module.text;
  const std::string& name = text[function.name].text;
  CKernel kernel{name, kernel_name(name), {}, module.function_needs.at(name)};
  if (const Range parameters = text.inside(function.name + 1); spell(text.tokens, parameters) != "void") {
    for (const Range range : text.split(parameters)) kernel.parameters.push_back(describe_parameter(module, range));
  }
  for (int at = function.range.begin; at < function.body; ++at) {
    if (text[at] != "reqd_work_group_size" || !text.is_call(at)) continue;
    for (const Range extent : text.split(text.inside(at + 1))) {
      kernel.required_group.push_back(evaluate(text.tokens, extent, text, text[at].line));
      if (kernel.required_group.back() < 1) text.refuse(text[at].line, "reqd_work_group_size takes positive constants");
    }
  }
  return kernel;
}

void read(Module& module, std::string_view source) {
  module.text = module.preprocessor.run(source);
  for (const std::string& line : module.text.lines) module.source += line + '\n';
  module.source.pop_back();
  module.key.add(module.source);
  module.types.learn(module.text);
}

}  // namespace

Module::Module(std::string_view source, const Options& options) : preprocessor(options) {
  key.add(options.directives).add(options.single_precision_constants).add(options.fast_math);
  read(*this, source);
  outline(*this);
  for (const Function& function : functions) {
    if (function.body >= 0) function_needs[text[function.name].text];
  }
  refuse_unsupported(*this);
  for (const Range declaration : declarations) locals_in(*this, declaration, false);
  for (Function& function : functions) {
    if (function.body >= 0) function.locals = locals_in(*this, text.inside(function.body), function.is_kernel);
  }
  find_function_needs(*this);
  for (const Function& function : functions) {
    if (!function.is_kernel || function.body < 0) continue;
    if (const Token& name = text[function.name]; find_kernel(name.text) != &function)
      text.refuse(name.line, fmt::format("the kernel '{}' is defined twice; rename one", name.text));
    kernels.push_back(describe_kernel(*this, function));
    constants_are_global |= std::ranges::any_of(kernels.back().parameters, &CKernel::Parameter::is_constant);
  }
}

Module::Module(std::string_view source, const Module& preamble)
    : preprocessor(preamble.preprocessor),
      key(preamble.key),
      types(preamble.types),
      kernels(preamble.kernels),
      needs(without_run_time_needs(preamble.needs)),
      function_needs(preamble.function_needs),
      constants_are_global(preamble.constants_are_global) {
  read(*this, source);
  refuse_unsupported(*this);
  locals_in(*this, text.all(), false);
  note_needs(*this, text.all(), needs);
  needs.contracts = preprocessor.contracts();
}

const Function* Module::find_kernel(std::string_view name) const {
  const auto found = std::ranges::find_if(functions, [&](const Function& function) {
    return function.is_kernel && function.body >= 0 && text[function.name] == name;
  });
  return found == functions.end() ? nullptr : &*found;
}

bool Module::takes_point(const std::string& name) const {
  const auto found = function_needs.find(name);
  return found != function_needs.end() && found->second.work_item;
}

Range Module::statement_at(int index) const {
  int begin = index;
  while (true) {
    if (text[begin - 1].is_word()) {
      --begin;
    } else if (text[begin - 1] == ")" && text[text[begin - 1].partner - 1] == "__attribute__") {
      begin = text[begin - 1].partner;
    } else {
      break;
    }
  }
  if (begin > 0 && !text[begin - 1].is_any("; { } :")) return {};
  return {begin, text.find({begin, text.size()}, "; ) }")};
}

std::string kernel_name(std::string_view name) { return "tr_kernel_" + std::string(name); }

}  // namespace treadle::detail::c

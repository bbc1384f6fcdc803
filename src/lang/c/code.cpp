#include "lang/c/code.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "lang/c/translation.hpp"
#include "lang/c/usage.hpp"

namespace treadle::detail {
namespace {

std::string with_line_marker(std::string_view file, const std::string& text) {
  return fmt::format("#line 1 \"{}\"\n{}\n", file, text);
}

const c::Module& empty_preamble() {
  static const auto* const module = new c::Module("", c::Options());
  return *module;
}

/// A cast to the type of a kernel's pointer parameter, whose element may be a struct that only the program knows.
std::string cast_to(const c::Module& module, c::Translation& translation, c::Range parameter) {
  const c::Text& text = module.text;
  const int name = module.types.parse(text, parameter).all[0].name;
  const bool is_array = text[name + 1] == "[";
  translation.replace({name, is_array ? text.after(name + 1) : name + 1}, is_array ? "(*)" : "");
  for (int at = parameter.begin; at < parameter.end; at = text.after(at)) {
    if (text[at] == "__attribute__") translation.replace({at, text.after(at + 1)}, "");
  }
  return fmt::format("({})", translation.spell(parameter));
}

/// Statements that declare `variable` like a parameter whose struct only the program knows, with the bytes of `value`.
std::string copy_bytes(const c::Module& module, c::Translation& translation, c::Range parameter,
                       const std::string& variable, const std::string& value) {
  const c::Text& text = module.text;
  const int name = module.types.parse(text, parameter).all[0].name;
  translation.replace(name, variable);
  for (int at = parameter.begin; at < parameter.end; ++at) {
    if (text[at] == "const") translation.replace(at, "");
  }
  return fmt::format(
      "{0}; typedef char tr_the_argument_for_{3}_must_have_its_size[sizeof {1} == sizeof {2} ? 1 : -1]; "
      "for (int tr_k = 0; tr_k < (int)sizeof {1}; ++tr_k) ((char*)&{1})[tr_k] = ((const char*)&{2})[tr_k]; ",
      translation.spell(parameter), variable, value, text[name].text);
}

}  // namespace

CUnit::CUnit(std::string text, const std::vector<std::string>& options)
    : module_(std::make_shared<const c::Module>(text, c::parse_options(options))) {}

const Key& CUnit::key() const { return module_->key; }
const std::string& CUnit::text() const { return module_->source; }
const CNeeds& CUnit::needs() const { return module_->needs; }
bool CUnit::fast_math() const { return module_->preprocessor.options().fast_math; }
const std::vector<CKernel>& CUnit::kernels() const { return module_->kernels; }

std::string CUnit::translate(Dialect dialect, std::string_view file, const std::vector<DType>& structs) const {
  c::Translation translation(*module_, dialect, structs);
  translation.translate_file_scope();
  return with_line_marker(file, translation.text());
}

std::string CUnit::declare_locals(Dialect dialect, const CKernel& kernel) const {
  std::string declarations;
  if (!is_opencl(dialect)) return declarations;
  for (const c::LocalVariable& local : module_->find_kernel(kernel.name)->locals) {
    declarations += fmt::format("__local {} {};\n", c::local_type_name(local), c::local_name(local));
  }
  return declarations;
}

std::string CUnit::call(Dialect dialect, const CKernel& kernel, std::string_view point,
                        std::span<const std::string> arguments) const {
  const c::Function& function = *module_->find_kernel(kernel.name);
  std::string call = fmt::format("{}({}", kernel.c_name, point);
  if (is_opencl(dialect)) {
    for (const c::LocalVariable& local : function.locals) call += ", &" + c::local_name(local);
  }
  const std::vector<DType> no_structs;
  c::Translation translation(*module_, dialect, no_structs);
  const std::vector<c::Range> parameters = module_->text.split(module_->text.inside(function.name + 1));
  std::string copies;
  for (size_t k = 0; k < arguments.size(); ++k) {
    if (kernel.parameters.at(k).is_array) {
      call += fmt::format(", {}({})", cast_to(*module_, translation, parameters[k]), arguments[k]);
    } else if (kernel.parameters[k].dtype) {
      call += ", " + arguments[k];
    } else {
      const std::string variable = fmt::format("tr_argument_{}", k);
      copies += copy_bytes(*module_, translation, parameters[k], variable, arguments[k]);
      call += ", " + variable;
    }
  }
  return copies + call + ");";
}

CBody::CBody(std::string text, std::shared_ptr<const CUnit> preamble)
    : preamble_(std::move(preamble)),
      module_(std::make_shared<const c::Module>(text, preamble_ ? *preamble_->module_ : empty_preamble())) {}

const Key& CBody::key() const { return module_->key; }
const std::string& CBody::text() const { return module_->source; }
const std::shared_ptr<const CUnit>& CBody::preamble() const { return preamble_; }
const CNeeds& CBody::needs() const { return module_->needs; }

bool CBody::mentions(std::string_view name) const {
  const c::Text& body = module_->text;
  for (int at = 0; at < body.size(); ++at) {
    if (body[at] == name && body.is_name(at)) return true;
  }
  return false;
}

CArrayUse CBody::use_of(const Declared& array) const { return c::use_of(module_->text, array); }

std::string CBody::translate(Dialect dialect, std::string_view file, const std::vector<DType>& structs,
                             bool returns_value, const std::vector<CElement>& elements) const {
  const c::Text& body = module_->text;
  c::Translation translation(*module_, dialect, structs);
  for (int at = 0; at < body.size(); ++at) {
    if (!body.is_name(at)) continue;
    if (body[at].is_any(c::continue_words)) {
      if (returns_value) body.refuse(body[at].line, body[at].text + " is for statements; this code must give a value");
      translation.replace(at, "return");
    }
    const auto element = std::ranges::find(elements, body[at].text, &CElement::name);
    if (element == elements.end()) continue;
    const c::Range range = c::own_element(body, at);
    if (range.end == 0) body.refuse(body[at].line, fmt::format("'{0}' can be used only as {0}[i] here", element->name));
    const std::string name = c_identifier(element->name);
    translation.replace(range, element->flags_write ? fmt::format("(*(*tr_wrote_{} = 1, {}))", element->name, name)
                                                    : fmt::format("(*{})", name));
  }
  const bool is_expression = returns_value && !mentions("return");
  if (is_expression && (body.size() == 0 || body.find(body.all(), ";") < body.size() - 1)) {
    body.refuse(body[0].line, "this code must give a value; write one expression, or statements with a return");
  }
  return with_line_marker(file, (is_expression ? "return " : "") + translation.text() + ";");
}

}  // namespace treadle::detail

#pragma once

#include "lang/c/module.hpp"

namespace treadle::detail::c {

/// A module's tokens, respelled for one dialect. No token moves, so indices into the module's text hold here too.
/// Making one translates all that a body and file-scope code have in common.
class Translation {
 public:
  Translation(const Module& module, Dialect dialect, const std::vector<DType>& structs);

  /// Translates what only file-scope code has: functions, kernels, `__local` variables and constant data.
  void translate_file_scope();

  /// Replaces a range by `text`, on the range's first line.
  void replace(Range range, std::string text);
  void replace(int index, std::string text) { replace({index, index + 1}, std::move(text)); }
  std::string spell(Range range) const { return c::spell(output_, range); }
  std::string text() const;

 private:
  void translate_word(int at);
  void translate_space(int at);
  void translate_tag(int at);
  void translate_call(int at);
  void translate_literal(int at);
  void translate_swizzle(int at);
  bool is_assigned(int member) const;

  void translate_function(const Function& function);
  void translate_locals(const Function& kernel);
  void hoist_uses(const Function& kernel, const LocalVariable& local);
  std::string spell_outside(const Function& kernel, Range range) const;
  void translate_data(Range declaration);
  void yield_to_registered_struct(Range declaration);
  void require_same_size(Range declaration, std::string_view own, std::string_view registered);

  const Module& module_;
  const Text& text_;
  const Dialect dialect_;
  const std::vector<DType>& structs_;
  std::vector<Token> output_;
  int slots_ = 0;
};

/// The names of the type of a kernel's `__local` variable, and of the variable when an entry point declares it.
std::string local_type_name(const LocalVariable& local);
std::string local_name(const LocalVariable& local);

}  // namespace treadle::detail::c

#pragma once

#include "lang/c/code.hpp"
#include "lang/c/preprocessor.hpp"
#include "lang/c/types.hpp"

namespace treadle::detail::c {

/// A `__local` variable of a kernel.
struct LocalVariable {
  /// The whole declaration, without its semicolon.
  Range statement;
  Declarators::One declarator;
};

/// A function's definition or prototype.
struct Function {
  Range range;
  /// The indices of its name and of its opening brace. A prototype's body is -1.
  int name = -1, body = -1;
  bool is_kernel = false;
  std::vector<LocalVariable> locals;
};

/// Preprocessed C and what is known of it: file-scope code, or a function's body that follows such code.
/// Making one refuses what no dialect can be given.
struct Module {
  Module(std::string_view source, const Options& options);
  Module(std::string_view source, const Module& preamble);

  Preprocessor preprocessor;
  Text text;
  /// The lines of `text`.
  std::string source;
  Key key;
  Types types;

  std::vector<Function> functions;
  /// The other declarations at file scope, without their semicolons.
  std::vector<Range> declarations;
  std::vector<CKernel> kernels;

  CNeeds needs;
  /// For each function defined here or in the preamble, what it and those that it may call need.
  std::map<std::string, CNeeds> function_needs;
  /// Whether `__constant` pointers point to global memory, as they must if a kernel's parameter is one.
  bool constants_are_global = false;

  const Function* find_kernel(std::string_view name) const;
  /// Whether a function takes the hidden parameter `tr_self`.
  bool takes_point(const std::string& name) const;
  /// The statement around a word of a declaration's type, without its semicolon; empty in a cast or a parameter.
  Range statement_at(int index) const;
};

/// The name that translated code gives to a kernel, which is free to be called `dot` or `main`.
std::string kernel_name(std::string_view name);

}  // namespace treadle::detail::c

#pragma once

#include <map>
#include <memory>
#include <span>

#include "lang/c/tokens.hpp"

namespace treadle::detail::c {

/// A table of macros. Errors quote the lines of `text`.
class Macros {
 public:
  /// `definition` is what follows `#define`.
  void define(std::span<const Token> definition, const Text& text, int line);
  void undefine(const std::string& name) { macros_.erase(name); }
  bool contains(const std::string& name) const { return macros_.contains(name); }

  /// Adds its work to `spent_bytes`, which has a limit.
  std::vector<Token> expand(std::vector<Token> tokens, const Text& text, int64_t& spent_bytes) const;

 private:
  struct Macro;
  class Expander;

  std::map<std::string, std::shared_ptr<const Macro>> macros_;
};

}  // namespace treadle::detail::c

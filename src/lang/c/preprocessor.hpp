#pragma once

#include <set>

#include "lang/c/macros.hpp"
#include "lang/c/options.hpp"

namespace treadle::detail::c {

/// C's preprocessor. Running it here, not in the device's compiler, lets analysis and translation see the real code:
/// a macro can hide an assignment, an address space or half of a vector literal.
class Preprocessor {
 public:
  explicit Preprocessor(Options options);

  /// The tokens left after directives and macros, brackets paired. Its lines have each included file's after the
  /// #include. Macros stay defined for the next run.
  Text run(std::string_view source);

  const Options& options() const { return options_; }
  /// False after `#pragma OPENCL FP_CONTRACT OFF`.
  bool contracts() const { return contracts_; }

 private:
  class Reader;

  Options options_;
  Macros macros_;
  std::set<std::filesystem::path> included_once_;
  bool contracts_ = true;
};

}  // namespace treadle::detail::c

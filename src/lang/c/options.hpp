#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace treadle::detail::c {

/// What an OpenCL compiler's options ask for.
struct Options {
  /// -D and -U, in order, as #define and #undef lines.
  std::string directives;
  std::vector<std::filesystem::path> include_folders;
  bool fast_math = false;
  bool single_precision_constants = false;
};

/// An item may hold several options, with quotes around spaces. Throws ValueError for an unknown option.
Options parse_options(const std::vector<std::string>& items);

}  // namespace treadle::detail::c

#pragma once

#include <string>
#include <string_view>

namespace treadle::detail {

/// Whether `word` is in `list`, whose words are separated by spaces.
bool is_among(std::string_view word, std::string_view list);

/// Letters, digits and underscores, not starting with a digit.
bool is_identifier(std::string_view text);

/// A keyword or built-in type name of C or OpenCL C.
bool is_c_keyword(std::string_view word);

/// A word that C leaves free and C++ does not.
bool is_cxx_only_keyword(std::string_view word);

/// How generated code spells a user's name: as it is, or as `tr_<name>` if any dialect reserves it.
std::string c_identifier(std::string_view name);

}  // namespace treadle::detail

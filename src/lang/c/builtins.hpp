#pragma once

#include <string>

#include "lang/c/code.hpp"

// What the translator knows of OpenCL C's built-in functions and types.
namespace treadle::detail::c {

/// Adds what a call to `function` needs, if it is built in.
void note_call(std::string_view function, CNeeds& needs);
/// Adds what a word needs, if it is a type or a built-in constant.
void note_word(std::string_view word, CNeeds& needs);

/// How the C++ preludes spell a built-in function. Large families, such as convert_int4_sat, are one template there.
std::string cxx_spelling(const std::string& function);

/// If `word` belongs to a feature that we lack, that fact and the way out; else empty.
std::string_view why_unsupported(std::string_view word, bool is_called);

}  // namespace treadle::detail::c

#pragma once

#include "lang/c/code.hpp"
#include "lang/c/tokens.hpp"

namespace treadle::detail::c {

/// The words that skip the rest of an element's statements.
constexpr std::string_view continue_words = "TREADLE_CONTINUE PYOPENCL_ELWISE_CONTINUE";

/// The tokens of `name[i]`, give or take brackets, if that is how the name at `at` is used; else an empty range.
Range own_element(const Text& body, int at);

/// Throws TypeError if the body surely writes to a const array.
CArrayUse use_of(const Text& body, const Declared& array);

}  // namespace treadle::detail::c

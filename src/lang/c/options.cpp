#include "lang/c/options.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/names.hpp"

namespace treadle::detail::c {
namespace {

/// These permit something, ask for what Treadle does wherever the device can, or concern only messages.
constexpr std::string_view ignored =
    "-cl-mad-enable -cl-no-signed-zeros -cl-finite-math-only -cl-unsafe-math-optimizations -cl-denorms-are-zero "
    "-cl-strict-aliasing -cl-uniform-work-group-size -cl-kernel-arg-info -cl-opt-disable -cl-nv-verbose "
    "-cl-fp32-correctly-rounded-divide-sqrt -w -Werror -g";

bool takes_value(std::string_view option) { return is_among(option, "-D -U -I"); }

void split_into(std::vector<std::string>& words, const std::string& item) {
  std::string word;
  char quote = 0;
  for (const char c : item + ' ') {
    if (quote != 0 ? c == quote : c == '"' || c == '\'') {
      quote = quote != 0 ? '\0' : c;
    } else if (quote != 0 || (c != ' ' && c != '\t' && c != '\n')) {
      word += c;
    } else if (!word.empty()) {
      words.push_back(std::exchange(word, {}));
    }
  }
  if (quote != 0) fail<ValueError>("compiler options: the quote in '{}' is never closed", item);
}

std::string directive(std::string_view option, const std::string& value) {
  const size_t equals = std::min(value.find('='), value.size());
  const std::string name = value.substr(0, equals);
  if (!is_identifier(name.substr(0, name.find('('))) || value.find('\n') != std::string::npos ||
      value.ends_with('\\')) {
    fail<ValueError>("compiler options: '{} {}' must name a macro, on one line, as in -D SIZE=4", option, value);
  }
  if (option == "-U") return fmt::format("#undef {}\n", name);
  return fmt::format("#define {} {}\n", name, equals == value.size() ? "1" : value.substr(equals + 1));
}

}  // namespace

Options parse_options(const std::vector<std::string>& items) {
  std::vector<std::string> words;
  for (const std::string& item : items) {
    // A value that has an item to itself needs no quotes.
    if (!words.empty() && takes_value(words.back()) && !item.starts_with('"')) {
      words.push_back(item);
    } else {
      split_into(words, item);
    }
  }

  Options options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (const std::string option = word->substr(0, 2); takes_value(option)) {
      std::string value = word->substr(2);
      if (value.empty()) {
        if (++word == words.end()) fail<ValueError>("compiler options: {} needs a value after it", option);
        value = *word;
      }
      if (option == "-I") {
        options.include_folders.emplace_back(value);
      } else {
        options.directives += directive(option, value);
      }
    } else if (*word == "-cl-fast-relaxed-math") {
      options.fast_math = true;
      options.directives += "#define __FAST_RELAXED_MATH__ 1\n";
    } else if (*word == "-cl-single-precision-constant") {
      options.single_precision_constants = true;
    } else if (!is_among(*word, ignored) && !word->starts_with("-cl-std=")) {
      fail<ValueError>(
          "compiler options: '{}' is unknown; the options are -D -U -I -cl-std= -cl-fast-relaxed-math "
          "-cl-single-precision-constant {}",
          *word, ignored);
    }
  }
  return options;
}

}  // namespace treadle::detail::c

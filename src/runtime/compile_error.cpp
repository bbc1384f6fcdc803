#include "runtime/compile_error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

// Compilers place an error in one of these ways:
//   snippet(3): error: message        NVRTC
//   snippet:3:14: error: message      gcc, clang
//   <kernel>:83:14: error: message    NVIDIA's OpenCL, which ignores #line
//   error: snippet:3:14: message      PoCL
namespace treadle::detail {
namespace {

constexpr size_t most_errors = 3;
constexpr size_t most_log_lines = 40;
constexpr size_t npos = std::string_view::npos;

struct Place {
  const UserText* text;
  int line;
  bool operator==(const Place&) const = default;
};

struct Diagnostic {
  Place place;
  std::string_view message;
};

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first == npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

/// Without blank lines at the end, but never empty.
std::vector<std::string_view> lines_of(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  std::vector<std::string_view> lines;
  for (size_t end = 0; (end = text.find('\n')) != npos; text.remove_prefix(end + 1)) {
    lines.push_back(text.substr(0, end));
  }
  lines.push_back(text);
  return lines;
}

bool is_word_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

/// Follows the last #line directive before a line of the whole source.
std::optional<Place> place_of_source_line(int number, const KernelText& kernel) {
  const std::vector<std::string_view> lines = lines_of(kernel.source);
  for (int above = std::min<int>(number - 1, lines.size()); above > 0; --above) {
    if (!lines[above - 1].starts_with("#line 1 ")) continue;
    for (const UserText& text : kernel.user_texts) {
      if (!lines[above - 1].ends_with('"' + text.file + '"')) continue;
      return Place{&text, std::min<int>(number - above, lines_of(text.text).size())};
    }
    break;
  }
  return std::nullopt;
}

std::optional<Place> find_place(std::string_view line, const KernelText& kernel) {
  constexpr std::string_view whole_source = "<kernel>:";
  if (int number = 0; line.starts_with(whole_source)) {
    std::from_chars(line.data() + whole_source.size(), line.data() + line.size(), number);
    return place_of_source_line(number, kernel);
  }
  for (const UserText& text : kernel.user_texts) {
    const size_t start = line.find(text.file);
    if (start == npos || (start > 0 && is_word_character(line[start - 1]))) continue;
    const std::string_view rest = line.substr(start + text.file.size());
    if (!rest.starts_with('(') && !rest.starts_with(':')) continue;
    int number = 0;
    if (std::from_chars(rest.data() + 1, rest.data() + rest.size(), number).ec != std::errc()) continue;
    // What is left unfinished is noticed only in the code that follows.
    return Place{&text, std::clamp<int>(number, 1, lines_of(text.text).size())};
  }
  return std::nullopt;
}

std::optional<std::string_view> find_error(std::string_view line) {
  // Indented lines quote the source, which may well hold the word.
  if (line.starts_with(' ') || line.starts_with('\t')) return std::nullopt;
  const size_t word = std::min(line.find("error: "), line.find("error #"));
  if (word == npos) return std::nullopt;
  size_t colon = line.find(": ", word);
  if (word == 0 && line.find(": ", colon + 1) != npos) colon = line.find(": ", colon + 1);
  return colon == npos ? line : trim(line.substr(colon + 1));
}

std::vector<Diagnostic> find_diagnostics(const KernelText& kernel, std::string_view log) {
  std::vector<Diagnostic> found;
  // An error within a macro or template of the prelude is tied to the user's line only by a later note.
  std::optional<std::string_view> unplaced;
  for (const std::string_view line : lines_of(log)) {
    const auto error = find_error(line);
    if (error) unplaced = error;
    const bool is_note = line.find("in expansion of") != npos || line.find("instantiation of") != npos;
    const auto place = find_place(line, kernel);
    if (!unplaced || !place || !(error || is_note)) continue;
    // Further errors on one line mostly follow from the first.
    if (std::ranges::find(found, *place, &Diagnostic::place) == found.end()) found.push_back({*place, *unplaced});
    unplaced.reset();
  }
  return found;
}

std::string quote_log(std::string_view label, std::string_view log) {
  std::string message = fmt::format("{}: the kernel does not compile (TREADLE_DUMP=1 shows its source):", label);
  const auto lines = lines_of(log);
  for (size_t k = 0; k < std::min(lines.size(), most_log_lines); ++k) message += fmt::format("\n{}", lines[k]);
  if (lines.size() > most_log_lines) message += fmt::format("\n... and {} more lines", lines.size() - most_log_lines);
  return message;
}

}  // namespace

std::string explain_compiler_log(std::string_view label, const KernelText& kernel, std::string_view log) {
  const std::vector<Diagnostic> diagnostics = find_diagnostics(kernel, log);
  if (diagnostics.empty()) return quote_log(label, log);
  std::string message = fmt::format("{}: the code does not compile", label);
  for (size_t k = 0; k < std::min(diagnostics.size(), most_errors); ++k) {
    const auto& [text, line] = diagnostics[k].place;
    message += fmt::format("\n{}, line {}: {}\n    {}", text->role, line, diagnostics[k].message,
                           trim(lines_of(text->text)[line - 1]));
  }
  if (diagnostics.size() > most_errors) {
    message += fmt::format("\n... and errors on {} more lines", diagnostics.size() - most_errors);
  }
  return message;
}

}  // namespace treadle::detail

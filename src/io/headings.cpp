#include "io/headings.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace treadle::detail {
namespace {

constexpr std::string_view length_units =
    "M KM CM MM UM \u00b5M \u03bcM NM PM FM A \u00c5 \u212b \xc5 ANG ANGSTROM ANGSTROMS BOHR AU PC KPC MPC IN FT PX";
constexpr std::string_view other_units = "- E C S MS NS PS FS K KG G AMU EV J V DEG RAD % M/S";
constexpr std::string_view position_words =
    "POS POSITION POSITIONS COORD COORDS COORDINATE COORDINATES POINT POINTS CENTER CENTRE CENTROID";

bool is_bracketed(std::string_view text) {
  return text.size() > 1 &&
         ((text.front() == '(' && text.back() == ')') || (text.front() == '[' && text.back() == ']'));
}

/// In upper case, with blanks for the marks between them.
std::string words_of_name(std::string_view name) {
  std::string words = upper_case(name);
  std::ranges::replace_if(
      words, [](char c) { return std::string_view("_-.:,;|\"'()[]/#").find(c) != std::string_view::npos; }, ' ');
  return words;
}

}  // namespace

Heading Heading::parse(std::string_view cell) {
  if (cell.size() > 1 && cell.front() == '\'' && cell.back() == '\'') cell = cell.substr(1, cell.size() - 2);
  const auto cut = [&](size_t end, std::string_view unit) {
    return Heading{std::string(trim(cell.substr(0, end))), std::string(trim(unit)), std::string(cell)};
  };
  if (const size_t open = cell.find_first_of("(["); open != cell.npos && is_bracketed(cell.substr(open))) {
    return cut(open, cell.substr(open + 1, cell.size() - open - 2));
  }
  for (const std::string_view mark : {"/", " in ", ","}) {
    const size_t at = cell.find(mark);
    if (at != cell.npos && is_unit(trim(cell.substr(at + mark.size())))) return cut(at, cell.substr(at + mark.size()));
  }
  return cut(cell.size(), "");
}

std::vector<std::string> split_headings(std::string_view text, char delimiter) {
  Cells cells;
  split_row(text, delimiter, cells);
  std::vector<std::string> headings;
  for (const std::string_view cell : cells) {
    if (delimiter == ' ' && !headings.empty() && is_bracketed(cell) && Heading::parse(headings.back()).unit.empty()) {
      (headings.back() += ' ') += cell;
    } else {
      headings.push_back(unescaped(cell));
    }
  }
  return headings;
}

bool is_unit(std::string_view cell) {
  return is_bracketed(cell) || is_one_of(cell, length_units) || is_one_of(cell, other_units);
}

char axis_named(std::string_view name) {
  // ParaView numbers the axes.
  if (is_one_of(name, "POINTS:0 POINTS:1 POINTS:2")) return static_cast<char>('X' + (name.back() - '0'));
  const std::string words = words_of_name(name);
  char axis = '\0';
  for (std::string_view word : split_words(words)) {
    if (is_one_of(word, position_words) || is_one_of(word, length_units)) continue;
    if (is_one_of(word.substr(1), "POS COORD")) word = word.substr(0, 1);
    if (is_one_of(word.substr(0, word.size() - 1), "POS COORD")) word = word.substr(word.size() - 1);
    if (axis != '\0' || !is_one_of(word, "X Y Z")) return '\0';
    axis = word[0];
  }
  return axis;
}

bool mentions_axes(std::string_view text) {
  const std::string words = words_of_name(text);
  const Cells all = split_words(words);
  return std::ranges::count(all, "X") > 0 && std::ranges::count(all, "Y") > 0;
}

size_t find_column(const File& file, std::span<const Heading> headings, const io::Column& column) {
  const int64_t count = std::ssize(headings);
  if (const int64_t* position = std::get_if<int64_t>(&column)) {
    if (*position >= -count && *position < count) return *position < 0 ? *position + count : *position;
    file.fail(fmt::format("there is no column {}; it has {}, counted from 0", *position, count));
  }
  const std::string_view name = trim(std::get<std::string>(column));
  for (const bool is_exact : {true, false}) {
    const auto is_same = [&](std::string_view other) {
      return !other.empty() && (is_exact ? other == name : upper_case(other) == upper_case(name));
    };
    const auto fits = [&](const Heading& heading) { return is_same(heading.name) || is_same(heading.text); };
    const auto matches = std::ranges::count_if(headings, fits);
    if (matches == 1) return std::ranges::find_if(headings, fits) - headings.begin();
    if (matches > 1)
      file.fail(fmt::format("{} columns are named {}; choose one by its position, from 0", matches, excerpt(name)));
  }
  file.fail(fmt::format("there is no column {}; it has {}", excerpt(name), describe_columns(headings)));
}

std::string describe_column(std::span<const Heading> headings, size_t column) {
  const std::string& name = headings[column].name;
  return name.empty() ? fmt::format("column {} (from 0)", column) : "column " + excerpt(name);
}

std::string describe_columns(std::span<const Heading> headings) {
  constexpr size_t most = 20;
  if (std::ranges::all_of(headings, &std::string::empty, &Heading::name)) {
    return fmt::format("{} column{} without names", headings.size(), headings.size() == 1 ? "" : "s");
  }
  std::string names;
  for (const Heading& heading : headings.first(std::min(most, headings.size()))) {
    names += (names.empty() ? "" : ", ") + excerpt(heading.name);
  }
  return names + (headings.size() > most ? ", ..." : "");
}

}  // namespace treadle::detail

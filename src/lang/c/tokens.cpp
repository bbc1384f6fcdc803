#include "lang/c/tokens.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace treadle::detail::c {
namespace {

constexpr size_t max_nesting = 200, max_quoted_bytes = 240;
constexpr std::string_view long_symbols = "<<= >>= ... -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ##";

bool is_word_part(char c) { return is_digit(c) || is_identifier({&c, 1}); }
bool is_utf8_tail(char c) { return (c & 0xc0) == 0x80; }

bool is_utf8_text(std::string_view line) {
  for (size_t at = 0; at < line.size();) {
    const auto lead = static_cast<unsigned char>(line[at++]);
    if (lead == 0 || (lead >= 0x80 && lead < 0xc2) || lead > 0xf4) return false;
    for (int tail = std::countl_one(lead) - 1; tail > 0; --tail) {
      if (at == line.size() || !is_utf8_tail(line[at++])) return false;
    }
  }
  return true;
}

std::vector<std::string> lines_of(std::string_view source) {
  if (source.starts_with("\xef\xbb\xbf")) source.remove_prefix(3);
  std::vector<std::string> lines;
  for (size_t begin = 0; begin <= source.size();) {
    const size_t end = std::min(source.find('\n', begin), source.size());
    std::string& line = lines.emplace_back(source.substr(begin, end - begin));
    if (line.ends_with('\r')) line.pop_back();
    if (!is_utf8_text(line)) {
      fail<CompileError>("OpenCL C, line {}: it has bytes that are not UTF-8 text; save it as UTF-8", lines.size());
    }
    begin = end + 1;
  }
  return lines;
}

/// The kind and length of the token that starts `rest`, which ends with a newline.
std::pair<Token::Kind, size_t> scan(std::string_view rest) {
  using enum Token::Kind;
  size_t size = 1;
  if (is_digit(rest[0]) || (rest[0] == '.' && is_digit(rest[1]))) {
    const auto is_exponent_sign = [&] { return is_among(rest.substr(size - 1, 2), "e+ e- E+ E- p+ p- P+ P-"); };
    while (is_word_part(rest[size]) || rest[size] == '.' || is_exponent_sign()) ++size;
    return {number, size};
  }
  if (is_word_part(rest[0])) {
    while (is_word_part(rest[size])) ++size;
    return {word, size};
  }
  if (rest[0] == '"' || rest[0] == '\'') {
    while (rest[size] != rest[0] && rest[size] != '\n') size += rest[size] == '\\' && rest[size + 1] != '\n' ? 2 : 1;
    if (rest[size] == '\n') return {stray, 1};
    return {rest[0] == '"' ? string : character, size + 1};
  }
  for (const size_t length : {3, 2}) {
    if (is_among(rest.substr(0, length), long_symbols)) return {symbol, length};
  }
  while (is_utf8_tail(rest[size])) ++size;
  return {std::string_view("()[]{}<>.,;:?!~+-*/%&|^=#").find(rest[0]) == std::string_view::npos ? stray : symbol, size};
}

/// Adds a token to a line, apart from the one before if the two would otherwise read as one.
void append(std::string& line, const Token& token) {
  if (token.text.empty()) return;
  if (!line.empty() && line.back() != ' ' && line.back() != '\n') {
    const std::string seam{line.back(), token.text[0]};
    const bool would_merge = (is_word_part(seam[0]) && is_word_part(seam[1])) || is_among(seam, long_symbols) ||
                             is_among(seam, "// /* :: <: <%");
    if (token.space > 0 || would_merge) line += ' ';
  }
  line += token.text;
}

}  // namespace

const Token& Text::operator[](int index) const {
  static const auto* const none = new Token;
  return index >= 0 && index < size() ? tokens[index] : *none;
}

int Text::find(Range range, std::string_view list) const {
  int at = range.begin;
  while (at < range.end && !tokens[at].is_any(list)) at = after(at);
  return std::min(at, range.end);
}

std::vector<Range> Text::split(Range range) const {
  std::vector<Range> parts;
  if (range.begin == range.end) return parts;
  for (int begin = range.begin; begin <= range.end; begin = parts.back().end + 1) {
    parts.push_back({begin, find({begin, range.end}, ",")});
  }
  return parts;
}

void Text::check() {
  std::vector<int> open;
  for (int at = 0; at < size(); ++at) {
    Token& token = tokens[at];
    if (token.is_any("\" '")) refuse(token.line, fmt::format("this {} is not closed on its line", token.text));
    if (token.kind == Token::Kind::stray || token.is_any("# ##")) {
      refuse(token.line, fmt::format("'{}' has no meaning here", token.text));
    }
    if (token.is_any("( [ {")) open.push_back(at);
    if (open.size() > max_nesting) refuse(token.line, fmt::format("brackets nest over {} deep", max_nesting));
    if (!token.is_any(") ] }")) continue;
    if (open.empty()) refuse(token.line, fmt::format("this '{}' closes nothing", token.text));
    Token& opener = tokens[open.back()];
    if (!is_among(opener.text + token.text, "() [] {}")) {
      refuse(token.line, fmt::format("this '{}' meets the '{}' of line {}", token.text, opener.text, opener.line));
    }
    opener.partner = at;
    token.partner = open.back();
    open.pop_back();
  }
  if (!open.empty())
    refuse(tokens[open.back()].line, fmt::format("this '{}' is never closed", tokens[open.back()].text));
}

void Text::refuse(int line, std::string_view problem) const {
  line = std::clamp(line, 1, static_cast<int>(lines.size()));
  const std::string& quoted = lines[line - 1];
  size_t length = std::min(quoted.size(), max_quoted_bytes);
  while (is_utf8_tail(quoted[length])) --length;
  fail<CompileError>("OpenCL C, line {}: {}\n{:5} | {}", line, problem, line, quoted.substr(0, length));
}

Text tokenize(std::string_view source) {
  Text text{lines_of(source)};
  std::string joined;
  std::vector<size_t> line_starts;
  for (const std::string& line : text.lines) {
    line_starts.push_back(joined.size());
    joined += line.ends_with('\\') ? line.substr(0, line.size() - 1) : line + '\n';
  }
  joined += "\n\n";

  Token next{.starts_line = true};
  for (std::string_view rest = joined; !rest.empty();) {
    next.line = std::ranges::upper_bound(line_starts, joined.size() - rest.size()) - line_starts.begin();
    size_t length = 1;
    if (rest[0] == '\n') {
      next = {.starts_line = true};
    } else if (rest[0] == ' ' || (rest[0] >= '\t' && rest[0] <= '\r')) {
      ++next.space;
    } else if (rest.starts_with("//")) {
      length = rest.find('\n');
    } else if (rest.starts_with("/*")) {
      const size_t end = rest.find("*/", 2);
      if (end == std::string_view::npos) text.refuse(next.line, "this comment is never closed; end it with */");
      length = end + 2;
      ++next.space;
    } else {
      std::tie(next.kind, length) = scan(rest);
      next.text = rest.substr(0, length);
      text.tokens.push_back(std::exchange(next, {}));
    }
    rest.remove_prefix(length);
  }
  return text;
}

std::string spell(const std::vector<Token>& tokens, Range range) {
  std::string line;
  for (int at = range.begin; at < range.end; ++at) append(line, tokens[at]);
  return line;
}

std::string lay_out(const std::vector<Token>& tokens) {
  std::string text;
  int line = 1;
  for (const Token& token : tokens) {
    if (token.line > line) {
      text.append(token.line - line, '\n').append(token.space, ' ');
      line = token.line;
    }
    append(text, token);
  }
  return text;
}

}  // namespace treadle::detail::c

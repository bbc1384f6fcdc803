#include "lang/c/preprocessor.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <utility>

#include "core/fail.hpp"
#include "lang/c/constant.hpp"
#include "lang/prelude.hpp"

namespace treadle::detail::c {
namespace {

namespace fs = std::filesystem;
using Tokens = std::vector<Token>;

constexpr int max_include_depth = 64, max_includes = 2000, max_unroll = 1024;

Range all_of(const Tokens& tokens, int begin = 0) { return {begin, static_cast<int>(tokens.size())}; }

/// An #if whose #endif is yet to come.
struct Conditional {
  int line;
  bool is_live;
  /// Whether no later branch may be live.
  bool is_decided;
  bool has_else = false;
};

bool is_double_literal(const Token& token) {
  const bool is_hex = token.text.starts_with("0x") || token.text.starts_with("0X");
  return token.kind == Token::Kind::number && token.text.find_first_of(is_hex ? "pP" : ".eE") != std::string::npos &&
         token.text.find_last_of("0123456789.") + 1 == token.text.size();
}

}  // namespace

class Preprocessor::Reader {
 public:
  explicit Reader(Preprocessor& state) : state_(state) {}

  Text run(std::string_view source) {
    read(tokenize(source), {}, 0, 0);
    flush();
    text_.check();
    return std::move(text_);
  }

 private:
  /// Reads a file whose lines go after line `offset`.
  void read(Text file, const fs::path& path, int offset, int depth) {
    text_.lines.insert(text_.lines.begin() + offset, file.lines.begin(), file.lines.end());
    std::vector<Conditional> conditionals;
    for (auto next = file.tokens.begin(); next != file.tokens.end();) {
      const auto end = std::find_if(next + 1, file.tokens.end(), [](const Token& token) { return token.starts_line; });
      Tokens line(std::exchange(next, end), end);
      for (Token& token : line) token.line += offset;
      const bool is_live = conditionals.empty() || conditionals.back().is_live;
      if (line[0] != "#") {
        if (is_live) pending_.insert(pending_.end(), line.begin(), line.end());
      } else if (line.size() > 1 && line[1].is_any("if ifdef ifndef elif else endif")) {
        branch(conditionals, line[1], {line.begin() + 2, line.end()});
      } else if (line.size() > 1 && is_live) {
        const size_t lines_before = text_.lines.size();
        obey(line[1], {line.begin() + 2, line.end()}, path, depth);
        offset += static_cast<int>(text_.lines.size() - lines_before);
      }
    }
    if (!conditionals.empty()) text_.refuse(conditionals.back().line, "this has no #endif");
  }

  void branch(std::vector<Conditional>& conditionals, const Token& directive, const Tokens& rest) {
    if (directive.text.starts_with("if")) {
      conditionals.push_back({directive.line, false, !conditionals.empty() && !conditionals.back().is_live});
    } else if (conditionals.empty() || (conditionals.back().has_else && directive != "endif")) {
      text_.refuse(directive.line, fmt::format("this #{} has no #if of its own", directive.text));
    }
    if (directive == "endif") return conditionals.pop_back();
    Conditional& conditional = conditionals.back();
    conditional.has_else = directive == "else";
    conditional.is_live = !conditional.is_decided && (conditional.has_else || holds(directive, rest));
    conditional.is_decided |= conditional.is_live;
  }

  bool holds(const Token& directive, const Tokens& rest) {
    if (directive.is_any("ifdef ifndef"))
      return state_.macros_.contains(name_in(rest, 0, directive)) == (directive == "ifdef");
    Tokens condition;
    for (size_t at = 0; at < rest.size(); ++at) {
      condition.push_back(rest[at]);
      if (rest[at] != "defined") continue;
      const bool has_brackets = at + 3 < rest.size() && rest[at + 1] == "(" && rest[at + 3] == ")";
      const bool is_defined = state_.macros_.contains(name_in(rest, at + 1 + has_brackets, directive));
      condition.back() = {Token::Kind::number, is_defined ? "1" : "0"};
      at += has_brackets ? 3 : 1;
    }
    condition = expand(std::move(condition));
    return evaluate(condition, all_of(condition), text_, directive.line) != 0;
  }

  const std::string& name_in(const Tokens& rest, size_t at, const Token& directive) const {
    if (at >= rest.size() || !rest[at].is_word()) {
      text_.refuse(directive.line, fmt::format("this #{} needs a macro's name", directive.text));
    }
    return rest[at].text;
  }

  void obey(const Token& directive, const Tokens& rest, const fs::path& path, int depth) {
    if (directive.is_any("line warning")) return;
    flush();
    if (directive == "define") return state_.macros_.define(rest, text_, directive.line);
    if (directive == "undef") return state_.macros_.undefine(name_in(rest, 0, directive));
    if (directive == "include") return include(rest, rest.empty() ? directive.line : rest.back().line, path, depth);
    if (directive == "pragma") return pragma(rest, directive.line, path);
    if (directive == "error") text_.refuse(directive.line, "#error " + spell(rest, all_of(rest)));
    text_.refuse(directive.line, fmt::format("#{} is not a directive", directive.text));
  }

  /// Other pragmas are dropped: every program has the extensions that its device has.
  void pragma(const Tokens& words, int line, const fs::path& path) {
    const std::string whole = spell(words, all_of(words));
    if (whole == "once") state_.included_once_.insert(path);
    if (whole.ends_with("FP_CONTRACT OFF")) state_.contracts_ = false;
    if (whole == "nounroll") unroll_ = 1;
    if (whole == "unroll") unroll_ = 0;
    if (words.size() > 1 && words[0] == "unroll") {
      const Tokens count = expand({words.begin() + 1, words.end()});
      unroll_ = static_cast<int>(std::clamp<int64_t>(evaluate(count, all_of(count), text_, line), 0, max_unroll));
    }
  }

  void include(Tokens rest, int line, const fs::path& from, int depth) {
    if (!rest.empty() && rest[0].is_word()) rest = expand(std::move(rest));
    const std::string quoted = spell(rest, all_of(rest));
    if (quoted.size() < 3 || !is_among(std::string{quoted.front(), quoted.back()}, "\"\" <>")) {
      text_.refuse(line, "#include needs a \"file\" or a <file>");
    }
    const fs::path name = quoted.substr(1, quoted.size() - 2);
    if (name == "pyopencl-complex.h") return;
    if (depth == max_include_depth || ++includes_ > max_includes) {
      text_.refuse(line, fmt::format("{} is included without end; give it an include guard", quoted));
    }
    std::vector<fs::path> folders = state_.options_.include_folders;
    if (!from.empty() || name.is_absolute()) folders.insert(folders.begin(), from.parent_path());
    for (const fs::path& folder : folders) {
      std::error_code error;
      const fs::path path = fs::canonical(folder / name, error);
      if (!fs::is_regular_file(path, error)) continue;
      if (state_.included_once_.contains(path)) return;
      return read(load(path, line), path, line, depth + 1);
    }
    text_.refuse(line, fmt::format("cannot find {}; name its folder with the option -I", quoted));
  }

  Text load(const fs::path& path, int line) const {
    const std::ifstream file(path, std::ios::binary);
    if (!file) text_.refuse(line, fmt::format("cannot read {}", path.string()));
    std::ostringstream content;
    content << file.rdbuf();
    try {
      return tokenize(content.str());
    } catch (const CompileError& error) {
      fail<CompileError>("{}: {}", path.string(), error.what());
    }
  }

  Tokens expand(Tokens tokens) { return state_.macros_.expand(std::move(tokens), text_, expanded_bytes_); }

  /// Expands what has been read, before a directive changes its meaning.
  void flush() {
    Tokens tokens = expand(std::exchange(pending_, {}));
    for (size_t at = 0; at < tokens.size(); ++at) {
      Token& token = tokens[at];
      if (token == "_Pragma" && at + 3 < tokens.size() && tokens[at + 2].kind == Token::Kind::string) {
        const std::string& literal = tokens[at + 2].text;
        pragma(tokenize(literal.substr(1, literal.size() - 2)).tokens, token.line, {});
        at += 3;
        continue;
      }
      if (const int unroll = std::exchange(unroll_, -1); token.is_any("for while do")) token.unroll = unroll;
      if (state_.options_.single_precision_constants && is_double_literal(token)) token.text += 'f';
      text_.tokens.push_back(std::move(token));
    }
  }

  Preprocessor& state_;
  Text text_;
  Tokens pending_;
  int unroll_ = -1, includes_ = 0;
  int64_t expanded_bytes_ = 0;
};

Preprocessor::Preprocessor(Options options) : options_(std::move(options)) {
  static const auto* const predefined = [this] {
    run(prelude("predefined"));
    return new Macros(macros_);
  }();
  macros_ = *predefined;
  run(options_.directives);
}

Text Preprocessor::run(std::string_view source) { return Reader(*this).run(source); }

}  // namespace treadle::detail::c

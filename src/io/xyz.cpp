#include "core/fail.hpp"
#include "io/frames.hpp"
#include "io/text.hpp"

namespace treadle::io {
namespace {

using detail::excerpt;
using detail::HostFrame;
using detail::LineReader;

struct Columns {
  size_t name = 0, x = 1;
  /// Unless the comment says, the first atom does.
  std::optional<size_t> count;
};

/// Extended XYZ lists its columns in the comment, as in "Properties=id:I:1:species:S:1:pos:R:3".
Columns columns_of(const LineReader& comment) {
  constexpr std::string_view key = " PROPERTIES=";
  std::string text = " " + detail::upper_case(comment.line());
  std::ranges::replace(text, '\t', ' ');
  const size_t found = text.find(key);
  if (found == text.npos) return {};
  text.erase(0, text.find_first_not_of("\"' ", found + key.size()));
  text.resize(std::min(text.find_first_of("\"' "), text.size()));
  std::ranges::replace(text, ':', ' ');

  const std::vector<std::string_view> parts = detail::split_words(text);
  std::optional<size_t> name, x;
  size_t column = 0;
  for (size_t k = 0; k < parts.size(); k += 3) {
    const auto width = k + 2 < parts.size() ? detail::parse_count(parts[k + 2]) : std::nullopt;
    if (!width || *width > INT32_MAX) comment.fail("Properties must be a list of name:type:width");
    if (*width == 1 && (parts[k] == "SPECIES" || (parts[k] == "Z" && !name))) name = column;
    if (*width == 3 && parts[k] == "POS") x = column;
    column += *width;
  }
  if (!name || !x) comment.fail("Properties must have species:S:1 and pos:R:3");
  return {*name, *x, column};
}

/// Starts on the line of the count, and ends on that of the last atom.
HostFrame read_xyz_frame(LineReader& lines, int64_t count, DType dtype) {
  const std::string promise = fmt::format("line {} promises {} atoms", lines.line_number(), count);
  HostFrame frame;
  lines.next();
  frame.comment = detail::trim(lines.line());
  Columns columns = columns_of(lines);
  for (int64_t atom = 0; atom < count; ++atom) {
    if (!lines.next_not_blank()) {
      lines.fail(fmt::format(
          "the file ends after {} atoms, but {}; check the count, and that a comment line follows it", atom, promise));
    }
    const std::vector<std::string_view> words = detail::split_words(lines.line());
    if (words.size() < 4) {
      lines.fail(fmt::format("expected \"name x y z\", separated by blanks, but found {}; {}, and {} came so far",
                             excerpt(lines.line()), promise, atom));
    }
    if (!columns.count) columns.count = words.size();
    if (words.size() != *columns.count) {
      lines.fail(fmt::format("it has {} columns, but this frame has {}", words.size(), *columns.count));
    }
    frame.names.emplace_back(words[columns.name]);
    size_t column = columns.x;
    for (const char* axis : {"x", "y", "z"}) frame.positions.push_back(lines.real(words[column++], axis, dtype));
  }
  return frame;
}

}  // namespace

XyzFrame read_xyz(const std::filesystem::path& path, const ReadOptions& options) {
  LineReader lines("read_xyz", path);
  detail::FrameChooser frames(lines.file(), options);
  for (std::string doubt; lines.next_not_blank();) {
    const std::optional<int64_t> count = detail::parse_count(detail::trim(lines.line()));
    if (!count) lines.fail(fmt::format("expected the number of atoms, but found {}{}", excerpt(lines.line()), doubt));
    // Only the start of the next frame shows that the count of the last one was not too small.
    if (frames.is_done()) break;
    doubt = fmt::format("; the count of {} on line {} may be too small", *count, lines.line_number());
    frames.add(read_xyz_frame(lines, *count, options.dtype));
  }
  HostFrame frame = std::move(frames).chosen();
  const int64_t count = std::ssize(frame.names);
  return {detail::upload_reals(frame.positions, {count, 3}, options), std::move(frame.names), std::move(frame.comment)};
}

}  // namespace treadle::io

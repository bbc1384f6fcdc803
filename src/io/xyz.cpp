#include <algorithm>

#include "array/host_reals.hpp"
#include "core/fail.hpp"
#include "io/frames.hpp"
#include "io/numerals.hpp"
#include "io/rows.hpp"

namespace treadle::detail {
namespace {

using PropertyType = XyzProperty::Type;

void read_position(const LineReader& lines, const std::string_view* words, DType dtype, HostFrame& frame) {
  for (const std::string_view axis : {"x", "y", "z"}) frame.positions.push_back(lines.real(*words++, axis, dtype));
}

void read_property(const LineReader& lines, std::string_view word, DType dtype, XyzProperty& property) {
  const auto checked = [&](const auto& value, std::string_view kind) {
    if (!value) lines.fail(fmt::format("{} is {}, which is not {}", excerpt(property.name), excerpt(word), kind));
    return *value;
  };
  switch (property.type) {
    case PropertyType::string: return property.strings.push_back(std::string(word));
    case PropertyType::integer: return property.integers.push_back(checked(parse_integer(word), "a 64-bit integer"));
    case PropertyType::logical: return property.integers.push_back(checked(parse_logical(word), "T or F"));
    case PropertyType::real:
      // A force or an energy may well be NaN.
      const double value = checked(parse_real(word), "a number");
      property.reals.push_back(overflows(value, dtype) ? lines.real(word, excerpt(property.name), dtype) : value);
  }
}

void read_extended_atom(const LineReader& lines, const Cells& words, DType dtype, HostFrame& frame, size_t position) {
  const std::string_view* word = words.data();
  for (XyzProperty& property : frame.properties) {
    if (&property == &frame.properties[position]) {
      read_position(lines, word, dtype, frame);
    } else {
      for (int64_t k = 0; k < property.width; ++k) read_property(lines, word[k], dtype, property);
    }
    word += property.width;
  }
}

void read_plain_atom(const LineReader& lines, const Cells& words, DType dtype, HostFrame& frame) {
  if (words[0].find('.') != std::string_view::npos && parse_real(words[0])) {
    lines.fail(
        fmt::format("the name is {}, which looks like a coordinate; to read a file without names, set `skiprows` "
                    "to 2 in read_table or read_points",
                    excerpt(words[0])));
  }
  frame.names.emplace_back(words[0]);
  read_position(lines, &words[1], dtype, frame);
}

/// Leaves the properties that have no place of their own. Atomic numbers stand in for missing species.
void take_names(HostFrame& frame) {
  const auto named = [&](std::string_view names, PropertyType type) {
    return std::ranges::find_if(frame.properties, [&](const XyzProperty& property) {
      return property.width == 1 && property.type == type && is_one_of(property.name, names);
    });
  };
  if (const auto species = named("SPECIES", PropertyType::string); species != frame.properties.end()) {
    frame.names = std::move(species->strings);
    frame.properties.erase(species);
  } else if (const auto numbers = named("Z SPECIES", PropertyType::integer); numbers != frame.properties.end()) {
    for (const int64_t number : numbers->integers) frame.names.push_back(std::to_string(number));
  }
  std::erase_if(frame.properties, std::mem_fn(&XyzProperty::is_position));
}

/// Starts on the line of the count, and ends on that of the last atom.
HostFrame read_atoms(LineReader& lines, int64_t count, DType dtype) {
  const std::string promise = fmt::format("line {} promises {} atoms", lines.line_number(), count);
  HostFrame frame;
  lines.next();
  read_xyz_comment(lines, frame);
  const bool is_plain = frame.properties.empty();
  const size_t position = std::ranges::find_if(frame.properties, &XyzProperty::is_position) - frame.properties.begin();
  // Unless the comment says, the first atom does.
  size_t width = 0;
  for (const XyzProperty& property : frame.properties) width += property.width;

  Cells words;
  for (int64_t atom = 0; atom < count; ++atom) {
    if (!lines.next_not_blank()) {
      lines.fail(fmt::format(
          "the file ends after {} atoms, but {}; check the count, and that a comment line follows it", atom, promise));
    }
    split_cells(lines.line(), ' ', words);
    if (is_plain && words.size() > 4) {
      words.erase(std::find_if(words.begin() + 4, words.end(), [](auto word) { return word.starts_with('#'); }),
                  words.end());
    }
    if (words.size() < (is_plain ? 4 : 2)) {
      lines.fail(fmt::format("expected \"name x y z\", separated by blanks, but found {}; {}, and {} came so far",
                             excerpt(lines.line()), promise, atom));
    }
    if (width == 0) width = words.size();
    if (words.size() != width) {
      lines.fail(fmt::format("it has {} columns, but {} {}", words.size(),
                             is_plain ? "this frame has" : "Properties describes", width));
    }
    is_plain ? read_plain_atom(lines, words, dtype, frame) : read_extended_atom(lines, words, dtype, frame, position);
  }
  take_names(frame);
  return frame;
}

/// Between frames, lines that start with '#' are comments.
bool next_count_line(LineReader& lines) {
  while (lines.next_not_blank()) {
    if (!trim(lines.line()).starts_with('#')) return true;
  }
  return false;
}

Array upload_property(const XyzProperty& property, int64_t count, const io::ReadOptions& options) {
  const Shape shape = property.width == 1 ? Shape(count) : Shape({count, property.width});
  const std::vector<int64_t>& integers = property.integers;
  if (property.type == PropertyType::real) return upload_reals(property.reals, shape, options.dtype, options.device);
  if (property.type == PropertyType::integer) return asarray(integers.data(), shape, int64, options.device);
  return asarray(std::vector<uint8_t>(integers.begin(), integers.end()).data(), shape, bool_, options.device);
}

}  // namespace

HostFrame read_xyz_frame(LineReader& lines, const io::ReadOptions& options) {
  FrameChooser frames(lines.file(), options);
  for (std::string doubt; next_count_line(lines);) {
    const std::optional<int64_t> count = parse_count(trim(lines.line()));
    if (!count) lines.fail(fmt::format("expected the number of atoms, but found {}{}", excerpt(lines.line()), doubt));
    // Only the start of the next frame shows that the count of the last one was not too small.
    if (frames.is_done()) break;
    doubt = fmt::format("; the count of {} on line {} may be too small", *count, lines.line_number());
    frames.add(read_atoms(lines, *count, options.dtype));
  }
  return std::move(frames).chosen();
}

}  // namespace treadle::detail

namespace treadle::io {

XyzFrame read_xyz(const std::filesystem::path& path, const ReadOptions& options) {
  detail::LineReader lines("read_xyz", path);
  detail::HostFrame host = detail::read_xyz_frame(lines, options);
  const int64_t count = std::ssize(host.positions) / 3;
  XyzFrame frame{.positions = detail::upload_reals(host.positions, {count, 3}, options.dtype, options.device),
                 .names = std::move(host.names),
                 .comment = std::move(host.comment),
                 .cell = std::move(host.cell),
                 .origin = std::move(host.origin),
                 .pbc = std::move(host.pbc),
                 .info = std::move(host.info)};
  for (detail::XyzProperty& property : host.properties) {
    if (property.type == detail::PropertyType::string) {
      frame.labels[property.name] = std::move(property.strings);
    } else {
      frame.properties[property.name] = detail::upload_property(property, count, options);
    }
  }
  return frame;
}

}  // namespace treadle::io

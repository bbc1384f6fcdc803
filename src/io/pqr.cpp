#include <cmath>
#include <numbers>

#include "array/host_reals.hpp"
#include "core/fail.hpp"
#include "io/frames.hpp"
#include "io/numerals.hpp"
#include "io/text.hpp"

namespace treadle::detail {
namespace {

using Words = std::vector<std::string_view>;

/// PDB's records without atoms. Others are refused, since skipping a damaged ATOM line would lose its atom.
constexpr std::string_view ignored_records =
    "ANISOU AUTHOR CAVEAT CISPEP COMPND CONECT DBREF EXPDTA FORMUL HEADER HELIX HET HETNAM HETSYN HYDBND JRNL"
    " KEYWDS LINK MASTER MDLTYP MODRES MTRIX NUMMDL OBSLTE ORIGX REMARK REVDAT SCALE SEQADV SEQRES SHEET SIGATM SIGUIJ"
    " SITE SLTBRG SOURCE SPLIT SPRSDE SSBOND TER TITLE TURN TVECT USER";

struct AtomFields {
  std::string_view name;
  /// x, y, z, charge and radius.
  Words numbers;
};

/// Splits at blanks and before the minus sign of a number that fills its column, and drops a last element symbol.
Words split_fields(std::string_view text) {
  Words fields;
  for (std::string_view word : split_words(text)) {
    for (size_t k = 1; k < word.size(); ++k) {
      if (word[k] != '-' || !is_digit(word[k - 1]) || word.find('.') > k || word.find('.', k) == word.npos) continue;
      fields.push_back(word.substr(0, k));
      word.remove_prefix(std::exchange(k, 0));
    }
    fields.push_back(word);
  }
  const auto is_symbol = [](std::string_view word) { return is_letter(word[0]) && word.size() <= 2; };
  if (!fields.empty() && is_symbol(fields.back())) fields.pop_back();
  return fields;
}

/// Such as "12", "-3", "A1000" or "52B": a chain and an insertion code may touch it.
bool is_residue_number(std::string_view word) {
  if (is_letter(word.front())) word.remove_prefix(1);
  if (word.starts_with('-')) word.remove_prefix(1);
  if (!word.empty() && is_letter(word.back())) word.remove_suffix(1);
  return parse_count(word).has_value();
}

/// Reads "serial name residue [chain] number x y z charge radius". The residue number shows a missing or extra field.
std::optional<AtomFields> fields_by_blanks(std::string_view text) {
  const Words fields = split_fields(text);
  if (fields.size() != 9 && fields.size() != 10) return std::nullopt;
  if (!is_residue_number(fields[fields.size() - 6])) return std::nullopt;
  return AtomFields{fields[1], Words(fields.end() - 5, fields.end())};
}

bool has_points_at(std::string_view line, std::initializer_list<size_t> columns) {
  return std::ranges::all_of(columns, [&](size_t column) { return column <= line.size() && line[column - 1] == '.'; });
}

/// PDB has the name in columns 13-16 and the position in 31-54. Programs differ in where they put the rest.
std::optional<AtomFields> fields_by_columns(std::string_view line) {
  if (line.size() < 55 || !has_points_at(line, {35, 43, 51}) || line[29] != ' ' || is_digit(line[54])) {
    return std::nullopt;
  }
  const Words rest = split_fields(line.substr(54));
  if (rest.size() != 2) return std::nullopt;
  const auto columns = [&](size_t first, size_t width) { return trim(line.substr(first - 1, width)); };
  return AtomFields{columns(13, 4), {columns(31, 8), columns(39, 8), columns(47, 8), rest[0], rest[1]}};
}

/// Whether the line has PDB's occupancy, temperature factor and element, which would pass for a charge and a radius.
bool is_like_pdb(std::string_view line) {
  return line.size() >= 78 && has_points_at(line, {35, 43, 51, 58, 64}) && is_letter(line[77]) && line[55] != '-';
}

/// `rest` is the line after the name of its record.
void read_pqr_atom(const LineReader& lines, std::string_view rest, DType dtype, HostFrame& frame) {
  std::optional<AtomFields> fields = fields_by_blanks(rest);
  // A longer name may have run into the residue's.
  if (!fields || fields->name.size() > 4) {
    if (auto fixed = fields_by_columns(lines.line())) fields = std::move(fixed);
  }
  if (!fields) {
    lines.fail("expected \"ATOM serial name residue [chain] number x y z charge radius\", but found " +
               excerpt(lines.line()));
  }
  auto word = fields->numbers.begin();
  for (const char* axis : {"x", "y", "z"}) frame.positions.push_back(lines.real(*word++, axis, dtype));
  frame.charges.push_back(lines.real(*word++, "the charge", dtype));
  frame.radii.push_back(lines.real(*word, "the radius", dtype));
  if (frame.radii.back() < 0) lines.fail(fmt::format("the radius is {}; it cannot be negative", *word));
  frame.names.emplace_back(fields->name);
}

/// Reads three lengths and three angles. The first edge lies along x, and the second in the xy plane.
std::vector<std::vector<double>> read_crystal(const LineReader& lines) {
  const Words words = split_words(lines.line());
  if (words.size() < 7) lines.fail("expected \"CRYST1 a b c alpha beta gamma\", but found " + excerpt(lines.line()));
  const auto length = [&](int edge) { return lines.real(words[1 + edge], "a length of the cell", float64); };
  // The sine makes right angles exact.
  const auto cosine = [&](int edge) {
    return std::sin((90 - lines.real(words[4 + edge], "an angle of the cell", float64)) * std::numbers::pi / 180);
  };
  const double a = length(0), b = length(1), c = length(2);
  // These stand in where there is no crystal.
  if (a == b && b == c && (a == 0 || a == 1)) return {};
  const double sine = std::sqrt(1 - cosine(2) * cosine(2));
  const double x = cosine(1), y = (cosine(0) - x * cosine(2)) / sine, z = std::sqrt(1 - x * x - y * y);
  if (std::min({a, b, c}) < 0 || !(z > 0)) lines.fail("no cell has the lengths and angles in " + excerpt(lines.line()));
  return {{a, 0, 0}, {b * cosine(2), b * sine, 0}, {c * x, c * y, c * z}};
}

}  // namespace

HostFrame read_pqr_frame(LineReader& lines, const io::ReadOptions& options) {
  FrameChooser frames(lines.file(), options);
  HostFrame frame;
  std::vector<std::vector<double>> cell;
  bool all_like_pdb = true;
  const auto end_frame = [&] {
    if (frame.names.empty()) return;
    if (all_like_pdb) {
      lines.file().fail("it is a PDB file, with occupancies where the charges belong; convert it with pdb2pqr");
    }
    frame.cell = cell;
    frames.add(std::exchange(frame, {}));
  };
  while (!frames.is_done() && lines.next_not_blank()) {
    // A serial number may touch the name of its record.
    const std::string_view line = trim(lines.line());
    const std::string record = upper_case({line.begin(), std::ranges::find_if_not(line, is_letter)});
    if (record == "ATOM" || record == "HETATM") {
      read_pqr_atom(lines, line.substr(record.size()), options.dtype, frame);
      all_like_pdb &= is_like_pdb(lines.line());
    } else if (record == "MODEL" || record == "ENDMDL" || record == "END") {
      end_frame();
    } else if (record == "CRYST") {
      cell = read_crystal(lines);
    } else if (line[0] != '#' && !is_one_of(record, ignored_records)) {
      lines.fail(excerpt(line) + " is no PQR record; if it is a comment, start it with REMARK");
    }
  }
  end_frame();
  return std::move(frames).chosen();
}

}  // namespace treadle::detail

namespace treadle::io {

PqrFrame read_pqr(const std::filesystem::path& path, const ReadOptions& options) {
  detail::LineReader lines("read_pqr", path);
  detail::HostFrame frame = detail::read_pqr_frame(lines, options);
  const int64_t count = std::ssize(frame.names);
  return {detail::upload_reals(frame.positions, {count, 3}, options.dtype, options.device),
          detail::upload_reals(frame.charges, count, options.dtype, options.device),
          detail::upload_reals(frame.radii, count, options.dtype, options.device), std::move(frame.names),
          std::move(frame.cell)};
}

}  // namespace treadle::io

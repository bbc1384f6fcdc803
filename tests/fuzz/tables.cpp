#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "fuzz/targets.hpp"
#include "treadle/io/atoms.hpp"
#include "treadle/io/points.hpp"

namespace treadle::test::fuzz {
namespace {

/// Pairs of a letter and a value. As a number, "0" is -2, so that "f1" asks for the last frame and "f2" for the first.
io::PointsOptions options_of(std::string_view letters) {
  io::PointsOptions options;
  io::Dialect& dialect = options.dialect;
  for (; letters.size() > 1; letters.remove_prefix(2)) {
    const char value = letters[1];
    const int64_t number = value - '2';
    const io::Column column = std::isdigit(static_cast<uint8_t>(value)) ? io::Column(number) : std::string(1, value);
    switch (letters[0]) {
      case 'd': dialect.delimiter = value; break;
      case 'p': dialect.decimal = value; break;
      case 'h': dialect.header = value == 'y'; break;
      case 's': dialect.skiprows = number; break;
      case 'm': dialect.max_rows = number; break;
      case 'c': options.columns.push_back(column); break;
      case 'q': options.charges = column; break;
      case 'r': options.radii = column; break;
      case 'f': options.frame = number; break;
      case 't': options.dtype = float32; break;
    }
  }
  return options;
}

std::vector<double> reals_of(const Array& array) {
  if (array.dtype() == float64) return array.to_vector<double>();
  const std::vector<float> values = array.to_vector<float>();
  return {values.begin(), values.end()};
}

bool are_finite(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

void check_points(const io::Points& points) {
  const int64_t count = points.positions.shape(0), ndim = points.positions.shape(1);
  require((ndim == 2 || ndim == 3) && are_finite(reals_of(points.positions)), "points are finite, in 2 or 3 axes");
  for (const std::optional<Array>& values : {points.charges, points.radii}) {
    require(!values || (values->size() == count && are_finite(reals_of(*values))), "each point has a finite value");
  }
  require(points.names.empty() || std::ssize(points.names) == count, "each point or none has a name");
  require(std::ranges::all_of(points.cell, are_finite) && are_finite(points.origin), "the cell is finite");
}

/// Writes the numbers as plain CSV, which must give the same table.
void check_table(const io::Table& table) {
  const std::vector<double> values = reals_of(table.values);
  const size_t width = table.values.shape(1);
  require(table.names.size() == width && table.units.size() == width, "each column has a name and a unit");
  if (values.empty()) return;
  std::string text;
  for (size_t k = 0; k < values.size(); ++k) text += fmt::format("{:.17e}{}", values[k], (k + 1) % width ? ',' : '\n');
  const Array again = io::read_table(scratch_file("plain", text), {.dialect = {.delimiter = ','}}).values;
  const auto is_same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  require(again.shape() == table.values.shape() && std::ranges::equal(reals_of(again), values, is_same),
          "a table can be written and read again");
}

void check_xyz(const io::XyzFrame& frame) {
  const int64_t count = frame.positions.shape(0);
  require(frame.names.empty() || std::ssize(frame.names) == count, "each atom or none has a name");
  for (const auto& [name, values] : frame.properties) require(values.shape(0) == count, "each atom has each property");
  for (const auto& [name, labels] : frame.labels) require(std::ssize(labels) >= count, "each atom has each label");
}

}  // namespace

bool tables(std::string_view input) {
  io::PointsOptions options;
  if (const size_t end = input.find('\n'); input.starts_with('$') && end != input.npos) {
    options = options_of(input.substr(1, end - 1));
    input.remove_prefix(end + 1);
  }
  const std::filesystem::path path = scratch_file("input", input);
  const io::ReadOptions atoms{options.dtype, options.frame};

  std::optional<io::Points> points;
  std::optional<io::Table> table;
  std::optional<io::XyzFrame> xyz;
  std::optional<io::PqrFrame> pqr;
  accepts<FileError, ValueError>([&] { points = io::read_points(path, options); });
  accepts<FileError, ValueError>([&] {
    table = io::read_table(path, {options.columns, options.dialect, options.dtype});
  });
  accepts<FileError>([&] { xyz = io::read_xyz(path, atoms); });
  accepts<FileError>([&] { pqr = io::read_pqr(path, atoms); });

  if (points) check_points(*points);
  if (table) check_table(*table);
  if (xyz) check_xyz(*xyz);
  if (pqr) check_points({pqr->positions, pqr->charges, pqr->radii, pqr->names, pqr->cell});
  return points || xyz || pqr;
}

}  // namespace treadle::test::fuzz

#include "treadle/io/points.hpp"

#include <algorithm>
#include <cstring>

#include "array/host_reals.hpp"
#include "core/fail.hpp"
#include "io/frames.hpp"
#include "io/npy_host.hpp"
#include "io/point_columns.hpp"
#include "io/table_reader.hpp"

namespace treadle::detail {
namespace {

using io::Format;
using io::PointsOptions;

/// What any format gives. A file without points still tells whether it has charges and radii.
struct HostPoints {
  HostFrame frame;
  int64_t ndim = 3;
  bool has_charges = false, has_radii = false;
};

bool is_atom_record(std::string_view line) {
  const std::string_view record(line.begin(), std::ranges::find_if_not(line, is_letter));
  const std::string_view serial = trim(line.substr(record.size()));
  return is_one_of(record, "ATOM HETATM") && !serial.empty() && is_digit(serial[0]) && split_words(serial).size() >= 6;
}

/// Names say little: an .xyz file is often a bare table, and a pipe has no suffix.
Format format_of_text(std::string_view text, const std::filesystem::path& path, const io::Dialect& dialect) {
  if (text.starts_with("\x93NUMPY")) return Format::npy;
  const std::string suffix = path.extension();
  if (is_one_of(suffix, ".NPY")) return Format::npy;
  if (dialect != io::Dialect()) return Format::table;
  if (is_one_of(suffix, ".PQR .PDB")) return Format::pqr;
  for (int row = 0; row < 1000 && !text.empty();) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
    const std::string_view line = trim(text.substr(0, end + (text[end] != '\r' && text[end] != '\n')));
    text.remove_prefix(end + 1);
    if (line.empty() || line[0] == '#') continue;
    if (row == 0 && parse_count(line) && !is_one_of(suffix, ".CSV .TSV")) return Format::xyz;
    if (row < 10 && has_xyz_key(line)) return Format::xyz;
    if (is_atom_record(line)) return Format::pqr;
    ++row;
  }
  return Format::table;
}

void refuse_unused_options(const File& file, Format format, const PointsOptions& options) {
  constexpr const char* kinds[] = {"a .npy file", "an XYZ file", "a PQR file", "a table"};
  const auto refuse_if = [&](bool is_unused, std::string_view option) {
    if (is_unused)
      fail<ValueError>("{}: it is read as {}, which has no use for {}", file.label(), kinds[static_cast<int>(format)],
                       option);
  };
  const bool has_frames = format == Format::xyz || format == Format::pqr;
  refuse_if(has_frames && !options.columns.empty(), "`columns`");
  refuse_if(format == Format::pqr && (options.charges || options.radii), "`charges` or `radii`");
  refuse_if(!has_frames && options.frame.value_or(0) != 0 && options.frame != -1, "`frame`");
  refuse_if(format != Format::table && options.dialect != io::Dialect(),
            "`delimiter`, `decimal`, `header`, `skiprows` or `max_rows`");
}

void require_finite(const File& file, const std::vector<double>& values, size_t width, std::string_view what,
                    DType dtype) {
  const auto bad =
      std::ranges::find_if(values, [&](double value) { return !std::isfinite(value) || overflows(value, dtype); });
  if (bad == values.end()) return;
  file.fail(fmt::format("{} of point {} (from 0) is {}, which is not finite as a {}", what,
                        (bad - values.begin()) / width, *bad, dtype));
}

HostPoints table_points(LineReader& lines, const PointsOptions& options) {
  TableReader reader(lines, options.dialect);
  const File& file = lines.file();
  std::vector<Heading> headings = reader.layout().headings;
  const bool names_columns = !options.columns.empty() && options.columns[0].index() == 1;
  if (reader.layout().is_header_a_comment && !describes_points(headings) && !names_columns) {
    for (Heading& heading : headings) heading.name = heading.text = "";
  }
  const std::vector<size_t> axes = coordinate_columns(file, headings, options);
  if (options.columns.empty() && headings[axes[0]].name.empty() && reader.counts_rows(axes[0])) {
    file.fail(fmt::format("{} may be x, or may number the rows; choose the coordinates with `columns`",
                          describe_column(headings, axes[0])));
  }
  const auto charges = charge_column(file, headings, options), radii = radius_column(file, headings, options);
  const auto names = name_column(headings);
  TableReader::Request request{{{axes}, {}, {}}, options.dtype, true, names};
  if (charges) request.groups[1].columns = {*charges};
  if (radii) request.groups[2].columns = {*radii};
  reader.read(request);
  const auto has_label = [&](std::string_view label) { return std::ranges::count(request.labels, label) > 0; };
  if (options.columns.empty() && has_label("v") && (has_label("f") || has_label("vn")))
    file.fail("it seems to be a Wavefront mesh, whose faces and normals are not points; keep only the lines of `v`");
  return {{std::move(request.groups[0].values), std::move(request.groups[1].values),
           std::move(request.groups[2].values), std::move(request.labels)},
          std::ssize(axes),
          charges.has_value(),
          radii.has_value()};
}

HostPoints xyz_points(LineReader& lines, const PointsOptions& options) {
  HostPoints points{read_xyz_frame(lines, {options.dtype, options.frame, options.device})};
  HostFrame& frame = points.frame;
  std::erase_if(frame.properties, [](const XyzProperty& property) {
    return property.width > 1 || property.type == XyzProperty::Type::string;
  });
  std::vector<Heading> headings;
  for (const XyzProperty& property : frame.properties) headings.push_back({property.name});
  for (const std::optional<io::Column>& given : {options.charges, options.radii}) {
    if (given && (given->index() == 0 || headings.empty())) {
      lines.file().fail(
          "`charges` and `radii` need the name of a property of extended XYZ; to choose plain columns, "
          "set `skiprows` to 2, which reads the file as a table");
    }
  }
  const auto take = [&](std::optional<size_t> column, std::vector<double>& values) {
    if (!column) return false;
    const XyzProperty& property = frame.properties[*column];
    values = property.reals;
    values.insert(values.end(), property.integers.begin(), property.integers.end());
    require_finite(lines.file(), values, 1, excerpt(property.name), options.dtype);
    return true;
  };
  points.has_charges = take(charge_column(lines.file(), headings, options), frame.charges);
  points.has_radii = take(radius_column(lines.file(), headings, options), frame.radii);
  return points;
}

/// A column of a matrix, or a field of structs.
struct StridedColumn {
  DType dtype;
  int64_t offset, stride;
};

template <class... Types>
void copy_column(const HostNpy& array, const StridedColumn& column, double* to, size_t step) {
  const auto copy = [&]<class T>(T value) {
    for (int64_t row = 0, rows = array.shape[0]; row < rows; ++row) {
      std::memcpy(&value, array.bytes.data() + column.offset + row * column.stride, sizeof value);
      to[row * step] = static_cast<double>(value);
    }
  };
  ((column.dtype == dtype_of<Types>() ? copy(Types()) : void()), ...);
}

HostPoints npy_points(const std::filesystem::path& path, const PointsOptions& options) {
  constexpr int64_t max_columns = 1 << 16;
  InputFile file("read_points", path);
  const HostNpy array = load_on_host(file);
  const int64_t size = array.dtype.size();
  const auto is_real = [](DType dtype) { return dtype.is_integer() || dtype.kind() == Kind::real; };
  const bool is_matrix = is_real(array.dtype) && array.shape.size() == 2 && array.shape[1] <= max_columns;
  if (!is_matrix && (array.dtype.kind() != Kind::record || array.shape.size() != 1)) {
    file.fail(fmt::format(
        "it holds {} of shape {}; points are real numbers of shape (n, 2) or (n, 3), or structs with x, y and z",
        array.dtype, array.shape));
  }
  const int64_t rows = array.shape[0], width = is_matrix ? array.shape[1] : 0;
  std::vector<Heading> headings(width);
  std::vector<StridedColumn> columns;
  for (int64_t k = 0; k < width; ++k) {
    columns.push_back({array.dtype, k * size * (array.is_fortran ? rows : 1), size * (array.is_fortran ? 1 : width)});
  }
  for (const Field& field : array.dtype.fields()) {
    headings.push_back({.name = field.name, .has_numbers = is_real(field.dtype)});
    columns.push_back({field.dtype, field.offset, size});
  }
  const auto gather = [&](const std::vector<size_t>& chosen, std::string_view what) {
    std::vector<double> values(rows * chosen.size());
    for (size_t k = 0; k < chosen.size() && rows > 0; ++k) {
      if (!headings[chosen[k]].has_numbers) file.fail(describe_column(headings, chosen[k]) + " is not one real number");
      copy_column<double, float, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t>(
          array, columns[chosen[k]], &values[k], chosen.size());
    }
    require_finite(file, values, chosen.size(), what, options.dtype);
    return values;
  };
  const std::vector<size_t> axes = coordinate_columns(file, headings, options);
  const auto charges = charge_column(file, headings, options), radii = radius_column(file, headings, options);
  HostPoints points{{gather(axes, "a coordinate")}, std::ssize(axes), charges.has_value(), radii.has_value()};
  if (charges) points.frame.charges = gather({*charges}, "the charge");
  if (radii) points.frame.radii = gather({*radii}, "the radius");
  return points;
}

HostPoints read_host_points(const std::filesystem::path& path, const PointsOptions& options) {
  LineReader lines("read_points", path);
  require_real_dtype(lines.file(), options.dtype);
  if (const size_t count = options.columns.size(); count == 1 || count > 3) {
    fail<ValueError>("{}: `columns` must name two or three coordinates, not {}", lines.file().label(), count);
  }
  const Format format = options.format ? *options.format : format_of_text(lines.preview(), path, options.dialect);
  refuse_unused_options(lines.file(), format, options);
  if (format == Format::table) return table_points(lines, options);
  if (format == Format::xyz) return xyz_points(lines, options);
  if (format == Format::pqr)
    return {read_pqr_frame(lines, {options.dtype, options.frame, options.device}), 3, true, true};
  // Opening a pipe again would find it read, or wait for ever.
  lines.file().remaining();
  return npy_points(path, options);
}

}  // namespace
}  // namespace treadle::detail

namespace treadle::io {

Points read_points(const std::filesystem::path& path, const PointsOptions& options) {
  auto [frame, ndim, has_charges, has_radii] = detail::read_host_points(path, options);
  const int64_t count = std::ssize(frame.positions) / ndim;
  const auto upload = [&](const std::vector<double>& values, const Shape& shape) {
    return detail::upload_reals(values, shape, options.dtype, options.device);
  };
  frame.origin.resize(ndim);
  frame.pbc.resize(ndim);
  return {upload(frame.positions, {count, ndim}),
          has_charges ? std::optional(upload(frame.charges, count)) : std::nullopt,
          has_radii ? std::optional(upload(frame.radii, count)) : std::nullopt,
          std::move(frame.names),
          std::move(frame.cell),
          std::move(frame.origin),
          std::move(frame.pbc)};
}

}  // namespace treadle::io

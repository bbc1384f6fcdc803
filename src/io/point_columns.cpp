#include "io/point_columns.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace treadle::detail {
namespace {

constexpr std::string_view charge_names = "Q CHARGE CHARGES INITIAL_CHARGES PARTIAL_CHARGE PARTIAL_CHARGES";
/// An "r" is as often a distance.
constexpr std::string_view radius_names = "RADIUS RADII";
constexpr std::string_view label_names = "NAME SPECIES ELEMENT SYMBOL ATOM LABEL";

template <class Predicate>
std::vector<size_t> columns_where(std::span<const Heading> headings, const Predicate& holds) {
  std::vector<size_t> columns;
  for (size_t column = 0; column < headings.size(); ++column) {
    if (holds(headings[column])) columns.push_back(column);
  }
  return columns;
}

std::optional<size_t> only_column(const File& file, std::span<const Heading> headings, const std::vector<size_t>& found,
                                  std::string_view what, std::string_view option) {
  if (found.size() > 1) {
    file.fail(fmt::format("both {} and {} may be {}; choose with `{}`", describe_column(headings, found[0]),
                          describe_column(headings, found[1]), what, option));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::optional<size_t> column_among(const File& file, std::span<const Heading> headings,
                                   const std::optional<io::Column>& given, std::string_view names,
                                   std::string_view option) {
  if (given) return find_column(file, headings, *given);
  const auto found =
      columns_where(headings, [&](const Heading& h) { return h.has_numbers && is_one_of(h.name, names); });
  return only_column(file, headings, found, fmt::format("the {}", option), option);
}

/// A plain "x" goes before a name like "pos x".
std::optional<size_t> axis_column(const File& file, std::span<const Heading> headings, char axis) {
  const std::string name(1, axis), lower(1, static_cast<char>(axis - 'A' + 'a'));
  // Beside "z", "Z" is the atomic number.
  auto found = columns_where(headings, [&](const Heading& h) { return h.name == lower; });
  if (found.empty()) found = columns_where(headings, [&](const Heading& h) { return h.name == name; });
  if (found.empty()) found = columns_where(headings, [&](const Heading& h) { return axis_named(h.name) == axis; });
  return only_column(file, headings, found, lower, "columns");
}

bool may_be_third_axis(const Heading& heading) {
  const std::string name = upper_case(heading.name);
  return heading.has_numbers &&
         (name.starts_with('Z') || name.ends_with('Z') || is_one_of(name, "HEIGHT DEPTH ELEVATION ALTITUDE"));
}

std::vector<size_t> named_axes(const File& file, std::span<const Heading> headings) {
  const auto x = axis_column(file, headings, 'X'), y = axis_column(file, headings, 'Y'),
             z = axis_column(file, headings, 'Z');
  if (!x || !y) {
    file.fail(fmt::format("no column is named {}; choose the coordinates with `columns`, from {}", x ? "y" : "x",
                          describe_columns(headings)));
  }
  std::vector<size_t> columns = {*x, *y};
  if (z) columns.push_back(*z);
  for (size_t column = 0; !z && column < headings.size(); ++column) {
    const Heading& heading = headings[column];
    if (!may_be_third_axis(heading) && !(column > *y && heading.has_numbers && heading.name.empty())) continue;
    file.fail(fmt::format("no column is named z, but {} may be meant; choose the coordinates with `columns`",
                          describe_column(headings, column)));
  }
  for (const size_t column : columns) {
    const std::string &first = headings[*x].unit, &unit = headings[column].unit;
    if (first.empty() || unit.empty() || unit == first) continue;
    file.fail(fmt::format("x is in {}, but {} is in {}; convert it, or name the `columns` to take them as they are",
                          excerpt(first), describe_column(headings, column), excerpt(unit)));
  }
  return columns;
}

}  // namespace

std::vector<size_t> coordinate_columns(const File& file, std::span<const Heading> headings,
                                       const io::PointsOptions& options) {
  std::vector<size_t> columns;
  for (const io::Column& given : options.columns) {
    const size_t column = find_column(file, headings, given);
    if (std::ranges::count(columns, column) > 0)
      file.fail(fmt::format("`columns` has {} twice", describe_column(headings, column)));
    columns.push_back(column);
  }
  if (!columns.empty()) return columns;
  if (!std::ranges::all_of(headings, &std::string::empty, &Heading::name)) return named_axes(file, headings);

  columns = columns_where(headings, [](const Heading& heading) { return heading.has_numbers; });
  for (const std::optional<io::Column>& other : {options.charges, options.radii}) {
    if (other) std::erase(columns, find_column(file, headings, *other));
  }
  if (columns.size() < 2)
    file.fail("points need two or three columns of numbers, but it has " + std::to_string(columns.size()));
  if (columns.size() > 3) {
    file.fail(fmt::format(
        "it has {} columns of numbers, without names; choose the coordinates with `columns`, by their positions from 0",
        columns.size()));
  }
  return columns;
}

std::optional<size_t> charge_column(const File& file, std::span<const Heading> headings,
                                    const io::PointsOptions& options) {
  return column_among(file, headings, options.charges, charge_names, "charges");
}

std::optional<size_t> radius_column(const File& file, std::span<const Heading> headings,
                                    const io::PointsOptions& options) {
  return column_among(file, headings, options.radii, radius_names, "radii");
}

std::optional<size_t> name_column(std::span<const Heading> headings) {
  const auto found = columns_where(headings, [](const Heading& heading) {
    return heading.name.empty() ? heading.has_labels : is_one_of(heading.name, label_names);
  });
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

bool describes_points(std::span<const Heading> headings) {
  return std::ranges::any_of(headings, [](const Heading& heading) {
    const std::string& name = heading.name;
    return axis_named(name) != '\0' || is_one_of(name, charge_names) || is_one_of(name, radius_names) ||
           is_one_of(name, "ID INDEX T TIME STEP");
  });
}

}  // namespace treadle::detail

#pragma once

#include "io/headings.hpp"
#include "treadle/io/points.hpp"

// Which columns hold what a point has. Each throws FileError where the names leave room for doubt.
namespace treadle::detail {

/// Two or three columns.
std::vector<size_t> coordinate_columns(const File& file, std::span<const Heading> headings,
                                       const io::PointsOptions& options);
std::optional<size_t> charge_column(const File& file, std::span<const Heading> headings,
                                    const io::PointsOptions& options);
std::optional<size_t> radius_column(const File& file, std::span<const Heading> headings,
                                    const io::PointsOptions& options);
std::optional<size_t> name_column(std::span<const Heading> headings);

/// Whether any of the names is one that a table of points would have.
bool describes_points(std::span<const Heading> headings);

}  // namespace treadle::detail

#include <fmt/format.h>

#include <numeric>

#include "core/fail.hpp"
#include "pairs_file.hpp"
#include "points_file.hpp"
#include "printing.hpp"

namespace treadle::cli {
namespace {

using particles::Boundary;
using Edges = std::vector<std::vector<double>>;

struct NeighborsRequest {
  PointsFile input;
  Option::Text radius, output, pbc;
  Option::List cell;
  bool has_both_orders = false, has_distances = false;
};

/// One length, one for each axis, or the edges one after another.
Edges edges_from(const Option::List& words, size_t ndim) {
  const bool is_box = words.size() == 1 || words.size() == ndim;
  if (!is_box && words.size() != ndim * ndim) {
    detail::fail<ValueError>("--cell has {} numbers, but points in {} dimensions need 1, {} or {}", words.size(), ndim,
                             ndim, ndim * ndim);
  }
  Edges edges(ndim, std::vector<double>(ndim));
  for (size_t k = 0; k < (is_box ? ndim : words.size()); ++k) {
    const double number = real_option("--cell", words[k % words.size()]);
    if (is_box && number < 0) detail::fail<ValueError>("--cell has the length {}; it must not be negative", number);
    edges[is_box ? k : k / ndim][k % ndim] = number;
  }
  return edges;
}

std::vector<bool> periodic_axes(const std::string& letters, size_t ndim) {
  if (letters.size() != ndim || letters.find_first_not_of("TFtf") != std::string::npos)
    detail::fail<UsageError>("--pbc is \"{}\"; it needs T or F for each of the {} axes", letters, ndim);
  std::vector<bool> pbc;
  for (const char letter : letters) pbc.push_back(letter == 'T' || letter == 't');
  return pbc;
}

/// The options take the place of what the file says. Open space needs no cell.
std::optional<particles::Cell> periodic_cell(const NeighborsRequest& request, const io::Points& points) {
  const size_t ndim = points.positions.shape(1);
  const Edges edges = request.cell.empty() ? points.cell : edges_from(request.cell, ndim);
  std::vector<bool> pbc = points.pbc;
  if (!request.cell.empty() && std::ranges::count(pbc, true) == 0) pbc.assign(ndim, true);
  if (request.pbc) pbc = periodic_axes(*request.pbc, ndim);
  if (std::ranges::count(pbc, true) == 0) return std::nullopt;
  if (edges.empty())
    detail::fail<ValueError>("{} has no cell for periodic axes; give --cell", request.input.path().string());

  std::vector<Boundary> boundaries;
  boundaries.reserve(ndim);
  for (const bool is_periodic : pbc) boundaries.push_back(is_periodic ? Boundary::periodic : Boundary::open);
  return particles::Cell(edges, boundaries, points.origin);
}

std::string describe_cell(const std::optional<particles::Cell>& cell) {
  if (!cell) return "none; the space is open";
  std::vector<std::string> edges;
  std::string pbc;
  for (int axis = 0; axis < cell->ndim(); ++axis) {
    const double* edge = cell->vector(axis).data();
    edges.push_back(cell->is_box() ? fmt::format("{}", edge[axis])
                                   : fmt::format("({})", fmt::join(edge, edge + cell->ndim(), ", ")));
    pbc += cell->boundary(axis) == Boundary::periodic ? 'T' : 'F';
  }
  return fmt::format("{}, pbc {}", fmt::join(edges, " x "), pbc);
}

void print_neighbor_summary(const Array& points, const std::string& cell, double radius, const Array& all_counts) {
  const auto counts = all_counts.to_vector<int64_t>();
  const int64_t total = std::reduce(counts.begin(), counts.end());
  std::vector<std::vector<std::string>> rows = {
      {"points",
       fmt::format("{} in {}-D, as {} on {}", counts.size(), points.shape(1), points.dtype(), points.device().id())},
      {"cell", cell},
      {"radius", fmt::format("{}", radius)},
      {"pairs", std::to_string(total / 2)}};
  if (!counts.empty()) {
    const auto [least, most] = std::ranges::minmax(counts);
    const double mean = static_cast<double>(total) / static_cast<double>(counts.size());
    rows.push_back({"neighbors", fmt::format("{} to {} for each point, {:.2f} on average", least, most, mean)});
    rows.push_back({"isolated", std::to_string(std::ranges::count(counts, 0))});
  }
  print_aligned(rows);
}

void find_neighbors(const NeighborsRequest& request) {
  const double radius = real_option("--radius", request.radius.value_or(""));
  if (radius < 0) detail::fail<UsageError>("--radius is {}; it must not be negative", radius);
  if (!request.output && (request.has_both_orders || request.has_distances))
    detail::fail<UsageError>("{} needs --output", request.has_distances ? "--distances" : "--both");
  const io::PointsOptions reading = request.input.options();
  std::optional<ResultFile> output;
  if (request.output) {
    protect_input(request.input.path(), *request.output);
    output.emplace(*request.output);
  }

  const io::Points points = io::read_points(request.input.path(), reading);
  const std::optional<particles::Cell> cell = periodic_cell(request, points);
  const particles::NeighborSearch search(points.positions, radius, {.cell = cell});
  if (output) {
    save_pairs(*output, search.list({.include_self = false,
                                     .half = !request.has_both_orders,
                                     .sorted = true,
                                     .shifts = cell.has_value(),
                                     .distances = request.has_distances}));
  }
  if (request.output != "-")
    print_neighbor_summary(points.positions, describe_cell(cell), radius, search.count({.include_self = false}));
}

}  // namespace

Command neighbors_command() {
  const auto request = std::make_shared<NeighborsRequest>();
  Command command{
      .name = "neighbors",
      .summary = "Find the pairs of points that are closer than a radius",
      .notes = "Points are numbered from 0. A pair's separation is x[j] - x[i] plus its shifts times the cell's edges.",
      .options = {{"-r,--radius", "R", &request->radius, "The radius, in the file's units", true},
                  {"--cell", "L,...", &request->cell, "A periodic cell: one length, one for each axis, or all edges"},
                  {"--pbc", "TTF", &request->pbc, "For each of the cell's axes, whether it is periodic"},
                  {"-o,--output", "PATH", &request->output, "Write the pairs to .npy or .csv; - prints only the CSV"},
                  {"--distances", "", &request->has_distances, "Write each pair's distance too"},
                  {"--both", "", &request->has_both_orders, "Write each pair in both orders"}},
      .run = [request] { find_neighbors(*request); }};
  request->input.declare(command.options);
  return command;
}

}  // namespace treadle::cli

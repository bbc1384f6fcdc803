#include "brute_force.hpp"

#include <algorithm>

namespace treadle::test {
namespace {

using particles::Cell;

Array array_of(const std::vector<double>& numbers, DType dtype) {
  return dtype == float64 ? asarray(numbers) : asarray(std::vector<float>(numbers.begin(), numbers.end()));
}

/// The shifts along an axis that could bring two points within a radius.
std::pair<int, int> shift_range(const Cell* cell, int axis, const double* from, const double* to, double radius) {
  if (cell == nullptr || axis >= cell->ndim() || cell->boundary(axis) != particles::Boundary::periodic) return {0, 0};
  double fraction = 0;
  for (int k = 0; k < cell->ndim(); ++k) fraction += (from[k] - to[k]) * cell->reciprocal(axis)[k];
  const double reach = radius / cell->height(axis) + 0.01;
  return {static_cast<int>(std::ceil(fraction - reach)), static_cast<int>(std::floor(fraction + reach))};
}

/// Each step passes through a volatile, which keeps the compiler from fusing it with the next.
template <class Real>
bool is_within(const Cell* cell, int ndim, const double* from, const double* to, const Edge& edge, double radius) {
  const auto rounded = [](double number) {
    const volatile auto kept = static_cast<Real>(number);
    return Real(kept);
  };
  Real sum = 0;
  for (int k = 0; k < ndim; ++k) {
    Real translation = 0;
    for (int axis = 0; axis < ndim && cell != nullptr; ++axis)
      translation += rounded(static_cast<Real>(edge[2 + axis]) * rounded(cell->vector(axis)[k]));
    const Real separation = (rounded(to[k]) - rounded(from[k])) + translation;
    sum += rounded(separation * separation);
  }
  return sum < rounded(rounded(radius) * rounded(radius));
}

double radius_of_pair(const Swarm& from, int64_t i, const Swarm& to, int64_t j, particles::RadiusRule rule) {
  const double own = from.radii.empty() ? from.radius : from.radii[i],
               other = to.radii.empty() ? to.radius : to.radii[j];
  if (rule == particles::RadiusRule::max) return std::max(own, other);
  return rule == particles::RadiusRule::gather ? own : other;
}

}  // namespace

Array Swarm::points() const { return array_of(x, dtype).reshape({size(), ndim}); }

particles::Radius Swarm::radius_argument() const {
  return radii.empty() ? particles::Radius(radius) : array_of(radii, dtype);
}

std::optional<Array> Swarm::systems_argument() const {
  return systems.empty() ? std::nullopt : std::optional(asarray(systems));
}

particles::SearchOptions Swarm::options() const {
  if (cells.size() == 1) return {.cell = cells[0], .systems = systems_argument()};
  return {.systems = systems_argument(), .cells = cells};
}

std::vector<double> scattered(int64_t count, double low, double high, unsigned seed, int steps) {
  std::vector<double> numbers = random_numbers<double>(count, low, high, seed);
  for (double& number : numbers) number = static_cast<float>(steps > 0 ? std::floor(number * steps) / steps : number);
  return numbers;
}

std::vector<Edge> brute_force(const Swarm& sources, const particles::NeighborOptions& options, const Swarm* queries) {
  const Swarm& asking = queries != nullptr ? *queries : sources;
  const auto within = sources.dtype == float32 ? is_within<float> : is_within<double>;
  std::vector<Edge> edges;
  for (int64_t pair = 0; pair < asking.size() * sources.size(); ++pair) {
    const int64_t i = pair / sources.size(), j = pair % sources.size();
    if (!sources.systems.empty() && asking.systems[i] != sources.systems[j]) continue;
    const Cell* cell = sources.cells.size() > 1 ? &sources.cells[sources.systems[j]] : sources.cells.data();
    const double *from = &asking.x[i * sources.ndim], *to = &sources.x[j * sources.ndim];
    const double radius = radius_of_pair(asking, i, sources, j, options.rule);
    const auto along = [&](int axis) { return shift_range(cell, axis, from, to, radius); };
    for (auto [a, last_a] = along(0); a <= last_a; ++a) {
      for (auto [b, last_b] = along(1); b <= last_b; ++b) {
        for (auto [c, last_c] = along(2); c <= last_c; ++c) {
          const Edge edge{i, j, a, b, c}, self{i, i};
          const bool is_left_out =
              queries == nullptr && (edge == self ? !options.include_self : options.half && edge < self);
          if (!is_left_out && within(cell, sources.ndim, from, to, edge, radius)) edges.push_back(edge);
        }
      }
    }
  }
  return edges;
}

std::vector<Edge> edges_of(const particles::NeighborList& list) {
  const auto starts = list.starts.to_vector<int64_t>();
  const auto indices = list.indices.to_vector<int32_t>();
  const auto shifts = list.shifts ? list.shifts->to_vector<int32_t>() : std::vector<int32_t>();
  const int64_t ndim = list.shifts ? list.shifts->shape(1) : 0;
  std::vector<Edge> edges;
  for (int64_t i = 0; i + 1 < std::ssize(starts); ++i) {
    for (int64_t at = starts[i]; at < starts[i + 1]; ++at) {
      Edge& edge = edges.emplace_back(Edge{i, indices.at(at)});
      for (int64_t k = 0; k < ndim; ++k) edge[2 + k] = shifts[at * ndim + k];
    }
  }
  return edges;
}

testing::AssertionResult lists(const particles::NeighborList& list, const std::vector<Edge>& expected) {
  std::vector<Edge> actual = edges_of(list);
  std::ranges::sort(actual);
  if (actual == expected) return testing::AssertionSuccess();
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  return testing::AssertionFailure() << actual.size() << " pairs of " << expected.size() << ", and first "
                                     << testing::PrintToString(got == actual.end() ? Edge{} : *got) << " for "
                                     << testing::PrintToString(wanted == expected.end() ? Edge{} : *wanted);
}

particles::PairFunction digest() {
  return [](Value state, Value /*i*/, Value j) { return state * 31 + cast(j + 1, uint32); };
}

std::vector<uint32_t> digests_of(const particles::NeighborList& list) {
  std::vector<uint32_t> digests(list.starts.size() - 1);
  for (const Edge& edge : edges_of(list)) digests[edge[0]] = digests[edge[0]] * 31 + edge[1] + 1;
  return digests;
}

void expect_all_agree(const Swarm& sources, const particles::PairOptions& options, const Swarm* queries) {
  const particles::NeighborSearch search = sources.search();
  const particles::Queries asking = queries != nullptr ? queries->queries() : search;
  const particles::NeighborOptions listing{options.include_self, options.rule};
  const std::vector<Edge> expected = brute_force(sources, listing, queries);
  const particles::NeighborList list = search.list(asking, listing);
  EXPECT_TRUE(lists(list, expected));
  EXPECT_EQ(list.count.item<int64_t>(), expected.size());

  std::vector<int64_t> counts((queries != nullptr ? *queries : sources).size());
  for (const Edge& edge : expected) ++counts[edge[0]];
  EXPECT_TRUE(holds(search.count(asking, options), counts));
  EXPECT_TRUE(holds(particles::visit(asking, 0U, {{search, digest(), options}}), digests_of(list)));
}

}  // namespace treadle::test

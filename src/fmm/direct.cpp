// The direct sum. Few targets cannot fill a device, so the sources are cut into pieces whose sums are then added up.

#include "core/layout.hpp"
#include "fmm/problem.hpp"
#include "fmm/settings.hpp"
#include "runtime/profile_section.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/array/manipulation.hpp"

namespace treadle {
namespace detail::multipole {
namespace {

/// The pieces change the sums, so on a CPU they do not depend on the threads.
int64_t piece_count(const Problem& problem) {
  constexpr int64_t least_piece = 1024, chunked_groups = 64, groups_per_unit = 128;
  const Capabilities& device = problem.device.capabilities();
  const MultipoleSettings& tuning = multipole_settings();
  const int64_t wanted = device.prefers_tiles ? groups_per_unit * device.compute_units * tuning.tiled_targets
                                              : chunked_groups * tuning.chunked_targets;
  const int64_t targets =
      round_up(problem.target_count, device.prefers_tiles ? tuning.tiled_targets : tuning.chunked_targets);
  return std::max<int64_t>(std::min(wanted / targets, problem.source_count / least_piece), 1);
}

}  // namespace

fmm::Fields sum_directly(const Problem& problem, const Array& sources, const Array& targets,
                         const fmm::Weights& weights) {
  const ProfileSection section("fmm.direct");
  return problem.solve(weights, [&](const Batch& batch, const Array& packed) {
    const int64_t pieces = piece_count(problem), n = problem.source_count, m = problem.target_count;
    const auto for_pieces = [&](int64_t count, DType dtype, const std::function<int64_t(int64_t)>& number) {
      std::vector<int64_t> wide;
      for (int64_t piece = 0; piece < count; ++piece) wide.push_back(number(piece));
      return dtype == int64 ? asarray(wide, problem.device)
                            : asarray(std::vector<int32_t>(wide.begin(), wide.end()), problem.device);
    };
    const auto by_axis = [&](const Array& points) {
      return ascontiguousarray(points.transpose().astype(problem.real));
    };
    const auto start = [&](int64_t piece) { return n * piece / pieces; };

    const Array sums = zeros({pieces * m, batch.target_channels(), batch.lanes}, problem.real, problem.device);
    const Array zero = for_pieces(pieces, int32, [](int64_t) { return 0; });
    const Array target_count = for_pieces(1, int32, [&](int64_t) { return m; });
    const Array source_counts = for_pieces(pieces, int32, [&](int64_t k) { return start(k + 1) - start(k); });
    add_pairs({.kernel = problem.kernel,
               .batch = batch,
               .targets = Clusters{by_axis(targets), zero, target_count, m, {}, sums},
               .sources = Clusters{by_axis(sources), for_pieces(pieces, int32, start), source_counts, n, {}, packed},
               .boxes = zero,
               .lists = tree::Rows{for_pieces(pieces + 1, int64, std::identity()),
                                   for_pieces(pieces, int32, std::identity())},
               .near = problem.near ? &*problem.near : nullptr,
               .row_stride = m});
    return pieces == 1 ? sums : sum(sums.reshape({pieces, -1}), 0);
  });
}

}  // namespace detail::multipole

fmm::Fields fmm::direct(const Kernel& kernel, const Array& sources, const Weights& weights, const Options& options) {
  const detail::multipole::Problem problem("fmm.direct", kernel, sources,
                                           detail::multipole::options_for(weights, options));
  return sum_directly(problem, sources, options.targets.value_or(sources), weights);
}

}  // namespace treadle

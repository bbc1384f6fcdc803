#include "tree/input.hpp"

#include <cmath>

#include "treadle/algorithms/reduce.hpp"
#include "treadle/array.hpp"
#include "tree/checks.hpp"
#include "tree/geometry.hpp"
#include "tree/step.hpp"

namespace treadle::tree {
namespace {

constexpr std::string_view build_label = "tree.build";

void check_options(const Options& options) {
  if (options.leaf_limit < 1 || options.leaf_limit > most_items) {
    fail<ValueError>("{}: leaf_limit is {}; it must be from 1 to {}", build_label, options.leaf_limit, most_items);
  }
  for (const auto& [name, value] : {std::pair{"stick_out_factor", options.stick_out_factor},
                                    {"min_box_extent", options.min_box_extent},
                                    {"min_root_extent", options.min_root_extent},
                                    {"max_level", options.max_level}}) {
    if (!(value >= 0) || std::isinf(value))
      fail<ValueError>("{}: {} is {}; it must be finite and not negative", build_label, name, value);
  }
  if (!options.targets && (options.target_radii || options.target_weights)) {
    fail<ValueError>("{0}: target_{1} is given without targets; give targets, or source_{1}, which serves both sets",
                     build_label, options.target_radii ? "radii" : "weights");
  }
}

/// One number for each particle of both sets, or none if neither has any.
Array join_property(const Input& input, std::string_view name, const std::optional<Array>& of_sources,
                    const std::optional<Array>& of_targets, DType dtype, int missing) {
  if (!of_sources && !of_targets) return empty(0, dtype, input.device());
  const auto part = [&](std::string_view set, const std::optional<Array>& given, int64_t count) {
    if (!given) return full(count, missing, dtype, input.device());
    const auto require = dtype.is_integer() ? require_integers : require_reals;
    require(build_label, fmt::format("{}_{}", set, name), *given, input.device(), count);
    return dense(*given, dtype);
  };
  const Array first = part("source", of_sources, input.source_count);
  if (!input.options.targets) return first;
  return concatenate({first, part("target", of_targets, input.size() - input.source_count)});
}

/// The greatest of r - x along three axes, of x + r, of -r and of -weight. NaN is passed on.
struct Extremes {
  static constexpr int low = 0, high = 3, radius = 6, weight = 7, count = 8;

  explicit Extremes(const Input& input) {
    const DType real = input.dtype();
    const Source lanes(input.size(), [&](Value i) {
      const Value r = element_or(input.radii.view(), i, 0);
      std::vector<Operand> parts(count, cast(0, real));
      for (int axis = 0; axis < input.dimensions(); ++axis) {
        const Value x = input.points[i * input.dimensions() + axis];
        parts[low + axis].value = r - x;
        parts[high + axis].value = x + r;
      }
      parts[radius].value = -r;
      parts[weight].value = -cast(element_or(input.weights.view(), i, 0), real);
      return make(DType::vector(real, count), parts);
    });
    const Scalar greatest = reduce(lanes, Operator::maximum()).item();
    for (int lane = 0; lane < count; ++lane) values[lane] = greatest[lane].as<double>();
  }

  std::array<double, count> values{};
};

/// Names the first value of an argument that is not finite, or is below `least`.
void refuse_first_bad(std::string_view name, const std::optional<Array>& given, DType dtype, double least) {
  if (!given) return;
  const Array values = dense(*given, dtype);
  std::vector<std::byte> bytes(values.size() * dtype.size());
  values.read(bytes.data());
  for (int64_t k = 0; k < values.size(); ++k) {
    const auto value = Scalar(dtype, &bytes[k * dtype.size()]).as<double>();
    if (std::isfinite(value) && value >= least) continue;
    fail<ValueError>("{}: {}[{}] holds {}; it must be finite{}", build_label, name,
                     k / (values.size() / values.shape(0)), value, least == 0 ? " and not negative" : "");
  }
}

void find_root(Input& input, const Array& sources) {
  const Options& options = input.options;
  double span = 0;
  if (input.size() > 0) {
    const auto extremes = Extremes(input).values;
    const bool is_finite = std::ranges::all_of(extremes, [](double value) { return std::isfinite(value); });
    if (!is_finite || extremes[Extremes::radius] > 0 || extremes[Extremes::weight] > 0) {
      const double any = std::numeric_limits<double>::lowest();
      refuse_first_bad("sources", sources, input.dtype(), any);
      refuse_first_bad("targets", options.targets, input.dtype(), any);
      refuse_first_bad("source_radii", options.source_radii, input.dtype(), 0);
      refuse_first_bad("target_radii", options.target_radii, input.dtype(), 0);
      refuse_first_bad("source_weights", options.source_weights, int64, 0);
      refuse_first_bad("target_weights", options.target_weights, int64, 0);
    }
    for (int axis = 0; axis < input.dimensions(); ++axis) {
      input.low[axis] = 0 - extremes[Extremes::low + axis];
      span = std::max(span, extremes[Extremes::high + axis] - input.low[axis]);
    }
  }
  const auto rounded = [&](double value) { return Scalar(value).astype(input.dtype()).as<double>(); };
  const double wanted = std::max(span * 1.0001, options.min_root_extent);
  input.root_extent = wanted > 0 ? rounded(wanted) : 1;
  if (!std::isfinite(rounded(std::ranges::max(input.low) + input.root_extent))) {
    fail<ValueError>("{}: a root of side {} is too large for {}; scale the particles down", build_label, wanted,
                     input.dtype());
  }
}

int find_max_level(const Input& input) {
  // Half-widths stay normal numbers, so that they are exact.
  const double least_normal =
      input.dtype() == float32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  const double least_extent = std::max(input.options.min_box_extent, 2 * least_normal);
  int level = std::min(input.options.max_level, deepest_level(input.dtype()));
  while (level > 0 && std::ldexp(input.root_extent, -level) < least_extent) --level;
  return level;
}

}  // namespace

Input::Input(const Array& sources, const Options& options) : options(options) {
  check_options(options);
  if (sources.ndim() != 2 || sources.shape(1) < 2 || sources.shape(1) > 3)
    fail<ValueError>("{}: sources has the shape {}; it must be (n, 2) or (n, 3)", build_label, sources.shape());
  const int axes = static_cast<int>(sources.shape(1));
  const Array& targets = options.targets ? *options.targets : sources;
  source_count = require_points(build_label, "sources", sources, sources.device(), axes);
  const int64_t target_count = require_points(build_label, "targets", targets, sources.device(), axes);
  if (options.targets && source_count + target_count > most_items) {
    fail<ValueError>("{}: there are {} sources and {} targets; a tree holds at most {} particles", build_label,
                     source_count, target_count, most_items);
  }

  const DType real = sources.dtype() == float32 && targets.dtype() == float32 ? float32 : float64;
  points = options.targets ? concatenate({dense(sources, real), dense(targets, real)}) : dense(sources, real);
  radii = join_property(*this, "radii", options.source_radii, options.target_radii, real, 0);
  weights = join_property(*this, "weights", options.source_weights, options.target_weights, int64, 1);
  find_root(*this, sources);
  max_level = find_max_level(*this);
}

}  // namespace treadle::tree

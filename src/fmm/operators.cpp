#include "fmm/operators.hpp"

#include <bit>
#include <cstring>

#include "array/host_reals.hpp"
#include "array/stored.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/shelf.hpp"

namespace treadle::detail::multipole {
namespace {

/// Raise this with any change to what the same request would give.
constexpr int design_revision = 4;
/// Smaller operators are made in less time than a file takes.
constexpr int64_t least_saved_numbers = 1 << 15;

using Matrices = std::vector<Dense>;

std::string to_bytes(const Matrices& matrices) {
  std::string bytes;
  for (const Dense& matrix : matrices) {
    const int64_t shape[] = {matrix.rows, matrix.columns};
    bytes.append(reinterpret_cast<const char*>(shape), sizeof shape);
    bytes.append(reinterpret_cast<const char*>(matrix.elements.data()), matrix.elements.size() * sizeof(double));
  }
  return bytes;
}

/// The cache has checked the bytes against their sum, and against the key.
Matrices from_bytes(std::string_view bytes) {
  const auto take = [&](void* to, size_t count) { bytes.remove_prefix(bytes.copy(static_cast<char*>(to), count)); };
  Matrices matrices;
  for (int64_t shape[2]; !bytes.empty();) {
    take(shape, sizeof shape);
    std::vector<double>& elements = matrices.emplace_back(shape[0], shape[1]).elements;
    take(elements.data(), elements.size() * sizeof(double));
  }
  return matrices;
}

Matrices saved(const Key& key, const std::function<Matrices()>& make) {
  if (const std::optional<std::string> bytes = read_cached_binary(key)) return from_bytes(*bytes);
  Matrices matrices = make();
  const std::string bytes = to_bytes(matrices);
  if (bytes.size() >= least_saved_numbers * sizeof(double)) store_cached_binary(key, bytes);
  return matrices;
}

/// A user's kernel is known by its values at the distances that a level's operators involve.
Key kernel_key(const Problem& problem, double half_width, int depth) {
  const KernelState& kernel = problem.kernel.state();
  Key key = Key().add("fmm " TREADLE_VERSION).add(design_revision).add(static_cast<int>(kernel.family));
  for (const double number : {kernel.wavenumber.real(), kernel.wavenumber.imag(), half_width})
    key.add(std::bit_cast<uint64_t>(number));
  if (kernel.family != Family::formula) return key;
  Dense points(1024, problem.dimensions);
  for (int k = 0; k < points.rows; ++k) points[k][0] = half_width * (k == 0 ? std::ldexp(1, depth) : k / 64.0);
  return key.add(to_bytes({sampler_for(problem)(Dense(1, problem.dimensions), points)}));
}

/// The order and the ranks, the fit, and then the factors of all classes, one below the other.
Matrices flattened(const Design& design) {
  Matrices matrices = {Dense(1, 1 + std::ssize(design.spreads)), design.fit.left, design.fit.right};
  matrices[0][0][0] = design.order;
  for (size_t k = 0; k < design.spreads.size(); ++k)
    matrices[0][0][1 + k] = static_cast<double>(design.spreads[k].rows);
  for (const Matrices* factors : {&design.spreads, &design.gathers}) {
    Dense& all = matrices.emplace_back(1, design.fit.left.rows);
    for (const Dense& factor : *factors) {
      all.elements.insert(all.elements.end() - all.columns, factor.elements.begin(), factor.elements.end());
      all.rows += factor.rows;
    }
  }
  return matrices;
}

Operators uploaded(const Problem& problem, const Key& key, const Matrices& matrices) {
  const double* numbers = matrices[0][0];
  Operators operators{key, static_cast<int>(numbers[0]), {matrices[1], matrices[2]}, matrices[1].rows};
  operators.left = to_device(problem, matrices[1]), operators.right = to_device(problem, matrices[2]);
  operators.spreads = to_device(problem, matrices[3]), operators.gathers = to_device(problem, matrices[4]);

  std::vector<int32_t> table;
  for (const auto& row : surface_for(problem, operators.order).symmetries(problem.kernel.state().parts()))
    table.insert(table.end(), row.begin(), row.end());
  operators.symmetries = asarray(table, problem.device).reshape({-1, operators.width});

  std::vector<int32_t> starts = {0};
  for (int64_t k = 1; k < matrices[0].columns; ++k) starts.push_back(starts.back() + static_cast<int32_t>(numbers[k]));
  table.clear();
  for (const Offsets::Member& member : Offsets(problem.dimensions).members) {
    for (int32_t row = starts[member.class_number]; row < starts[member.class_number + 1]; ++row)
      table.insert(table.end(), {row, member.slot, member.target_symmetry, member.source_symmetry});
  }
  while (table.size() % (Operators::rank_multiple * Operators::column_count) != 0)
    table.insert(table.end(), {starts.back(), 0, 0, 0});
  operators.ranks = asarray(table, problem.device)
                        .reshape({std::ssize(table) / Operators::column_count, int64_t{Operators::column_count}});
  return operators;
}

}  // namespace

Array to_device(const Problem& problem, const Dense& matrix) {
  return upload_reals(matrix.elements, {matrix.rows, matrix.columns}, problem.real, problem.device);
}

std::shared_ptr<const Operators> operators_for(const Problem& problem, const Accuracy& accuracy, double half_width,
                                               int level) {
  // The nearest translation's own test covers sources this near.
  constexpr int shallow_levels = 4;
  const int depth = accuracy.tol > 0 && Accuracy::fears_depth(problem) && level > shallow_levels ? level : 0;
  const int order = accuracy.first_order(problem, half_width);
  Key key = kernel_key(problem, half_width, depth)
                .add(problem.real.name())
                .add(std::bit_cast<uint64_t>(accuracy.allowance(0)));
  for (const int number : {problem.dimensions, problem.derivatives(), depth, order, int{accuracy.is_shared}})
    key.add(number);
  return Shelf::of(problem.device).find<Operators>(key, [&] {
    const Matrices matrices = saved(key, [&] { return flattened(design_level(problem, accuracy, half_width, depth)); });
    const auto made = std::make_shared<const Operators>(uploaded(problem, key, matrices));
    return std::pair(made, 2 * (made->left.size() + made->spreads.size()) * problem.real.size());
  });
}

std::shared_ptr<const Array> transfer_for(const Problem& problem, const Operators& parent, double half_width,
                                          int child_order) {
  const Key key = Key(parent.key).add("transfer").add(child_order);
  const auto make = [&] {
    const double half = half_width / 2;
    const Dense outer = surface_for(problem, parent.order).outer(half_width);
    const Dense inner = surface_for(problem, child_order).inner(half, {-half, -half, -half});
    return Matrices{parent.fit.charges(sampler_for(problem).for_fit(outer, inner, half_width))};
  };
  return Shelf::of(problem.device).find<Array>(key, [&] {
    const auto made = std::make_shared<const Array>(to_device(problem, saved(key, make)[0]));
    return std::pair(made, made->size() * problem.real.size());
  });
}

}  // namespace treadle::detail::multipole

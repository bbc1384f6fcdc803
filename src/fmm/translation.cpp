#include "fmm/translation.hpp"

#include "core/layout.hpp"
#include "fmm/settings.hpp"
#include "treadle/algorithms/matrix.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/array/kernel.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail::multipole {
namespace {

constexpr MatmulOptions by_transpose{.transpose_b = true};

/// A kernel that is traced once, and never destroyed.
template <class Lambda>
const Kernel& kernel_of(const char* name, Lambda lambda) {
  static const auto* kernel = new Kernel(lambda, name);
  return *kernel;
}

/// Runs a kernel over a matrix, which must be its first argument. A CPU's work-item takes a whole row.
template <class... Arguments>
void over_matrix(const Kernel& kernel, const Array& matrix, const Arguments&... arguments) {
  constexpr int rows = 4, columns = 32;
  const bool is_tiled = matrix.device().capabilities().prefers_tiles;
  kernel.over({matrix.shape(0), is_tiled ? round_up(matrix.shape(1), columns) : 1}, {rows, is_tiled ? columns : 1})(
      matrix, arguments...);
}

/// Within such a kernel: this work-item's columns.
void for_columns(const View& matrix, const LoopBody& body) {
  if (group_size(1) == 1) return for_(matrix.shape(1), body);
  if_(index(1) < matrix.shape(1), [&] { body(index(1)); });
}

/// The box, counted within its level, and the set of this work-item's row.
std::pair<Value, Value> box_and_set(const Value& sets) {
  const Value box = cast(index(0), uint32) / cast(sets, uint32);
  return {cast(box, int64), index(0) - cast(box, int64) * sets};
}

/// The factor of each singular value of each offset, from that of its class.
void unfold_factors(const Array& unfolded, const Array& factors, const Operators& operators, int64_t first_rank,
                    Operators::Column symmetry) {
  const Kernel& kernel =
      kernel_of("unfold_factors", [](View to, View from, View ranks, View symmetries, Value first, Value column) {
        const Value row = ranks(first + index(0), int{Operators::factor_row}), map = ranks(first + index(0), column);
        for_columns(to, [&](Value j) { to(index(0), j) = from(row, symmetries(map, j)); });
      });
  over_matrix(kernel, unfolded, factors, operators.ranks, operators.symmetries, first_rank, int{symmetry});
}

}  // namespace

Array Translator::matrix_at(int level, const Array& expansions) const {
  const int64_t first = levels[level].offset * sets, rows = levels[level].padded_count * sets;
  const int64_t width = levels[level].operators->width;
  return expansions.slice({first, first + rows * width}).reshape({rows, width});
}

void Translator::fit_multipoles(int level, const Array& expansions) const {
  const Array matrix = matrix_at(level, expansions);
  matmul(matmul(matrix, levels[level].operators->left), levels[level].operators->right, matrix, by_transpose);
}

void Translator::fit_locals(int level, const Array& expansions) const {
  const Array matrix = matrix_at(level, expansions);
  matmul(matmul(matrix, levels[level].operators->right), levels[level].operators->left, matrix, by_transpose);
}

void Translator::upward(int level, const Array& multipoles) const {
  const Kernel& kernel = kernel_of("add_children", [](View to, View from, View children, View numbers, View symmetries,
                                                      Value first, Value first_child, Value sets, Value scale) {
    const std::pair<Value, Value> row = box_and_set(sets);
    const Value box = first + row.first;
    if_(box >= first_child, [] { return_(); });
    for_(children.shape(1), [&](Value number) {
      const Value child = children(box, number), reflection = number ^ numbers[box];
      if_(child == 0, [] { continue_(); });
      const Value child_row = (child - first_child) * sets + row.second;
      for_columns(to, [&](Value j) { to(index(0), j) += scale * from(child_row, symmetries(reflection, j)); });
    });
  });
  const Level &parents = levels[level], &children = levels[level + 1];
  const Array shifted = matmul(matrix_at(level + 1, multipoles), *children.transfer, by_transpose);
  const Scalar scale = problem.kernel.state().is_homogeneous(problem.dimensions) ? 0.5 : 1;
  over_matrix(kernel, matrix_at(level, multipoles), shifted, tree.children, levels.child_numbers,
              parents.operators->symmetries, parents.first_box, children.first_box, sets, scale.astype(problem.real));
}

/// Each box first makes a few numbers for each box that it gives to. Each then gathers those that are meant for it, and
/// spreads them over its nodes. The offsets go in stretches, which bounds the memory.
void Translator::across(int level, const Array& multipoles, const Array& locals) const {
  const Kernel& kernel = kernel_of("gather_partners", [](View to, View from, View ranks, View partners,
                                                         Value first_rank, Value first, Value count, Value sets) {
    const std::pair<Value, Value> row = box_and_set(sets);
    const Value box = first + minimum(row.first, count - 1);
    for_columns(to, [&](Value j) {
      const Value partner = partners(box, ranks(first_rank + j, int{Operators::slot}));
      to(index(0), j) = where(partner < 0, 0, from(maximum(partner - first, 0) * sets + row.second, j));
    });
  });
  const Level& boxes = levels[level];
  const Operators& operators = *boxes.operators;
  const Array given = matrix_at(level, multipoles), received = matrix_at(level, locals);

  constexpr int64_t shortest = 256, longest = 4096;
  const MultipoleSettings& tuning = multipole_settings();
  const int64_t points = std::max(problem.source_count, problem.target_count), ranks = operators.ranks.shape(0);
  const int64_t room = std::max(tuning.scratch_per_point * points, tuning.least_scratch) * sets / problem.real.size();
  const int64_t fitting = std::clamp(room / (2 * given.shape(0) + operators.width), shortest, longest);
  const int64_t stretch =
      round_up(divide_up(ranks, std::max<int64_t>(divide_up(ranks, fitting), 1)), Operators::rank_multiple);
  for (int64_t first = 0; first < ranks; first += stretch) {
    const int64_t count = std::min(stretch, ranks - first);
    const Array factors = empty({count, operators.width}, problem.real, problem.device);
    const Array gathered = empty({given.shape(0), count}, problem.real, problem.device);
    unfold_factors(factors, operators.gathers, operators, first, Operators::source_symmetry);
    over_matrix(kernel, gathered, matmul(given, factors, by_transpose), operators.ranks, levels.partners, first,
                boxes.first_box, boxes.box_count, sets);
    unfold_factors(factors, operators.spreads, operators, first, Operators::target_symmetry);
    received.assign(received + matmul(gathered, factors));
  }
}

void Translator::downward(int level, const Array& locals, const Array& constants) const {
  const Kernel& kernel = kernel_of("gather_parents", [](View to, View from, View constants, View parents, View numbers,
                                                        View symmetries, Value first, Value count, Value first_parent,
                                                        Value sets, Value has_constants) {
    const std::pair<Value, Value> row = box_and_set(sets);
    const Value box = first + minimum(row.first, count - 1), parent = parents[box];
    const Value parent_row = (parent - first_parent) * sets + row.second, reflection = numbers[box] ^ numbers[parent];
    const Value constant = where(has_constants, from(parent_row, 0), 0);
    if_((index(1) == 0) & (row.first < count),
        [&] { constants(box, row.second) = constants(parent, row.second) + constant; });
    for_columns(to, [&](Value j) { to(index(0), j) = from(parent_row, symmetries(reflection, j)) - constant; });
  });
  const Level &parents = levels[level - 1], &children = levels[level];
  const Array received = matrix_at(level, locals);
  const Array gathered = empty({received.shape(0), parents.operators->width}, problem.real, problem.device);
  over_matrix(kernel, gathered, matrix_at(level - 1, locals), constants, tree.parents, levels.child_numbers,
              parents.operators->symmetries, children.first_box, children.box_count, parents.first_box, sets,
              int{problem.kernel.state().family == Family::laplace});
  received.assign(received + matmul(gathered, *children.transfer));
}

void Translator::conserve_charge(int level, const Array& weights, bool has_charges, const Array& multipoles,
                                 const Array& totals) const {
  const Kernel& kernel =
      kernel_of("conserve_charge", [](View charges, View totals, View weights, View starts, View counts, View children,
                                      Value first, Value count, Value sets, Value has_charges, Value unit) {
        const std::pair<Value, Value> row = box_and_set(sets);
        if_(row.first >= count, [] { return_(); });
        const Value box = first + row.first, set = row.second;
        Var total(charges.dtype()), fitted(charges.dtype());
        for_(counts[box] * has_charges, [&](Value i) { total += weights(starts[box] + i, 0, set); });
        for_(children.shape(1), [&](Value number) {
          if_(children(box, number) != 0, [&] { total += totals(children(box, number), set); });
        });
        totals(box, set) = total;
        for_(charges.shape(1), [&](Value j) { fitted += charges(index(0), j); });
        charges(index(0), 0) += total / unit - fitted;
      });
  constexpr int group = 64;
  const Level& boxes = levels[level];
  const Scalar unit = problem.kernel.state().is_homogeneous(problem.dimensions) ? boxes.half_width : 1;
  kernel.over(round_up(boxes.box_count * sets, group), group)(
      matrix_at(level, multipoles), totals, weights, tree.sources.box_starts, tree.sources.own_counts, tree.children,
      boxes.first_box, boxes.box_count, sets, int{has_charges}, unit.astype(problem.real));
}

}  // namespace treadle::detail::multipole

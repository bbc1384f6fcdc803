#include "algorithms/chunk.hpp"

#include <bit>

#include "algorithms/group.hpp"

namespace treadle::detail {

bool is_inexact(DType dtype) {
  const std::span<const Field> fields = dtype.fields();
  return dtype.is_floating() || (dtype.element() && is_inexact(dtype.element())) ||
         std::any_of(fields.begin(), fields.end(), [](const Field& field) { return is_inexact(field.dtype); });
}

// Compilers regroup integer arithmetic by themselves. Floating-point arithmetic has to be regrouped for them.
Value fold_chunk(const Value& begin, const Value& end, const std::function<Value(const Value&)>& read, DType dtype,
                 const Combine& combine, bool is_commutative, bool is_heavy) {
  Var total = read(begin), next = begin;
  const int lanes = static_cast<int>(std::max<int64_t>(256 / dtype.size(), 1));
  if (is_heavy || !is_inexact(dtype)) {
    next += 1;
  } else if (is_commutative) {
    if_(end - begin < lanes, [&] { next += 1; }).else_([&] {
      const Var partial = Var::uninitialized(DType::array(dtype, lanes));
      for_(Loop::rolled, lanes, [&](Value k) { partial[k] = read(begin + k); });
      next = end - (end - begin) % lanes;
      for_(begin + lanes, next, lanes, [&](Value first) {
        for_(Loop::rolled, lanes, [&](Value k) { partial[k] = combine(partial[k], read(first + k)); });
      });
      total = partial[0];
      for_(Loop::rolled, 1, lanes, [&](Value k) { total = combine(total, partial[k]); });
    });
  } else {
    constexpr int block = 8;
    next = end - (end - begin - 1) % block;
    for_(begin + 1, next, block, [&](Value first) {
      std::vector<Value> values;
      for (int k = 0; k < block; ++k) values.push_back(read(first + k));
      total = combine(total, fold_tree(values, combine));
    });
  }
  for_(next, end, [&](Value i) { total = combine(total, read(i)); });
  return total;
}

Value fold_row(const Value& count, const std::function<Value(const Value&)>& read, const BoundOperator& op,
               bool is_heavy) {
  Var total = op.neutral(), next = cast(0, int64);
  const auto fold_blocks = [&](int block, const std::function<void(const Value&)>& body) {
    const Value stop = next + ((count - next) & -block);
    for_(Loop::rolled, next, stop, block, body);
    next = stop;
  };
  const auto fold_spaced = [&](const Value& first, int values, int spacing) {
    std::vector<Value> parts;
    for (int k = 0; k < values; ++k) parts.push_back(read(first + k * spacing));
    return fold_tree(parts, op);
  };
  if (is_heavy || !is_inexact(op.dtype)) {
    for_(count, [&](Value i) { total = op(total, read(i)); });
    return total;
  }
  const int lanes = static_cast<int>(std::bit_floor<uint64_t>(64 / op.dtype.size()));
  if (op.is_commutative && lanes > 1) {
    if_(count >= lanes, [&] {
      const Var partial = Var::uninitialized(DType::array(op.dtype, lanes));
      for_(Loop::rolled, lanes, [&](Value k) { partial[k] = op.neutral(); });
      for (const int rows : {4, 1}) {
        fold_blocks(rows * lanes, [&](const Value& first) {
          for_(Loop::rolled, lanes, [&](Value k) { partial[k] = op(partial[k], fold_spaced(first + k, rows, lanes)); });
        });
      }
      for (int half = lanes / 2; half > 0; half /= 2) {
        for_(Loop::rolled, half, [&](Value k) { partial[k] = op(partial[k], partial[k + half]); });
      }
      total = partial[0];
    });
  }
  for (const int block : {4, 1}) {
    fold_blocks(block, [&](const Value& first) { total = op(total, fold_spaced(first, block, 1)); });
  }
  return total;
}

}  // namespace treadle::detail

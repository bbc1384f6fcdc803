#include "algorithms/chunk.hpp"

#include <bit>

#include "algorithms/group.hpp"
#include "array/settings.hpp"

namespace treadle::detail {

bool is_inexact(DType dtype) {
  const std::span<const Field> fields = dtype.fields();
  return dtype.is_floating() || (dtype.element() && is_inexact(dtype.element())) ||
         std::any_of(fields.begin(), fields.end(), [](const Field& field) { return is_inexact(field.dtype); });
}

// Compilers regroup integer arithmetic by themselves. Floating-point arithmetic has to be regrouped for them.
Value fold_chunk(const Value& begin, const Value& end, const Reader& read, DType dtype, const Combine& combine,
                 bool is_commutative, bool is_heavy) {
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

Value fold_row(const Value& count, const Reader& read, const BoundOperator& op, bool is_heavy) {
  Var total = op.neutral(), next = cast(0, int64);
  if (is_heavy || !is_inexact(op.dtype)) {
    for_(count, [&](Value i) { total = op(total, read(i)); });
    return total;
  }
  const auto for_each_block = [&](int size, const LoopBody& body) {
    const Value stop = next + ((count - next) & -size);
    for_(Loop::rolled, next, stop, size, body);
    next = stop;
  };
  // One vector of partial totals serves a short row. A long one takes four, to hide the operator's latency.
  const int few = static_cast<int>(std::bit_floor<uint64_t>(64 / op.dtype.size())), many = 4 * few;
  if (op.is_commutative && few > 1) {
    if_(count >= few, [&] {
      const Var partial = Var::uninitialized(DType::array(op.dtype, many));
      const auto start = [&](int lanes) {
        for_(Loop::rolled, lanes, [&](Value k) { partial[k] = read(k); });
        next = lanes;
      };
      const auto fold_and_narrow = [&](int lanes, int left) {
        for_each_block(lanes, [&](Value first) {
          for_(Loop::rolled, lanes, [&](Value k) { partial[k] = op(partial[k], read(first + k)); });
        });
        for (int half = lanes / 2; half >= left; half /= 2) {
          for_(Loop::rolled, half, [&](Value k) { partial[k] = op(partial[k], partial[k + half]); });
        }
      };
      if_(count >= 2 * many, [&] { start(many), fold_and_narrow(many, few); }).else_([&] { start(few); });
      fold_and_narrow(few, 1);
      total = partial[0];
    });
  }
  for (const int size : {4, 1}) {
    for_each_block(size, [&](Value first) {
      std::vector<Value> values;
      for (int k = 0; k < size; ++k) values.push_back(read(first + k));
      total = op(total, fold_tree(values, op));
    });
  }
  return total;
}

ChunkReader::ChunkReader(Call& call, const Port& in) : in_(in) {
  constexpr int64_t most_bytes = 256 << 10;
  const bool pays = !call.is_heavy() && settings().chunk * in.code->dtype.size() <= most_bytes;
  room_ = pays ? static_cast<int>(settings().chunk) : 0;
  call.mix(room_);
}

Reader ChunkReader::operator()(const Value& begin, const Value& end) const {
  if (room_ == 0 || in_.call->index(begin).coordinates.empty()) return [this](const Value& i) { return in_.at(i); };
  const auto items = std::make_shared<Var>(Var::uninitialized(DType::array(in_.code->dtype, room_)));
  in_.call->for_each_index(begin, end, [&](const Index& index) { (*items)[index.flat - begin] = in_(index); });
  return [items, begin](const Value& i) -> Value { return (*items)[i - begin]; };
}

}  // namespace treadle::detail

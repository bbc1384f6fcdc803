#include "particles/sets/rows.hpp"

#include "array/call.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

struct RowTuning {
  /// A group of work-items takes a row for each, and a thread of a CPU this many, unless the rows are long.
  static constexpr int group_size = 256, chunk = 4096;
  static constexpr int64_t most_words_in_group = 16384;
  /// Rows of up to this many words are unrolled.
  static constexpr int most_unrolled = 4;
  /// Two pointers with their offsets, and a step; and the room that is left for the other arguments.
  static constexpr int64_t bytes_per_move = 40, other_bytes = 64;
  /// More would save next to nothing, and take long to compile.
  static constexpr int64_t most_moves = 64;
};

/// A move between flat arrays of the widest words that the rows and their addresses allow.
struct WordMove {
  WordMove(const RowMove& move, int64_t rows) : repeats(move.repeats) {
    const StoredPointer target = stored(move.to.code()), source = stored(move.from.code());
    const int64_t row_bytes = target->size / rows * target->dtype.size();
    const int64_t bits = row_bytes | target->offset | source->offset | 16, size = bits & -bits;
    word = size == 16 ? DType::vector(uint32, 4) : integer_type(false, size);
    words = row_bytes / size;
    to = as_words(*target), from = as_words(*source);
  }

  StoredPointer as_words(const Stored& array) const {
    return std::make_shared<const Stored>(array.storage, array.offset, word,
                                          Shape(array.size * array.dtype.size() / word.size()), Strides{1});
  }

  DType word;
  /// In a row.
  int64_t words;
  StoredPointer to, from;
  bool repeats;
};

/// A move within a call.
struct BoundMove {
  BoundMove(Call& call, const WordMove& move)
      : words(move.words),
        from(call.source(*move.from, move.from->shape)),
        to(call.sink(*move.to, {move.word}, move.to->shape)),
        step(call.integer(move.repeats ? 0 : move.words)) {
    call.mix(words);
  }

  void operator()(const Value& to_row, const Value& from_row, const Value& word) const {
    to.at(to_row * words + word, {from.at(from_row * step() + word)});
  }

  int64_t words;
  Port from, to;
  Call::ScalarArgument step;
};

/// Runs `body` for the numbers below `count`.
void repeat(int64_t count, const LoopBody& body) {
  if (count > RowTuning::most_unrolled) return for_(Loop::rolled, count, body);
  for (int k = 0; k < count; ++k) body(k);
}

/// Neighbouring work-items take neighbouring words, so stores coalesce for any stride. Those that would pass the end
/// move the last word again: without branches, the loads of all the arrays can be in flight together.
void move_tile(const BoundMove& move, const Port& rows, const Value& first, const Value& count, int most_rows,
               int threads) {
  const DType index_type = most_rows * move.words < (1 << 30) ? uint32 : uint64;
  const Value words = cast(move.words, index_type), last = cast(count, index_type) * words - 1;
  repeat(divide_up(most_rows * move.words, threads), [&](const Value& round) {
    const Value at = minimum(cast(round * threads + local_index(), index_type), last);
    const Value row = first + cast(at / words, int64);
    move(row, rows.at(row), cast(at % words, int64));
  });
}

void launch_moves(std::string_view operation, std::span<const WordMove> moves, const Source& rows) {
  Call call(operation, rows.shape());
  const Port from_rows = call.source(*rows.code());
  std::vector<BoundMove> bound;
  for (const WordMove& move : moves) bound.emplace_back(call, move);

  const Capabilities& device = call.device().capabilities();
  const int threads = device.prefers_tiles ? std::min(RowTuning::group_size, device.max_group_size) : 1;
  const int64_t longest = std::ranges::max(moves, {}, &WordMove::words).words;
  const int most_rows = static_cast<int>(std::clamp<int64_t>(RowTuning::most_words_in_group / longest, 1,
                                                             device.prefers_tiles ? threads : RowTuning::chunk));
  call.launch({"move_rows", divide_up(call.size(), most_rows), threads}, [&] {
    const Value first = group_index() * most_rows, count = minimum(call.count() - first, most_rows);
    for (const BoundMove& move : bound) {
      if (device.prefers_tiles) {
        move_tile(move, from_rows, first, count, most_rows, threads);
      } else {
        for_(first, first + count, [&](const Value& row) {
          const Value from_row = from_rows.at(row);
          repeat(move.words, [&](const Value& word) { move(row, from_row, word); });
        });
      }
    }
  });
}

}  // namespace

void move_rows(std::string_view operation, std::span<const RowMove> moves, const Source& rows) {
  if (moves.empty() || rows.size() == 0) return;
  std::vector<WordMove> all;
  for (const RowMove& move : moves) all.emplace_back(move, rows.size());
  // Sets that differ only in their names then share kernels.
  std::ranges::sort(all, {}, [](const WordMove& move) { return std::pair(move.word.size(), move.words); });
  const int64_t room = moves[0].to.device().capabilities().max_argument_bytes - RowTuning::other_bytes;
  const size_t batch = std::clamp<int64_t>(room / RowTuning::bytes_per_move, 1, RowTuning::most_moves);
  for (size_t first = 0; first < all.size(); first += batch) {
    launch_moves(operation, std::span(all).subspan(first, std::min(batch, all.size() - first)), rows);
  }
}

}  // namespace treadle::detail

// The network on a CPU. Each line takes one lane of a table, so that a comparator between two rows is a pair of vector
// instructions. All else works along the lines, where memory is contiguous.

#include "algorithms/sort/network.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// The number of lanes, and of rows that are transposed and sorted together.
constexpr int side = 1 << Network::lane_bits;

/// A loop that becomes one or a few vector instructions, if `body` touches no more than one array in local memory.
void for_each_of_side(const LoopBody& body) { for_(Loop::rolled, cast(side, int64), body); }

/// The words of a batch. Comparators with rows past the last are left out, so their number is any multiple of `side`.
class Table {
 public:
  Table(const Value& rows, int most_rows) : rows_(rows), words_(local_array(most_rows * side, uint32)) {}

  void fill(const std::function<Value(const Value& lane, const Value& row)>& word) const {
    for_each_square([&](const Var& square, const Value& first) {
      for_each_of_side(
          [&](Value lane) { for_each_of_side([&](Value k) { square[lane * side + k] = word(lane, first + k); }); });
      for_each_of_side([&](Value k) {
        for (int lane = 0; lane < side; ++lane) words_[(first + k) * side + lane] = square[k + lane * side];
      });
    });
  }

  void drain(const std::function<void(const Value& lane, const Value& row, const Value& word)>& take) const {
    for_each_square([&](const Var& square, const Value& first) {
      for_each_of_side([&](Value k) {
        for (int lane = 0; lane < side; ++lane) square[k + lane * side] = words_[(first + k) * side + lane];
      });
      for_each_of_side(
          [&](Value lane) { for_each_of_side([&](Value k) { take(lane, first + k, square[lane * side + k]); }); });
    });
  }

  void sort() const {
    change_blocks([&](std::vector<Value>& words) {
      for (int run = 1; run < side; run *= 2) merge_odd_even(words, run);
    });
    Var run = cast(side, int64);
    while_([&] { return run < rows_; },
           [&] {
             // Comparing two runs back to front leaves two bitonic halves, with all the lower words in the first.
             Var distance = run, mask = 2 * run - 1;
             while_([&] { return distance >= side; },
                    [&] {
                      compare_rows(distance, mask);
                      distance >>= 1, mask = distance;
                    });
             change_blocks(sort_bitonic);
             run *= 2;
           });
  }

 private:
  void for_each_square(const std::function<void(const Var& square, const Value& first_row)>& body) const {
    for_(Loop::rolled, 0, rows_, side,
         [&](Value first) { body(Var::uninitialized(DType::array(uint32, side * side)), first); });
  }

  void change_blocks(const std::function<void(std::vector<Value>&)>& body) const {
    for_(Loop::rolled, 0, rows_ * side, side * side, [&](Value first) {
      for_(Loop::rolled, first, first + side, [&](Value cell) {
        std::vector<Value> words;
        for (int k = 0; k < side; ++k) words.push_back(words_[cell + k * side]);
        body(words);
        for (int k = 0; k < side; ++k) words_[cell + k * side] = words[k];
      });
    });
  }

  /// Compares each row that has the bit `distance` with the row that differs from it by `mask`.
  void compare_rows(const Value& distance, const Value& mask) const {
    for_(Loop::rolled, distance, rows_, 2 * distance, [&](Value start) {
      for_(Loop::rolled, start, minimum(start + distance, rows_), [&](Value row) {
        // With all loads first, the compiler need not know that the rows differ.
        const Value low = (row ^ mask) * side, high = row * side;
        std::vector<Value> lows, highs;
        for (int lane = 0; lane < side; ++lane)
          lows.push_back(words_[low + lane]), highs.push_back(words_[high + lane]);
        for (int lane = 0; lane < side; ++lane) words_[low + lane] = minimum(lows[lane], highs[lane]);
        for (int lane = 0; lane < side; ++lane) words_[high + lane] = maximum(lows[lane], highs[lane]);
      });
    });
  }

  Value rows_;
  View words_;
};

/// The keys of a batch, line after line, in the order that the rounds have given them so far.
class KeyLines {
 public:
  KeyLines(const SortPorts& ports, const Batch& batch, int most_rows)
      : ports_(ports),
        batch_(batch),
        most_rows_(most_rows),
        keys_(local_array((most_rows | side) * side, ports.order.dtype)),
        origins_(local_array((most_rows | side) * side, uint32)),
        sources_(local_array((most_rows | side) * side, uint32)) {
    Var longest = 0;
    for_(Loop::rolled, side, [&](Value lane) { longest = maximum(longest, batch.line(lane).length); });
    rows_ = cast((longest + (side - 1)) & -side, int64);
  }

  /// Returns the keys' evidence.
  Value load() const {
    for_each_line([&](const Batch::Line& line, const Value& lane) {
      for_each_row(line.length & -side, rows_, [&](Value row) { keys_[cell(lane, row)] = ports_.coder.last_key(); });
    });
    const Value first_key = ports_.key(batch_.line(cast(0, int32)).flat(cast(0, int32)));
    Var evidence = Rounds::evidence(ports_, first_key, first_key);
    for_each_item([&](const Batch::Line& line, const Value& lane, const Value& position) {
      const Value key = ports_.key(line.flat(position));
      keys_[cell(lane, position)] = key;
      evidence |= Rounds::evidence(ports_, key, first_key);
    });
    return evidence;
  }

  void sort(const Value& evidence) const {
    // Padding takes part, and needs positions too.
    const Value levels = maximum(batch_.levels, Network::lane_bits), row_mask = cast((1 << levels) - 1, uint32);
    const Rounds rounds(ports_, evidence, levels);
    const Table table(rows_, most_rows_);
    for_each_of_side([&](Value lane) { for_each_row(0, rows_, [&](Value row) { origins_[cell(lane, row)] = row; }); });

    rounds.for_each([&](const Rounds::WordOf& word_of) {
      table.fill([&](const Value& lane, const Value& row) { return word_of(keys_[cell(lane, row)], row); });
      table.sort();
      table.drain([&](const Value& lane, const Value& row, const Value& word) { sources_[cell(lane, row)] = word; });
      if (ports_.may_go_bare) {
        if_(rounds.are_bare(), [&] {
          for_(cell(side, 0), [&](Value k) { keys_[k] = ports_.key_of(sources_[k]); });
          break_();
        });
      }
      for_each_line([&](const Batch::Line& line, const Value& lane) { permute(lane, line.length, row_mask); });
    });
  }

  void store() const {
    for_each_item([&](const Batch::Line& line, const Value& lane, const Value& position) {
      const Value origin = cast(origins_[cell(lane, position)], int64);
      ports_.move(line.flat(origin), origin, keys_[cell(lane, position)], line.flat(position));
    });
  }

 private:
  /// With an odd number of cache lines between them, lines do not crowd the same sets of the cache.
  Value cell(const Value& lane, const Value& row) const { return lane * (rows_ | side) + row; }

  void permute(const Value& lane, const Value& length, const Value& row_mask) const {
    const Var keys = Var::uninitialized(DType::array(keys_.dtype(), most_rows_));
    const Var origins = Var::uninitialized(DType::array(uint32, most_rows_));
    for_each_row(0, length,
                 [&](Value row) { keys[row] = keys_[cell(lane, row)], origins[row] = origins_[cell(lane, row)]; });
    for_(Loop::rolled, cast(length, int64), [&](Value row) {
      const Value source = sources_[cell(lane, row)] & row_mask;
      keys_[cell(lane, row)] = keys[source], origins_[cell(lane, row)] = origins[source];
    });
  }

  /// It rounds `end` up to a multiple of `side`.
  static void for_each_row(const Value& begin, const Value& end, const LoopBody& body) {
    for_(Loop::rolled, cast(begin, int64), end, side,
         [&](Value first) { for_each_of_side([&](Value k) { body(first + k); }); });
  }

  void for_each_line(const std::function<void(const Batch::Line&, const Value& lane)>& body) const {
    for_(Loop::rolled, side, [&](Value lane) { body(batch_.line(lane), lane); });
  }

  /// In the order of memory.
  void for_each_item(
      const std::function<void(const Batch::Line&, const Value& lane, const Value& position)>& body) const {
    if (!batch_.is_interleaved) {
      return for_each_line([&](const Batch::Line& line, const Value& lane) {
        for_(Loop::rolled, cast(line.length, int64), [&](Value position) { body(line, lane, position); });
      });
    }
    for_(Loop::rolled, cast(batch_.line(cast(0, int32)).length, int64), [&](Value position) {
      for_each_line([&](const Batch::Line& line, const Value& lane) {
        if_(line.length > 0, [&] { body(line, lane, position); });
      });
    });
  }

  const SortPorts& ports_;
  const Batch& batch_;
  int most_rows_;
  Value rows_;
  /// Each key, the position that it first had, and the word that says where the next key for its place is.
  View keys_, origins_, sources_;
};

}  // namespace

void Network::sort_chunked(const Batch& batch) const {
  const KeyLines lines(ports_, batch, rows_);
  lines.sort(lines.load());
  lines.store();
}

}  // namespace treadle::detail

// The network on a CPU. Each line takes one lane of a table, so that a comparator between two rows is a pair of vector
// instructions. Comparators with rows past the longest line are left out.

#include "algorithms/sort/network.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

class Table {
 public:
  Table(const SortPorts& ports, const Batch& batch, int lanes, int most_rows)
      : ports_(ports),
        batch_(batch),
        lanes_(lanes),
        block_(network_settings().block),
        keys_(local_array(ports.order.dtype, most_rows * lanes)),
        words_(local_array(uint32, most_rows * lanes)),
        order_(local_array(uint32, most_rows * lanes)) {
    Var longest = 0;
    for_(Loop::rolled, lanes, [&](Value lane) { longest = maximum(longest, batch.line(lane).length); });
    rows_ = cast((longest + (block_ - 1)) & -block_, int64);
  }

  /// Returns the keys' evidence.
  Value load() const {
    const Value first_key = ports_.key(batch_.line(cast(0, int32)).flat(cast(0, int32)));
    for_(rows_ * lanes_, [&](Value cell) { keys_[cell] = first_key; });
    for_each_item([&](const Batch::Line& line, const Value& position, const Value& cell) {
      keys_[cell] = ports_.key(line.flat(position));
    });
    Var evidence = Rounds::evidence(ports_, first_key, first_key);
    for_(rows_ * lanes_, [&](Value cell) { evidence |= Rounds::evidence(ports_, keys_[cell], first_key); });
    for_(Loop::rolled, lanes_, [&](Value lane) {
      for_(Loop::rolled, batch_.line(lane).length, rows_,
           [&](Value row) { keys_[row * lanes_ + lane] = ports_.coder.last_key(); });
    });
    return evidence;
  }

  void sort(const Rounds& rounds, const Value& levels) const {
    const Value cells = rows_ * lanes_, row_mask = cast((1 << levels) - 1, uint32);
    for_(cells, [&](Value cell) { order_[cell] = cell; });
    Var is_first = true;
    rounds.for_each([&](const Rounds::WordOf& word_of) {
      const auto make_words = [&](const std::function<Value(const Value&)>& origin) {
        for_(cells, [&](Value cell) { words_[cell] = word_of(keys_[origin(cell)], cast(cell, uint32) / lanes_); });
      };
      if_(is_first, [&] { make_words([](const Value& cell) { return cell; }); }).else_([&] {
        make_words([&](const Value& cell) -> Value { return order_[cell]; });
      });
      sort_words();
      if (ports_.may_go_bare) {
        if_(rounds.are_bare(), [&] {
          for_(cells, [&](Value cell) { keys_[cell] = ports_.key_of(words_[cell]); });
          break_();
        });
      }
      for_(cells, [&](Value cell) { words_[cell] = (words_[cell] & row_mask) * lanes_ + cast(cell, uint32) % lanes_; });
      if_(!is_first, [&] { for_(cells, [&](Value cell) { words_[cell] = order_[words_[cell]]; }); });
      for_(cells, [&](Value cell) { order_[cell] = words_[cell]; });
      is_first = false;
    });
  }

  void store() const {
    for_each_item([&](const Batch::Line& line, const Value& position, const Value& cell) {
      const Value origin = order_[cell], old_position = cast(origin / lanes_, int32);
      ports_.move(line.flat(old_position), old_position, keys_[origin], line.flat(position));
    });
  }

 private:
  /// In the order of memory.
  void for_each_item(
      const std::function<void(const Batch::Line&, const Value& position, const Value& cell)>& body) const {
    const auto visit = [&](const Batch::Line& line, const Value& lane, const Value& position) {
      body(line, position, cast(position, int64) * lanes_ + lane);
    };
    if (batch_.is_interleaved) {
      return for_(Loop::rolled, batch_.line(cast(0, int32)).length, [&](Value position) {
        for_(Loop::rolled, lanes_, [&](Value lane) {
          const Batch::Line line = batch_.line(lane);
          if_(line.length > 0, [&] { visit(line, lane, position); });
        });
      });
    }
    for_(Loop::rolled, lanes_, [&](Value lane) {
      const Batch::Line line = batch_.line(lane);
      for_(Loop::rolled, line.length, [&](Value position) { visit(line, lane, position); });
    });
  }

  void sort_words() const {
    change_blocks([&](std::vector<Value>& words) {
      for (int run = 1; run < block_; run *= 2) merge_odd_even(words, run);
    });
    Var run = cast(block_, int64);
    while_([&] { return run < rows_; },
           [&] {
             // Comparing two runs back to front leaves two bitonic halves, with all the lower words in the first.
             Var distance = run, mask = 2 * run - 1;
             while_([&] { return distance >= block_; },
                    [&] {
                      compare_rows(distance, mask);
                      distance >>= 1, mask = distance;
                    });
             change_blocks(sort_bitonic);
             run *= 2;
           });
  }

  void change_blocks(const std::function<void(std::vector<Value>&)>& body) const {
    for_(Loop::rolled, 0, rows_ * lanes_, block_ * lanes_, [&](Value first) {
      for_(Loop::rolled, first, first + lanes_, [&](Value cell) {
        std::vector<Value> words;
        for (int k = 0; k < block_; ++k) words.push_back(words_[cell + k * lanes_]);
        body(words);
        for (int k = 0; k < block_; ++k) words_[cell + k * lanes_] = words[k];
      });
    });
  }

  /// Compares each row that has the bit `distance` with the row that differs from it by `mask`.
  void compare_rows(const Value& distance, const Value& mask) const {
    for_(Loop::rolled, distance, rows_, 2 * distance, [&](Value start) {
      for_(Loop::rolled, start, minimum(start + distance, rows_), [&](Value row) {
        // With all loads first, the compiler need not know that the rows differ.
        const Value low = (row ^ mask) * lanes_, high = row * lanes_;
        std::vector<Value> lows, highs;
        for (int lane = 0; lane < lanes_; ++lane)
          lows.push_back(words_[low + lane]), highs.push_back(words_[high + lane]);
        for (int lane = 0; lane < lanes_; ++lane) words_[low + lane] = minimum(lows[lane], highs[lane]);
        for (int lane = 0; lane < lanes_; ++lane) words_[high + lane] = maximum(lows[lane], highs[lane]);
      });
    });
  }

  const SortPorts& ports_;
  const Batch& batch_;
  int lanes_, block_;
  Value rows_;
  View keys_, words_;
  /// The cell of the key that belongs in each cell, as far as the rounds have come.
  View order_;
};

}  // namespace

void Network::sort_chunked(const Batch& batch) const {
  const Table table(ports_, batch, 1 << slot_bits_, rows_);
  // Padding takes part, and needs positions too.
  const Value levels = maximum(batch.levels, __builtin_ctz(network_settings().block));
  table.sort(Rounds(ports_, table.load(), levels), levels);
  table.store();
}

}  // namespace treadle::detail

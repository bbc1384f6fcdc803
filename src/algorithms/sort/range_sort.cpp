// Two counting passes order a range by the highest bits that vary in it, and take enough of those that few keys tie. A
// walk then finds the ties that are still out of order, and treats each run of them as a range.

#include "algorithms/sort/range_sort.hpp"

#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

constexpr int longest_insertion = 24, fewest_digit_bits = 5, most_digit_bits = 12;
/// With this many bits more than it takes to number the keys, few random ones tie.
constexpr int spare_bits = 5;
/// Each level takes two digits off the bits that vary.
constexpr int deepest = 64 / (2 * fewest_digit_bits) + 1;

Value bit_width(const Value& x) { return static_cast<int>(8 * x.dtype().size()) - cast(clz(x), int32); }

class RangeSorter {
 public:
  RangeSorter(const KeyCoder& coder, const Rows& rows, const Rows& scratch, DType counter)
      : coder_(coder),
        rows_(rows),
        scratch_(scratch),
        code_type_(coder.code_type()),
        counts_(Var::uninitialized(DType::array(counter, 2 << most_digit_bits))),
        walks_(Var::uninitialized(DType::array(
            DType::record("", {{"next", int64}, {"end", int64}, {"lowest", code_type_}, {"shift", int32}}), deepest))) {
  }

  void sort(const Value& first, const Value& last) {
    Var begin = first, end = last;
    while_(
        [&] { return begin < end; },
        [&] {
          if_(end - begin <= longest_insertion, [&] { insert(begin, end); }).else_([&] { order_coarsely(begin, end); });
          end = begin;
          while_([&] { return (begin == end) & (depth_ > 0); }, [&] { find_disorder(begin, end); });
        });
  }

 private:
  Value code_at(const Value& row) const { return coder_(rows_.read(0, row)); }
  /// The mask spares the shift its check of the count.
  static Value shifted(const Value& code, const Value& shift) {
    return code >> (shift & static_cast<int>(8 * code.dtype().size() - 1));
  }

  void insert(const Value& begin, const Value& end) const {
    for_(begin + 1, end, [&](Value row) {
      std::vector<Value> held;
      for (size_t column = 0; column < rows_.columns; ++column) held.push_back(rows_.read(column, row));
      const Value code = coder_(held[0]);
      Var gap = row;
      while_([&] { return and_(gap > begin, [&] { return code_at(gap - 1) > code; }); },
             [&] {
               for (size_t column = 0; column < rows_.columns; ++column)
                 rows_.write(column, gap, rows_.read(column, gap - 1));
               gap -= 1;
             });
      for (size_t column = 0; column < rows_.columns; ++column) rows_.write(column, gap, held[column]);
    });
  }

  void order_coarsely(const Value& begin, const Value& end) {
    Var lowest = code_at(begin), highest = lowest, descents(code_type_);
    for_(begin + 1, end, [&](Value row) {
      const Value code = code_at(row);
      lowest = minimum(lowest, code);
      highest = maximum(highest, code);
      descents |= cast(code < code_at(row - 1), code_type_);
    });
    if_(descents != 0, [&] {
      // Counters cost time too, so a short range gets few.
      const Value varying = bit_width(highest - lowest), size_bits = bit_width(end - begin);
      const Value widest = maximum(minimum(size_bits - 1, most_digit_bits), fewest_digit_bits);
      const Value wanted = minimum(maximum(size_bits + spare_bits, 2 * fewest_digit_bits), 2 * widest);
      const Value taken = where(varying <= 2 * widest, varying, wanted), shift = varying - taken;
      count_and_move(begin, end, lowest, shift, where(taken <= widest, taken, (taken + 1) >> 1), taken > widest);
      if_(shift > 0, [&] {
        walks_[depth_] = make(walks_.dtype().element(), {begin, end, lowest, shift});
        depth_ += 1;
      });
    });
  }

  /// Orders the rows by one or two digits of the codes' distances from the lowest.
  void count_and_move(const Value& begin, const Value& end, const Value& lowest, const Value& shift, const Value& bits,
                      const Value& has_two) const {
    const Value digits = 1 << (bits & 31);
    // The counters of the higher digit follow those of the lower.
    const auto counter = [&](const Value& key, int pass) {
      const Value distance = coder_(key) - lowest;
      return counts_[pass == 0 ? cast(shifted(distance, shift), uint32) & cast(digits - 1, uint32)
                               : cast(shifted(distance, shift + bits), int64) + (1 << most_digit_bits)];
    };
    const auto for_each_counter = [&](const std::function<void(Ref, int pass)>& body) {
      for_(digits, [&](Value digit) {
        for (const int pass : {0, 1}) body(counts_[digit + (pass << most_digit_bits)], pass);
      });
    };
    const auto move = [&](const Rows& from, const Rows& to, int pass) {
      for_(begin, end, [&](Value row) {
        const Value key = from.read(0, row);
        Ref next = counter(key, pass);
        const Value target = begin + cast(next, int64);
        std::move(next) += 1;
        to.write(0, target, key);
        for (size_t column = 1; column < from.columns; ++column) to.write(column, target, from.read(column, row));
      });
    };

    for_each_counter([](Ref count, int /*pass*/) { std::move(count) = 0; });
    for_(begin, end, [&](Value row) {
      const Value key = rows_.read(0, row);
      counter(key, 0) += 1;
      if_(has_two, [&] { counter(key, 1) += 1; });
      // Writing the scratch in order brings it into the cache, which scattered writes would do slowly.
      scratch_.write(0, row, key);
      for (size_t column = 1; column < rows_.columns; ++column) scratch_.write(column, row, rows_.read(column, row));
    });
    Var totals[] = {Var(counts_.dtype().element()), Var(counts_.dtype().element())};
    for_each_counter([&](Ref count, int pass) {
      const Value before = totals[pass];
      totals[pass] += count;
      std::move(count) = before;
    });
    if_(has_two, [&] {
      move(rows_, scratch_, 0);
      move(scratch_, rows_, 1);
    }).else_([&] { move(scratch_, rows_, 0); });
  }

  /// Goes on with the innermost walk, up to the next run of ties that is out of order, or else to its end.
  void find_disorder(Var& begin, Var& end) {
    const Value walk = walks_[depth_ - 1], first = walk.field("next"), last = walk.field("end");
    Var row = first + 1;
    while_([&] { return and_(row < last, [&] { return code_at(row - 1) <= code_at(row); }); }, [&] { row += 1; });
    if_(row >= last, [&] { depth_ -= 1; }).else_([&] {
      const auto prefix_at = [&](const Value& at) {
        return shifted(code_at(at) - walk.field("lowest"), walk.field("shift"));
      };
      const Value prefix = prefix_at(row);
      begin = row - 1;
      end = row + 1;
      while_([&] { return and_(begin > first, [&] { return prefix_at(begin - 1) == prefix; }); }, [&] { begin -= 1; });
      while_([&] { return and_(end < last, [&] { return prefix_at(end) == prefix; }); }, [&] { end += 1; });
      walks_[depth_ - 1].field("next") = end;
    });
  }

  const KeyCoder& coder_;
  const Rows &rows_, &scratch_;
  DType code_type_;
  Var counts_, walks_, depth_ = 0;
};

}  // namespace

Rows Rows::in(std::span<const Call::ArrayArgument> columns, const Value& first) {
  return {columns.size(), [=](size_t column, const Value& row) -> Value { return columns[column]()[first + row]; },
          [=](size_t column, const Value& row, const Value& value) { columns[column]()[first + row] = value; }};
}

void sort_range(const KeyCoder& coder, const Rows& rows, const Rows& scratch, const Value& begin, const Value& end,
                DType counter) {
  RangeSorter(coder, rows, scratch, counter).sort(begin, end);
}

}  // namespace treadle::detail

#pragma once

#include "fft/line.hpp"

// How a CPU holds points in its cache, and transforms them there. Real and imaginary parts lie in separate vectors, so
// butterflies need no shuffles.
namespace treadle::detail::fourier {

/// A loop with an int64 counter, whose addresses the compiler can follow, and which it does not unroll.
void for_rolled(const Operand& count, const LoopBody& body);

/// The same for a loop that calls hooks, and should be vectorised.
void for_hooks(const LinePlan& plan, const Operand& count, const LoopBody& body);

/// Rows of points, with one point in each lane.
class Strip {
 public:
  Strip(View parts, int lanes) : parts_(std::move(parts)), lanes_(lanes) {}

  Strip from(const Operand& row) const;
  Point get(int row, const Value& lane) const { return {parts_[re(row) + lane], parts_[im(row) + lane]}; }
  void set(int row, const Value& lane, const Point& point) const;
  void copy_row_to(const Strip& target) const;
  void clear(const Operand& rows) const;
  /// Takes as many rows as there are lanes.
  void transpose_to(const Strip& target) const;

 private:
  int re(int row) const { return 2 * row * lanes_; }
  int im(int row) const { return re(row) + lanes_; }

  View parts_;
  int lanes_;
};

/// The same row of each field, as hooks see it.
struct Row {
  Points get(const Value& lane) const;
  void set(const Value& lane, const Points& points) const;

  std::vector<Strip> fields;
};

/// A matrix of points for each field, as strips of columns in local memory.
class Sheet {
 public:
  Sheet(const LinePlan& plan, int64_t rows, int64_t columns);

  Strip strip(const Value& number, const Operand& field) const;
  Row row(const Value& strip_number, const Operand& row) const;
  /// Stale bits in spare lanes could be subnormal numbers, which are slow.
  void clear(const Value& strip_number) const;
  /// Its memory, for another use.
  const View& parts() const { return parts_; }

 private:
  int lanes_, fields_;
  /// A spare row keeps the strips out of each other's cache sets.
  int64_t pitch_;
  View parts_;
};

/// Spreads a tile's prefetches evenly over its butterflies, so that memory is busy while they are.
class Prefetcher {
 public:
  Prefetcher(const LinePlan& plan, const HooksOfLine& hooks, int64_t stages);

  /// Follows a butterfly on all lanes.
  void advance(int radix);

 private:
  const LinePlan& plan_;
  const HooksOfLine& hooks_;
  int64_t stages_;
  Var next_;
};

/// Transforms the columns of strips in place. That leaves or needs one side with its digits reversed.
class ColumnTransform {
 public:
  ColumnTransform(const Stages& stages, const Table& twiddles, int lanes, Prefetcher& prefetcher)
      : stages_(stages), twiddles_(twiddles), lanes_(lanes), prefetcher_(prefetcher) {}

  /// The row of a position on that side.
  Value reversed(const Value& position) const;
  /// The points on the other side are multiplied by `factors`, if there are any.
  void to_reversed(const Strip& strip, const Strip* factors = nullptr) const;
  void from_reversed(const Strip& strip, const Strip* factors = nullptr) const;

 private:
  /// Runs the stages up to `last` on one block, depth first, so that small blocks stay in the nearest cache.
  void run(const Strip& block, size_t last, bool is_to_reversed, const Strip* factors) const;
  void run_stage(const Strip& block, const Stage& stage, bool is_to_reversed, const Strip* factors) const;

  const Stages& stages_;
  const Table& twiddles_;
  int lanes_;
  Prefetcher& prefetcher_;
};

/// Calls one of a line's hooks for one point of each field: the load if no transform is done, or the store if all are.
void visit(const LinePlan& plan, int done, const Hooks& hooks, const Value& position, const Row& row,
           const Value& lane);

/// How many of `count` items lie in the block that has this number.
Value in_block(const Value& number, int block, int64_t count);

}  // namespace treadle::detail::fourier

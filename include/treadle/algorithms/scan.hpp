#pragma once

#include "treadle/algorithms/operator.hpp"
#include "treadle/core/axes.hpp"

// Scans take their Source in row-major order, and never swap operands. The Source sees the elements as they were before
// the Sink ran. The same call on the same device gives the same bits.
namespace treadle {

/// Which values a scan combines, and how it runs.
struct ScanOptions {
  /// The scan runs through these, flattened in the order given, and afresh for each position along the others.
  Axes axes;
  /// Not zero where the scan starts afresh.
  std::optional<Source> segment_starts;
  /// Runs on one work-item, strictly in order, for debugging.
  bool sequential = false;
};

/// Gives the Sink, for each index, `item` (the values up to this one, combined), `prev_item` (those before it, or the
/// neutral value if there are none) and, without segments or chosen axes, `last_item` (all of them). An array stores
/// `item`.
void scan(Source values, const Operator& op, const Sink& output, const ScanOptions& options = {});
/// Gives the Sink one value, that of `prev_item`. Being the first, it is `item` to a snippet.
void exclusive_scan(Source values, const Operator& op, const Sink& output, const ScanOptions& options = {});

/// These two work in place.
void inclusive_scan(const Array& array, const Operator& op = Operator::plus(), const Axes& axes = {});
void exclusive_scan(const Array& array, const Operator& op = Operator::plus(), const Axes& axes = {});

/// The running sums and products, in the Source's shape if axes are chosen, and else flattened. Booleans and integers
/// are widened to 64 bits, as NumPy does.
Array cumsum(Source values, const Axes& axes = {});
Array cumprod(Source values, const Axes& axes = {});

/// A scan in OpenCL C. All its snippets see the parameters and the length `N`.
class Scan {
 public:
  /// Makes `name` stand for `array[i + offset]` in the input and segment_start snippets. The offset is 0 or -1.
  struct LookBehind {
    std::string name, array;
    int offset = 0;
  };

  /// The type in which values are combined, and the snippets.
  struct Definition {
    DType dtype;
    Declaration parameters;
    /// The value at `i`.
    std::string input;
    /// The value of `a` and then `b`. One that mentions `across_seg_boundary`, which says that a segment starts within
    /// `b`, must itself start afresh; for others that is done.
    std::string combine = "a + b";
    /// The `prev_item` of a first element.
    std::string neutral = "0";
    /// Statements that see `i`, `item`, `prev_item` and `last_item`.
    std::string output;
    /// If not empty, whether a segment starts at `i`, whose input value is `a`.
    std::string segment_start;
    /// Short names for elements, such as `previous` for `x[i - 1]`.
    std::vector<LookBehind> look_behind;
    /// As in ScanOptions.
    bool sequential = false;
    SnippetOptions options;
  };

  explicit Scan(const Definition& definition);

  /// Scans over the flat indices of the first array.
  template <class... Arguments>
  void operator()(Arguments&&... arguments) const {
    detail::call_with(*this, std::forward<Arguments>(arguments)...);
  }
  /// The same for a list of arguments.
  void call(std::span<Argument> arguments) const;

  /// The same scan over this many indices.
  Scan over(int64_t size) const { return {state_, size}; }

 private:
  struct State;
  Scan(std::shared_ptr<const State> state, int64_t size) : state_(std::move(state)), size_(size) {}

  std::shared_ptr<const State> state_;
  std::optional<int64_t> size_;
};

}  // namespace treadle

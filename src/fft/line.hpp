#pragma once

#include <optional>

#include "fft/tables.hpp"

// The transform of a tile of lines that stays on the chip. Other code reaches it through hooks.
namespace treadle::detail::fourier {

/// The product of the prime factors above 13.
int64_t rough_part(int64_t n);
/// Whether a length has no prime factor that is too large for a butterfly: on any device, or on this one.
bool is_smooth(int64_t n);
bool is_smooth_for(const Capabilities& device, int64_t n);

/// The fewest and most even factors of `n` that are allowed, largest first. Each of its primes must be allowed.
Shape even_factors(int64_t n, int64_t largest, const std::function<bool(int64_t)>& is_allowed);

/// The positions first + q · step along a line, for q below `count`.
struct Comb {
  Value operator[](int q) const { return first + q * step; }

  /// An integer that is at most `step`.
  Value first;
  int step, count;
};

/// What happens to the points of one line. A tile's lines are all loaded before any of them is stored. With several
/// fields, point q of field f is at f · count + q.
struct Hooks {
  std::function<Points(const Comb&)> load;
  /// Changes the points between two transforms, of which `done` have run. Each is a forward one: conjugating a
  /// spectrum here, and again in the next hook, makes it the inverse.
  std::function<void(int done, const Comb&, Points&)> middle;
  std::function<void(const Comb&, Points&)> store;
  /// A CPU calls these, if they are given, amid its arithmetic and for one position in each cache line. They prefetch
  /// what the same line of the next tile will load, and what this line will store.
  std::function<void(const Value&position)> prefetch_load, prefetch_store;
  /// An int32 that is 0 without the compiler knowing. If it is given, a GPU loads the twiddles anew for each transform.
  std::optional<Value> opaque_zero;
};
/// Gives the hooks of a line, by its position in the tile.
using HooksOfLine = std::function<Hooks(const Value& line)>;

/// Where a transform of 2 · length reals, which are packed in pairs, has the step of `untangled`. The hook on that side
/// sees length + 1 bins.
enum class Untangle : uint8_t { never, after_load, before_store };

/// What a kernel asks of a line transform.
struct LineTask {
  /// It must be smooth for the device.
  int64_t length;
  DType dtype;
  /// Whether neighbours in memory belong to neighbouring lines, before a transform and after it. Each further
  /// transform swaps the two.
  bool samples_lie_across = false, bins_lie_across = false;
  /// How many transforms follow each other, and of how many fields, which the hooks see together.
  int transforms = 1, fields = 1;
  /// This needs one transform of one field.
  Untangle untangle = Untangle::never;
  /// Whether the hooks run no code of a user's, which lets a CPU vectorise them without checks.
  bool has_plain_hooks = false;
};

/// How a device does that.
struct LinePlan : LineTask {
  /// Nothing if the lines do not fit the chip.
  static std::optional<LinePlan> make(const LineTask& task, const Capabilities& device);

  int64_t tile_bytes() const { return int64_t{lines} * fields * length * dtype.size(); }
  /// The positions that the first hook sees, and the last.
  int64_t loaded() const { return length + (untangle == Untangle::after_load); }
  int64_t stored() const { return length + (untangle == Untangle::before_store); }

  Shape radices;
  /// The lines of a tile, and the work-items that share each. On a CPU, one takes them all.
  int lines = 1, workers = 1;
  int group_size = 1, resident_groups = 0;
  /// The distance of lines in a GPU's local memory.
  int pitch = 0;
  /// The lanes of a CPU's vectors; 0 on a GPU.
  int lanes = 0;
  /// If a CPU folds each line into a matrix: the radices along its rows. `radices` are those along its columns.
  Shape row_radices;
};

/// A stage of Stockham's algorithm. Its butterfly j takes the points j + q · count, twiddles and transforms them, and
/// puts them at j / done · done · radix + j % done + q · done.
struct Stage {
  /// The gap in a GPU's local memory after each done · radix points, which spreads them over its banks.
  int padding() const;
  /// Where the twiddle of point q is in the table, for a butterfly whose j % done is `phase`.
  Value twiddle_at(const Value& phase, int q) const { return phase + (first_twiddle + (q - 1) * done); }

  int radix, count;
  /// The product of the earlier radices.
  int done;
  /// Where its twiddles start in the table.
  int first_twiddle;
};
using Stages = std::vector<Stage>;
Stages stages_of(const Shape& radices, int first_twiddle);

class LineTransform {
 public:
  /// Adds its table to the call, and its plan to the call's key.
  LineTransform(Call& call, const LinePlan& plan);

  Grid grid(const char* name, int64_t groups) const { return {name, groups, plan_.group_size, plan_.resident_groups}; }

  /// Traces the transforms of the tile's first `present` lines. The whole group must call it.
  void operator()(const Value& present, const HooksOfLine& hooks) const;

 private:
  /// For GPUs: points stay in registers, and change hands through local memory.
  void trace_tiled(const Value& present, const HooksOfLine& hooks) const;
  /// For CPUs: each line has a SIMD lane.
  void trace_chunked(const Value& present, const HooksOfLine& hooks) const;
  /// For dense lines on CPUs: each column of one line has a lane, and then each row.
  void trace_folded(const HooksOfLine& hooks) const;

  LinePlan plan_;
  /// On a GPU, the way back has the radices in reverse, so that it starts from the points that a work-item holds
  /// already. A folded line has the stages of its columns in `out_`, and those of its rows in `back_`.
  Stages out_, back_;
  Table twiddles_, fold_twiddles_, untangling_;
};

/// Division of a value that is not negative by a constant.
std::pair<Value, Value> divide_by_constant(const Value& dividend, int64_t divisor);

}  // namespace treadle::detail::fourier

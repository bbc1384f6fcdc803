#pragma once

#include <optional>

#include "fft/tables.hpp"

// The transform of a tile of lines that stays on the chip. Other code reaches it through hooks.
namespace treadle::detail::fourier {

/// Whether a length has no prime factor that is too large for a butterfly.
bool is_smooth(int64_t n);

/// The fewest and most even factors of `n` that are allowed, largest first. Each of its primes must be allowed.
Shape even_factors(int64_t n, int64_t largest, const std::function<bool(int64_t)>& is_allowed);

/// The positions first + q · step along a line, for q below `count`.
struct Comb {
  Value operator[](int q) const { return first + q * step; }

  /// An int32 below `step`.
  Value first;
  int step, count;
};

/// What happens to the points of one line. A tile's lines are all loaded before any of them is stored.
struct Hooks {
  std::function<Points(const Comb&)> load;
  /// For a round trip: changes the spectrum, which is then transformed forward once more. Conjugating it here, and
  /// again in `store`, makes that the inverse.
  std::function<void(const Comb&, Points&)> middle;
  std::function<void(const Comb&, Points&)> store;
};
/// Gives the hooks of a line, by its int32 position in the tile.
using HooksOfLine = std::function<Hooks(const Value& line)>;

/// What a kernel asks of a line transform.
struct LineTask {
  /// It must be smooth.
  int64_t length;
  DType dtype;
  /// Whether neighbours in memory belong to neighbouring lines, for the samples and for the spectrum.
  bool samples_lie_across = false, bins_lie_across = false;
  bool is_round_trip = false;
};

/// How a device does that.
struct LinePlan : LineTask {
  /// Nothing if the lines do not fit the chip.
  static std::optional<LinePlan> make(const LineTask& task, const Capabilities& device);

  int64_t tile_bytes() const { return lines * length * dtype.size(); }

  Shape radices;
  /// The lines of a tile, and the work-items that share each. On a CPU, one takes them all.
  int lines = 1, workers = 1;
  int group_size = 1, resident_groups = 0;
  /// The distance of lines in a GPU's local memory.
  int pitch = 0;
};

/// A stage of Stockham's algorithm. Its butterfly j takes the points j + q · count, twiddles and transforms them, and
/// puts them at j / done · done · radix + j % done + q · done.
struct Stage {
  /// The gap in a GPU's local memory after each done · radix points, which spreads them over its banks.
  int padding() const;

  int radix, count;
  /// The product of the earlier radices.
  int done;
  /// Where its twiddles start in the table.
  int first_twiddle;
};

class LineTransform {
 public:
  /// Adds its table to the call, and its plan to the call's key.
  LineTransform(Call& call, const LinePlan& plan);

  Grid grid(const char* name, int64_t tiles) const { return {name, tiles, plan_.group_size, plan_.resident_groups}; }

  /// Traces the forward transform of the tile's first `present` lines. The whole group must call it.
  void operator()(const Value& present, const HooksOfLine& hooks) const {
    is_tiled_ ? trace_tiled(present, hooks) : trace_chunked(present, hooks);
  }

 private:
  /// For GPUs: points stay in registers, and change hands through local memory.
  void trace_tiled(const Value& present, const HooksOfLine& hooks) const;
  /// For CPUs: each line has a SIMD lane.
  void trace_chunked(const Value& present, const HooksOfLine& hooks) const;
  /// That of point q of a butterfly whose j % done is `phase`.
  Point twiddle_of(const Stage& stage, const Value& phase, int q) const {
    return twiddles_[phase + (stage.first_twiddle + (q - 1) * stage.done)];
  }

  LinePlan plan_;
  bool is_tiled_;
  /// The way back has the radices in reverse, so that it starts from the points that a work-item holds already.
  std::vector<Stage> out_, back_;
  Table twiddles_;
};

/// Division of a value that is not negative by a constant.
std::pair<Value, Value> divide_by_constant(const Value& dividend, int64_t divisor);

}  // namespace treadle::detail::fourier

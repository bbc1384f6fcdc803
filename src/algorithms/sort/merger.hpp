#pragma once

#include "array/call.hpp"

// The merge sort. Its input is in pieces, lines or segments, which it sorts apart. One launch sorts each tile of each
// piece, and each further launch merges pairs of runs.
namespace treadle::detail {

struct MergeSettings {
  int group_size = 256;
  /// A work-item of a GPU takes this many bytes of a tile, but at most this many items.
  int bytes_per_item = 136, most_items = 17;
  /// The registers that it needs besides those for its items.
  int spare_registers = 21;
  /// The size of a tile on a CPU.
  int chunk_bytes = 128 << 10;
  /// Beyond this many groups for each multiprocessor or thread, groups take several tiles.
  int groups_per_unit = 12;
};

MergeSettings& merge_settings();

/// How a device tiles items of one type.
struct MergeTiling {
  /// Throws ValueError if the device has no room for even the smallest tile.
  MergeTiling(std::string_view label, Device on, DType dtype);
  int size() const { return threads * items; }

  DType dtype;
  int threads, items;
};

/// A line or segment, in traced code. All parts are int64.
struct Piece {
  /// The flat index of an item.
  Value flat(const Value& position) const { return first + position * step; }

  Value first, step, length;
};

struct PieceTile {
  Piece piece;
  /// Among the tiles of its piece.
  Value number;
};

/// Where the pieces lie. None is empty.
class Pieces {
 public:
  virtual ~Pieces() = default;

  /// Upper bounds.
  virtual int64_t longest() const = 0;
  virtual int64_t most_tiles() const = 0;

  // While tracing.
  virtual Value tile_count() const = 0;
  virtual PieceTile tile(const Value& number) const = 0;
};

/// What is sorted. All but the constructor is called while tracing.
class MergeItems {
 public:
  virtual ~MergeItems() = default;

  virtual Value read(const Piece& piece, const Value& position) const = 0;
  virtual void write(const Piece& piece, const Value& position, const Value& item) const = 0;
  /// It is given only items that were read. Whatever it says, the sort stays in bounds, and writes only such items.
  virtual Value precedes(const Value& a, const Value& b) const = 0;

  DType dtype;
  /// If it has code, it reads what `write` stored, and the output serves as one of the two buffers.
  Port read_back;

 protected:
  /// Sets read_back if the Sink is an array that keeps the items as they are.
  void try_reading_back(Call& call, const Code& sink);
};

/// One merge sort, as its schedules see it. Pass 0 sorts tiles, and pass p leaves runs of 2^p tiles.
class Merger {
 public:
  using Read = std::function<Value(const Value& position)>;
  using Write = std::function<void(const Value& position, const Value& item)>;

  Merger(Call& call, const MergeTiling& tiling, const Pieces& pieces, const MergeItems& items);
  void run();
  /// The groups that share this many tasks.
  int64_t groups_for(int64_t tasks) const;

  // While tracing.
  Value pass() const { return pass_(); }
  /// The position of a tile's first item, and how many it has, as an int32.
  Value start_of(const PieceTile& tile) const { return tile.number * tiling.size(); }
  Value count_of(const PieceTile& tile) const;
  /// Whether this pass has work in the piece.
  Value is_unfinished(const Piece& piece) const { return passes_left(piece) >= 0; }
  /// Reads the piece as the last pass left it.
  Read input(const Piece& piece) const;
  /// Traces `body` once for each place where this pass may leave the piece.
  void with_output(const Piece& piece, const std::function<void(const Write&)>& body) const;

  /// Where the earlier of the two runs that make up a tile stands, once the output reaches `position`.
  Value find_split(const PieceTile& tile, const Value& position) const;
  /// What a tile takes from those runs: `count` items in all, of which the first `from_earlier` come from the earlier.
  struct Parts {
    Value position(const Value& k) const;

    Value earlier, later, from_earlier, count;
  };
  /// From the splits at the tile's start and end.
  Parts parts_of(const PieceTile& tile, const Value& start_split, const Value& end_split) const;

  Call& call;
  const MergeTiling& tiling;
  const Pieces& pieces;
  const MergeItems& items;

 private:
  struct Runs {
    Value start, middle, end;
  };
  Runs runs_of(const PieceTile& tile) const;
  Value passes_left(const Piece& piece) const;

  int passes_;
  Buffer odd_memory_, even_memory_;
  /// Where a pass leaves its runs if an odd or even number of passes is to come.
  Call::ArrayArgument odd_, even_;
  Call::ScalarArgument pass_;
};

/// Merging the runs from `start` to `middle` and on to `end`, where the first stands once the output reaches
/// `position`. This is the merge path of Odeh, Green, Mwassi, Shmueli and Birk (2012).
Value merge_path(const Merger::Read& read, const MergeItems& items, const Value& start, const Value& middle,
                 const Value& end, const Value& position);

void sort_tiles_tiled(const Merger& merger);
void merge_runs_tiled(const Merger& merger);
void sort_tiles_chunked(const Merger& merger);
void merge_runs_chunked(const Merger& merger);

}  // namespace treadle::detail

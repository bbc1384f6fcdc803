#pragma once

#include "algorithms/sort/merger.hpp"
#include "algorithms/sort/ports.hpp"

// Pieces and items that more than one kind of merge sort uses.
namespace treadle::detail {

/// The lines along an axis.
class LinePieces final : public Pieces {
 public:
  LinePieces(Call& call, const Lines& lines, int tile_size);

  int64_t longest() const override { return lines_.length; }
  int64_t most_tiles() const override;
  Value tile_count() const override { return tile_count_(); }
  PieceTile tile(const Value& number) const override;

 private:
  Lines lines_;
  int tile_size_;
  BoundLines bound_;
  Call::ScalarArgument tile_count_;
};

/// The keys of a SortJob, each with its position in its piece if anything is carried.
class KeyedItems final : public MergeItems {
 public:
  KeyedItems(Call& call, const SortJob& job, const SortPorts& ports);

  Value read(const Piece& piece, const Value& position) const override;
  void write(const Piece& piece, const Value& position, const Value& item) const override;
  Value precedes(const Value& a, const Value& b) const override { return ports_.precedes(key_of(a), key_of(b)); }

 private:
  Value key_of(const Value& item) const { return position_type_ ? item[0] : item; }

  const SortPorts& ports_;
  /// No type if positions are not needed.
  DType position_type_;
};

}  // namespace treadle::detail

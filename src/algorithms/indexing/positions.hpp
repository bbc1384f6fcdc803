#pragma once

#include "array/call.hpp"
#include "treadle/array/source.hpp"

// Every way of indexing comes down to Positions, through which one Source reads and one Sink writes.
namespace treadle::detail {

/// For each index of a result, a tuple: the row-major position of the element that it stands for, as an int64, and
/// whether there is such an element. Indices that are out of bounds are reported.
class Positions final : public Code {
 public:
  /// An axis along which indices choose.
  struct IndexedAxis {
    /// They broadcast to the result.
    CodePointer indices;
    int64_t extent, step;
  };
  /// A position is `first`, plus `steps` times the result's coordinates, plus each indexed axis's step times its index.
  struct Walk {
    void add_axis(int64_t extent, int64_t step) { shape.push_back(extent), steps.push_back(step); }

    Shape shape;
    Strides steps;
    int64_t first = 0;
    std::vector<IndexedAxis> indexed;
  };

  /// `operation` is a literal, for errors.
  Positions(std::string_view operation, Device device, Walk walk);

  void bind(Call& call, const Binding& binding) const override;
  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override;

  /// The same positions, for use at once. Where each index serves a long row, a CPU checks them all now: a loop that
  /// may report cannot be vectorised.
  static std::shared_ptr<const Positions> settled(std::shared_ptr<const Positions> positions);

  /// If the last axis is a short, whole row of a dense array of `count` elements: the positions of those rows, with an
  /// extent of 1 along that axis. Else null.
  std::shared_ptr<const Positions> of_short_rows(int64_t count) const;

  const std::string_view operation;
  const Device device;

 private:
  /// An array without memory, whose strides are the steps. A call merges its axes with those of the real arrays.
  Stored grid_;
  int64_t first_;
  std::vector<IndexedAxis> indexed_;
  /// If there is such code, it gives a position to start from and whether that is valid.
  CodePointer starts_;
};

using PositionsPointer = std::shared_ptr<const Positions>;

/// A Source of the elements at the positions, and a Sink into them.
Source gathered(CodePointer values, PositionsPointer positions);
Sink scattered(const Array& array, PositionsPointer positions);

/// A new array of the elements at the positions.
Array read_at(CodePointer values, const PositionsPointer& positions);
/// Broadcasts the values to the positions' shape, and stores them there.
void write_at(const Array& array, const PositionsPointer& positions, Source values);

/// The elements of any code in memory.
Array materialized(CodePointer code, Device device);

/// Code that can run over `shape`, to which it must broadcast once it has `trailing` more axes of extent 1.
CodePointer spread_over(CodePointer code, const Shape& shape, Device device, int trailing = 0);

/// Values that an operation is to store in elements of this type and shape. Throws if they do not fit either.
CodePointer fitted(std::string_view operation, Source values, DType dtype, const Shape& shape, Device device);

/// Throws TypeError unless these are integers.
void require_indices(std::string_view operation, const Code& indices);

}  // namespace treadle::detail

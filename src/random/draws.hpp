#pragma once

#include "random/drawing.hpp"
#include "random/parameters.hpp"

namespace treadle::detail {

/// A stretch of a generator's sequence, as the values of a distribution.
class Draws final : public Code {
 public:
  /// Throws if the distribution is wrong for the type, or the sequence ends too soon.
  Draws(const std::shared_ptr<random::State>& state, const random::Distribution& distribution, const Shape& shape,
        DType dtype);

  void bind(Call& call, const Binding& binding) const override;
  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override;

  /// Moves the generator past them. While a plan is recorded, that is left to its replays.
  void advance(random::State& state) const;
  /// Writes all elements, computing each block once.
  void fill(const Array& array) const;

  DrawForm draw_form;
  /// The generator's position, its key, and the distribution's parameters if they are numbers.
  std::vector<Scalar> arguments;
  /// Else their checked_pairs.
  CodePointer pairs;

 private:
  void pass_arguments(Call& call) const;

  uint64_t blocks_;
};

struct DrawSettings {
  /// On a GPU: the work-items of a group, and the most batches that each takes.
  int group_size = 256, item_batches = 16;
  /// The batches in a row that a work-item takes after a jump of RANLUX.
  int ranlux_batches = 64;
};

DrawSettings& draw_settings();

}  // namespace treadle::detail

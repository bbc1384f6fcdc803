#pragma once

#include "array/code.hpp"
#include "random/sampling.hpp"

namespace treadle::detail {

/// All that the code of a draw depends on.
///
/// Elements come in batches, each of which starts on a fresh block: as many samples as one block holds, or else one
/// sample from as many blocks as it needs.
struct DrawForm {
  DrawForm(Engine engine, Family family, DType dtype);

  int batch_size() const { return batch_samples * sample.values; }

  Engine engine;
  Family family;
  DType dtype;
  SampleSize sample;
  int batch_samples, batch_blocks;
};

/// A stretch of a generator's sequence, as the values of a distribution.
class Draws final : public Code {
 public:
  /// Throws if the distribution is wrong for the type, or the sequence ends too soon.
  Draws(const random::State& state, const random::Distribution& distribution, const Shape& shape, DType dtype);

  void bind(Call& call, const Binding& binding) const override;
  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override;

  /// Writes all elements, computing each block once.
  void fill(const Array& array) const;

  DrawForm draw_form;
  /// The generator's position, its key, and the distribution's parameters.
  std::vector<Scalar> arguments;
  /// The generator's position afterwards.
  uint64_t end;

 private:
  void pass_arguments(Call& call) const;
};

/// Traces the element at a flat index, from values that stand for Draws::arguments.
Value drawn_element(const DrawForm& form, std::span<const Value> arguments, const Operand& flat);

struct DrawSettings {
  /// On a GPU: the work-items of a group, and the most batches that each takes.
  int group_size = 256, item_batches = 16;
  /// The batches in a row that a work-item takes after a jump of RANLUX.
  int ranlux_batches = 64;
};

DrawSettings& draw_settings();

}  // namespace treadle::detail

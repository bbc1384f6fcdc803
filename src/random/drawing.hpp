#pragma once

#include "random/sampling.hpp"

// Which words each element takes, and what happens if they are rejected.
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

/// Traces the values of batches, which one work-item must ask for in order.
class Drawing {
 public:
  /// What one attempt gives for an element. See Sample.
  struct Candidate {
    Value value, is_accepted;
  };

  /// The arguments are the generator's position, its key, and any parameters that all elements share.
  Drawing(const DrawForm& form, std::span<const Value> arguments, bool in_lanes = false);

  // Unless the elements share their parameters, `own` has a list of them for each element that is asked for.
  Words batch(const Value& number, std::span<const Words> own = {}) const;
  Value element(const Value& flat, std::span<const Words> own = {}) const;
  std::vector<Candidate> try_batch(const Value& number, const Value& attempt, std::span<const Words> own) const;
  Candidate try_element(const Value& flat, const Value& attempt, std::span<const Words> own) const;

 private:
  Words words_of(const Value& batch, const Value& attempt) const;
  Sample sample_of(std::span<const Value> words, std::span<const Words> own, int element) const;
  Words accepted(int count, const std::function<std::vector<Candidate>(const Value& attempt)>& candidates_at) const;

  const DrawForm& form_;
  Value position_;
  Blocks blocks_;
  std::span<const Value> shared_;
  bool in_lanes_;
};

/// Traces the element at a flat index, from the arguments of a Drawing whose elements share their parameters.
Value drawn_element(const DrawForm& form, std::span<const Value> arguments, const Operand& flat);

}  // namespace treadle::detail

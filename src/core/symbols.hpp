#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "treadle/core/scalar.hpp"

namespace treadle::detail {

using ScalarFormula = std::function<Scalar(std::span<const Scalar>)>;

/// The stand-in scalars of one recording: its parameters, and what the host computes from them at each replay.
class Symbols {
 public:
  /// Those of this thread's recording, if it has one.
  static inline thread_local Symbols* current = nullptr;

  /// A stand-in for the next parameter.
  Scalar parameter(const Scalar& example);
  /// A stand-in for a formula of stand-ins and values. Each replay calls the formulas once, in the order given here.
  Scalar define(ScalarFormula formula, std::span<const Scalar> operands, const Scalar& example);
  /// Where `evaluate` puts the value of a stand-in. Throws ValueError if it belongs to another recording.
  int position_of(uint32_t symbol) const;

  /// Gives each stand-in a value. Within another recording, the values are stand-ins of that one.
  void evaluate(std::span<const Scalar> parameters, std::vector<Scalar>& values) const;

  /// The operands and values that the definitions have for the examples, except where a generator decides them.
  std::vector<Scalar> steady_examples() const;

  /// Throws ValueError for a stand-in that does not belong to this thread's recording.
  static void require_own(const Scalar& scalar);
  /// 0 for a scalar that has a value.
  static uint32_t symbol_of(const Scalar& scalar) { return scalar.symbol_; }
  /// The value that a stand-in would have, if the parameters were their examples.
  static Scalar example_of(Scalar scalar);

 private:
  struct Definition {
    /// Empty for a parameter.
    ScalarFormula formula;
    /// Their examples, and their positions if they are stand-ins, else -1.
    SmallVector<Scalar, 2> operands;
    SmallVector<int, 2> positions;
    Scalar example;
  };

  std::vector<Definition> definitions_;
  std::unordered_map<uint32_t, int> positions_;
};

/// `formula(operands)`, or a stand-in for it if an operand is one. The formula must own all that it uses.
Scalar derive(ScalarFormula formula, std::span<const Scalar> operands);

/// The same for a formula of one Scalar.
template <class Formula>
Scalar derive_from(const Scalar& operand, Formula formula) {
  return derive([formula](std::span<const Scalar> values) { return formula(values[0]); }, {&operand, 1});
}

/// Several scalars as one tuple, which is how a formula returns them, and back.
Scalar tuple_scalar(std::span<const Scalar> parts);
std::vector<Scalar> parts_of(const Scalar& tuple);

}  // namespace treadle::detail

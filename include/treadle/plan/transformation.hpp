#pragma once

#include <variant>

#include "treadle/lang/detail/callable.hpp"
#include "treadle/plan/signature.hpp"

namespace treadle::computations {

/// Where per-element code is running. As a Value it is the flat index, so `x[i]` is the element at the same place.
class Position : public Value {
 public:
  /// For Treadle's own use.
  explicit Position(const Value& flat);

  /// The number of axes.
  int ndim() const { return static_cast<int>(indices_.size()); }
  /// The int64 index along one axis. Negative axes count from the back.
  Value operator[](int axis) const;
  /// All of them, for View::at.
  const std::vector<Operand>& indices() const { return indices_; }

 private:
  std::vector<Operand> indices_;
};

/// The flat index of an array's element, from one index for each group of neighbouring axes. `groups` gives the number
/// of axes in each: in a shape (2, 3, 4), the groups {2, 1} take the indices of a shape (6, 4).
Value flat_index(const View& array, const std::vector<int>& groups, const std::vector<Operand>& indices,
                 Location where = Location());

/// Per-element code with inputs, outputs and scalars, which Computation::connect compiles into a computation's kernels.
class Transformation {
 public:
  /// The lambda takes a Position, and then a View for each array and a Value for each scalar. It is traced when it is
  /// connected, and what it captures is read then: arrays by reference, and numbers by value.
  template <detail::Traceable Lambda>
  Transformation(Signature signature, Lambda lambda, Location where = Location())
      : Transformation(std::move(signature), detail::Callable(std::move(lambda), where)) {}
  Transformation(Signature signature, detail::Callable lambda);

  /// The parameters that the lambda takes after its Position.
  const Signature& signature() const { return signature_; }
  const detail::Callable& lambda() const { return lambda_; }

 private:
  Signature signature_;
  detail::Callable lambda_;
};

/// The standard set. Their arrays are named "output" and "input", and both have `type` unless it says otherwise.
namespace transformations {

/// A constant; or a type, which adds a scalar parameter of that type named "value".
using Term = std::variant<Scalar, DType>;

/// Connecting it gives a parameter the strides of `type`.
Transformation copy(const ArrayType& type);
/// Repeats the input to fill `shape`, by NumPy's rules.
Transformation broadcast(const ArrayType& type, const Shape& shape);
/// The output has `dtype`.
Transformation cast(const ArrayType& type, DType dtype);

/// input + term, input * term and input / term.
Transformation add(const ArrayType& type, const Term& term);
Transformation multiply(const ArrayType& type, const Term& term);
Transformation divide(const ArrayType& type, const Term& term);
/// |input|^term. The output is real.
Transformation abs_power(const ArrayType& type, const Term& term);

/// From a complex "input" of `type` to the outputs "real" and "imag".
Transformation split_complex(const ArrayType& type);
/// From the inputs "real" and "imag" to a complex "output" of `type`.
Transformation combine_complex(const ArrayType& type);

/// It has only an input, and stores nothing.
Transformation discard(const ArrayType& type);
/// It has no input.
Transformation fill(const ArrayType& type, const Term& term);

}  // namespace transformations
}  // namespace treadle::computations

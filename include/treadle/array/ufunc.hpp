#pragma once

#include "treadle/array/arithmetic.hpp"

namespace treadle {

namespace detail {
class UfuncState;
}

/// A user's elementwise function of arrays and scalars. Like the built-in ones, it broadcasts, is lazy, fuses into
/// whatever reads it, and is never contracted into fused multiply-adds. It must be pure.
class Ufunc {
 public:
  /// A lambda from Values to a Value. It is traced once for each set of types, when it reads the numbers that it
  /// captured, so pass what varies as an operand. A C++ number takes the precision of the arrays of its own kind.
  template <detail::Traceable Lambda>
  requires(!std::is_same_v<Lambda, Ufunc>) Ufunc(Lambda lambda, std::string name = "ufunc", Location where = Location())
      : Ufunc(detail::Callable(std::move(lambda), where), std::move(name)) {}
  Ufunc(detail::Callable lambda, std::string name);
  /// A snippet with a value, whose parameters are all scalars. Operands convert to them as they do in `assign`.
  explicit Ufunc(const Snippet& snippet);

  /// The lazy result for arrays and scalars that broadcast together.
  template <class... Operands>
  Array operator()(Operands&&... operands) const {
    const std::array<ArrayOperand, sizeof...(Operands)> list{ArrayOperand(std::forward<Operands>(operands))...};
    return call(list);
  }
  /// The same for a list of them.
  Array call(std::span<const ArrayOperand> operands) const;

 private:
  std::shared_ptr<const detail::UfuncState> state_;
};

}  // namespace treadle

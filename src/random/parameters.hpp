#pragma once

#include "array/code.hpp"
#include "random/sampling.hpp"

// From the two parameters that each distribution has, to those that `sample` needs.
namespace treadle::detail {

/// A distribution, whatever its family.
struct Law {
  explicit Law(const random::Distribution& distribution);

  /// Whether a parameter is more than a number.
  bool varies() const {
    return std::ranges::any_of(given, [](const auto& code) { return !is_number(*code); });
  }
  static bool is_number(const Code& code) { return code.form == Code::Form::constant; }
  const char* label() const;
  const char* parameter_name(int position) const;

  Family family;
  std::array<CodePointer, 2> given;
  Endpoint endpoint = Endpoint::excluded;
};

/// The scalars that `sample` needs. Throws TypeError or ValueError, naming the parameter, if there are no such values.
/// For a law that varies, it checks only what the host can know, and the scalars mean nothing.
std::vector<Scalar> sampling_parameters(const Law& law, DType dtype);

/// For a law that varies: the code of a pair for each element, which is fit for `derived_parameters`. It reports
/// a bad pair as a fault and gives a good one in its place, so that no loop of rejections is endless.
CodePointer checked_pairs(const Law& law, const Shape& shape, DType dtype);

/// Traces what `sample` needs, from the parts of such a pair.
Words derived_parameters(Family family, const Value& first, const Value& second);

}  // namespace treadle::detail

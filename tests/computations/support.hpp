#pragma once

#include "support/data.hpp"
#include "treadle/plan.hpp"

namespace tc = treadle::computations;
namespace standard = tc::transformations;

namespace treadle::test {

using Floats = std::vector<float>;

/// Tests share these types, and so their kernels.
inline const tc::ArrayType row{6, float32}, table{{2, 3}, float32};

/// 0, 1, 2 and so on.
inline Array counting(const tc::ArrayType& type, float first = 0) {
  Floats numbers(element_count(type.shape));
  for (float& number : numbers) number = first++;
  return asarray(numbers.data(), type.shape, float32);
}

/// Such as "out:o x:i factor:s".
inline std::string outline(const tc::Signature& signature) {
  std::string text;
  for (const tc::Parameter& parameter : signature) {
    constexpr const char* roles[] = {"i", "o", "io", "s"};
    text += (text.empty() ? "" : " ") + parameter.name + ":" + roles[static_cast<int>(parameter.role)];
  }
  return text;
}

/// out = a + factor * b.
inline tc::Computation axpy() {
  return tc::pure_parallel(
      {tc::output("out", row), tc::input("a", row), tc::input("b", row), tc::scalar("factor", float32, 1)},
      [](const tc::Position& i, View out, View a, View b, Value factor) { out[i] = a[i] + factor * b[i]; });
}

}  // namespace treadle::test

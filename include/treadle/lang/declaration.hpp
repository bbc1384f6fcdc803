#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "treadle/core/dtype.hpp"

namespace treadle {

/// One parameter of a snippet.
struct Declared {
  DType dtype;
  std::string name;
  bool is_array = false;
  /// Whether an array may only be read.
  bool is_const = false;
};

/// The parameters of a snippet, from C text such as "float a, const float *x" or from a list.
/// Throws TypeError for an unknown type, `**`, `__local`, `__constant`, or a name that is reserved or used twice.
class Declaration {
 public:
  /// No parameters.
  Declaration() = default;
  Declaration(std::string_view text);
  Declaration(const char* text) : Declaration(std::string_view(text)) {}
  Declaration(const std::string& text) : Declaration(std::string_view(text)) {}
  Declaration(std::vector<Declared> parameters);

  /// In their order.
  const std::vector<Declared>& parameters() const { return parameters_; }

 private:
  std::vector<Declared> parameters_;
};

}  // namespace treadle

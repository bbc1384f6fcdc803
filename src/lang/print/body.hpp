#pragma once

#include <map>
#include <set>

#include "lang/kernel_text.hpp"
#include "lang/routine.hpp"

namespace treadle::detail {

/// What the bodies of one program share.
struct PrintContext {
  Dialect dialect;
  /// The name of each routine that can be called.
  std::map<const Routine*, std::string> names;
  /// Lines that bodies need at file scope.
  std::set<std::string> helpers;
  std::vector<std::string> sites = {""};
};

/// The name of a traced routine's parameter.
std::string parameter_name(const Routine& routine, size_t position);

/// The statements of a traced routine, indented by one level.
std::string print_body(const Routine& routine, PrintContext& context);

}  // namespace treadle::detail

#pragma once

#include "core.hpp"
#include "treadle/lang/value.hpp"

namespace treadle::python {

/// A line of a Python file, whose name is kept for as long as the process lasts. This needs the GIL.
Location python_line(const std::string& file, int line);

/// Python's handle on the kernel language. It adds to the current trace, in the name of one line of the user's.
struct Builder {
  Operand operand(const Value& value) const { return {value, where}; }
  std::vector<Operand> operands(const std::vector<Value>& values) const {
    std::vector<Operand> list;
    for (const Value& value : values) list.push_back(operand(value));
    return list;
  }

  Location where{"?", 0};
};

}  // namespace treadle::python

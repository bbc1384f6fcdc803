#pragma once

#include <string>
#include <vector>

namespace treadle::cli {

/// Runs the `treadle` command on the arguments after its name, and returns its status: 0, or 1 after an error, or 2
/// after a wrong use. What an interrupt check throws passes through.
int run(const std::vector<std::string>& arguments);

}  // namespace treadle::cli

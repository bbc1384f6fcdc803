#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace treadle::cli {

/// Prints rows with their cells in aligned columns.
void print_aligned(const std::vector<std::vector<std::string>>& rows);

/// Such as "512 MiB" or "1.5 GiB".
std::string format_bytes(int64_t bytes);

}  // namespace treadle::cli

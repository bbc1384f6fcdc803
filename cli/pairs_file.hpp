#pragma once

#include <optional>

#include "io/file.hpp"
#include "treadle/particles/neighbors.hpp"

namespace treadle::cli {

/// Where pairs go: a .npy file, a .csv file, or for "-" the standard output, as CSV.
class PairsFile {
 public:
  /// Fails at once if it cannot be written. An old file stays as it is until `save` succeeds.
  explicit PairsFile(const std::filesystem::path& path);

  /// Writes a row for each pair: i and j, and the shift and the distance if the list has them.
  void save(const particles::NeighborList& list);

 private:
  void write(std::string_view bytes);

  bool is_npy_ = false;
  std::optional<detail::OutputFile> file_;
};

}  // namespace treadle::cli

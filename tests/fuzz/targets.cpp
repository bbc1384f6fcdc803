#include "fuzz/targets.hpp"

#include <fstream>

#include "support/process.hpp"

namespace treadle::test::fuzz {

void require(bool holds, std::string_view claim) {
  if (!holds) throw std::logic_error("it is not true that " + std::string(claim));
}

std::filesystem::path scratch_file(const std::string& name, std::string_view bytes) {
  static const TemporaryDirectory folder;
  const std::filesystem::path path = folder.path / name;
  // Some file systems flush a file that is overwritten.
  std::filesystem::remove(path);
  std::ofstream file(path, std::ios::binary);
  require(static_cast<bool>(file << bytes << std::flush), "the scratch file can be written");
  return path;
}

}  // namespace treadle::test::fuzz

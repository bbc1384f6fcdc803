#pragma once

#include <filesystem>
#include <fstream>

#include "support/data.hpp"

namespace treadle::test {

/// Gives each test an empty folder.
class WithFiles : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = std::filesystem::temp_directory_path() / "treadle-io-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder = pattern;
    path = folder / "a file";
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  const std::filesystem::path& file_of(std::string_view bytes) const {
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }
  std::string contents() const {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  std::filesystem::path folder, path;
};

}  // namespace treadle::test

#include <gtest/gtest.h>

#include "fuzz/targets.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

/// The seeds include each input that once broke a parser. The names of malformed ones start with "refused".
TEST(FuzzTargets, AcceptOrRefuseTheirSeeds) {
  for (const auto& [name, target] : fuzz::targets) {
    int count = 0;
    for (const auto& seed : std::filesystem::directory_iterator(TREADLE_TESTS_DIR "/fuzz/seeds/" + name)) {
      SCOPED_TRACE(seed.path());
      EXPECT_EQ(target(read_file(seed)), !seed.path().filename().string().starts_with("refused"));
      ++count;
    }
    EXPECT_GT(count, 0) << name;
  }
}

}  // namespace
}  // namespace treadle::test

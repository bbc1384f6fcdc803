#include <gmock/gmock.h>

#include <fstream>

#include "runtime/disk_cache.hpp"
#include "runtime/kernels.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

namespace fs = std::filesystem;
using detail::Key;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* compiled = "compiles 1, hits 0";
constexpr const char* loaded = "compiles 0, hits 1";

/// What most children here do.
void run_one_kernel() {
  Buffer buffer = buffer_of({1});
  add(buffer, buffer, 1);
  add(buffer, buffer, 1);
  EXPECT_THAT(values_of(buffer), ElementsAre(3));
  std::printf("compiles %d, hits %d\n", int(statistics().compiles), int(statistics().disk_hits));
}

class Cache : public testing::Test {
 protected:
  Child start(Environment changes = {}) const {
    changes.insert({{"TREADLE_CACHE_DIR", cache.path}, {"TREADLE_CACHE", ""}, {"TREADLE_CACHE_BYTES", ""}});
    return Child(changes);
  }

  const TemporaryDirectory cache;
};

TEST_F(Cache, TellsKernelsApartByFlagsButNotByLabel) {
  const Device device = Device::current();
  detail::KernelText text = kernel_text("out[i] = k;", detail::dialect_of(device));
  const detail::Program* first = &build_program(device, text, "one");
  EXPECT_EQ(&build_program(device, text, "two"), first);
  text.fast_math = true;
  EXPECT_NE(&build_program(device, text, "one"), first);
}

TEST_F(Cache, IsSharedByConcurrentProcesses) {
  if (is_child()) return run_one_kernel();
  Child children[] = {start(), start(), start()};
  for (Child& child : children) EXPECT_THAT(child.output(), Not(HasSubstr("treadle:")));
  EXPECT_EQ(cache.files().size(), 1);
  EXPECT_THAT(start().output(), HasSubstr(loaded));
}

TEST_F(Cache, ReplacesDamagedEntries) {
  if (is_child()) return run_one_kernel();
  start().output();
  const fs::path entry = cache.files().at(0);
  fs::resize_file(entry, fs::file_size(entry) / 2);
  EXPECT_THAT(start().output(), HasSubstr(compiled));
  EXPECT_THAT(start().output(), HasSubstr(loaded));
}

TEST_F(Cache, ReplacesABinaryThatDoesNotLoad) {
  if (is_child()) {
    if (const char* name = std::getenv("ENTRY")) {
      const std::string digits = name;
      const Key key = {std::stoul(digits.substr(16), nullptr, 16), std::stoul(digits.substr(0, 16), nullptr, 16)};
      ASSERT_TRUE(read_cached_binary(key));
      store_cached_binary(key, "a sound entry, but not of a kernel");
    }
    return run_one_kernel();
  }
  start().output();
  EXPECT_THAT(start({{"ENTRY", cache.files().at(0).stem()}}).output(), HasSubstr(compiled));
}

TEST_F(Cache, NoticesAnyChangeToAnEntry) {
  if (!is_child()) return void(start().output());
  const Key key = Key().add(1);
  const fs::path entry = fs::path(std::getenv("TREADLE_CACHE_DIR")) / (key.hex() + ".kernel");
  store_cached_binary(key, "binary");
  ASSERT_EQ(read_cached_binary(key), "binary");
  const std::string whole = read_file(entry);
  for (size_t k = 0; k < whole.size(); ++k) {
    std::ofstream(entry) << whole.substr(0, k);
    EXPECT_FALSE(read_cached_binary(key)) << k;
    std::ofstream(entry) << std::string(whole).replace(k, 1, "?");
    EXPECT_FALSE(read_cached_binary(key)) << k;
  }
}

TEST_F(Cache, AvoidsADirectoryThatOthersCanWrite) {
  if (is_child()) return run_one_kernel();
  fs::permissions(cache.path, fs::perms::all);
  const std::string output = start().output();
  EXPECT_THAT(output, HasSubstr("other users can write"));
  EXPECT_EQ(output.find("treadle:"), output.rfind("treadle:"));
  EXPECT_TRUE(fs::is_empty(cache.path));
}

TEST_F(Cache, MakesItsDirectoryPrivateUnlessTurnedOff) {
  if (is_child()) return run_one_kernel();
  const fs::path nested = cache.path / "a" / "b";
  EXPECT_THAT(start({{"TREADLE_CACHE_DIR", nested}, {"TREADLE_CACHE", "0"}}).output(), HasSubstr(compiled));
  EXPECT_TRUE(fs::is_empty(cache.path));
  start({{"TREADLE_CACHE_DIR", nested}}).output();
  EXPECT_EQ(fs::status(nested).permissions(), fs::perms::owner_all);
}

TEST_F(Cache, EvictsTheLeastRecentlyUsedAndNothingElse) {
  if (!is_child()) {
    std::ofstream(cache.path / "notes.kernel") << "the user's";
    start({{"TREADLE_CACHE_BYTES", "100000"}}).output();
    EXPECT_LE(cache.files().size(), 1 + 100000 / 20000);
    EXPECT_EQ(read_file(cache.path / "notes.kernel"), "the user's");
    return;
  }
  const auto key = [](int k) { return Key().add(k); };
  for (int k = 0; k < 10; ++k) {
    store_cached_binary(key(k), std::string(20000, 'x'));
    for (const auto& file : fs::directory_iterator(std::getenv("TREADLE_CACHE_DIR"))) {
      fs::last_write_time(file, file.last_write_time() - std::chrono::hours(2));
    }
    EXPECT_TRUE(read_cached_binary(key(0))) << k;
  }
  EXPECT_FALSE(read_cached_binary(key(1)));
  EXPECT_TRUE(read_cached_binary(key(9)));
}

TEST_F(Cache, DoesNotHideSourcesFromADump) {
  if (is_child()) return run_one_kernel();
  EXPECT_THAT(start({{"TREADLE_DUMP", "1"}}).output(), HasSubstr("out[i] = in[i] + k;"));
  const TemporaryDirectory dump;
  EXPECT_THAT(start({{"TREADLE_DUMP", dump.path}}).output(), HasSubstr(loaded));
  EXPECT_THAT(read_file(dump.files().at(0)), HasSubstr("out[i] = in[i] + k;"));
}

}  // namespace
}  // namespace treadle::test

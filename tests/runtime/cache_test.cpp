#include <gmock/gmock.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <list>

#include "runtime/disk_cache.hpp"
#include "runtime/kernels.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

namespace fs = std::filesystem;
using detail::Key;
using testing::AllOf;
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

Key key_named(const std::string& digits) {
  return {std::stoul(digits.substr(16), nullptr, 16), std::stoul(digits.substr(0, 16), nullptr, 16)};
}

int warnings_in(const std::string& output) {
  int count = 0;
  for (size_t at = 0; (at = output.find("Set TREADLE_CACHE_DIR", at)) != std::string::npos; ++at) ++count;
  return count;
}

/// Gives up the capabilities with which root writes to any directory.
void obey_file_modes() {
  __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};
  ASSERT_EQ(syscall(SYS_capset, &header, none), 0);
}

/// While it lives, a write stops at that size of file, as on a full disk, and then calls `handler`.
class FileSizeLimit {
 public:
  FileSizeLimit(rlim_t bytes, void (*handler)(int)) : old_handler_(std::signal(SIGXFSZ, handler)) {
    getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit = {bytes, old_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &old_limit_);
    std::signal(SIGXFSZ, old_handler_);
  }

 private:
  void (*old_handler_)(int);
  rlimit old_limit_ = {};
};

class Cache : public testing::Test {
 protected:
  Environment environment(Environment changes = {}) const {
    changes.insert({{"TREADLE_CACHE_DIR", cache.path}, {"TREADLE_CACHE", ""}, {"TREADLE_CACHE_BYTES", ""}});
    return changes;
  }
  Child start(const Environment& changes = {}) const { return Child(environment(changes)); }

  const TemporaryDirectory cache;
};

TEST_F(Cache, TellsKernelsApartByFlagsButNotByLabel) {
  const Device device = Device::current();
  detail::KernelText text = kernel_text("out[i] = k;", detail::dialect_of(device));
  const detail::Program* first = &build_program(device, text, "one");
  // The simulator loads the same binary again, so that its errors can name each kernel.
  const int64_t compiles = statistics().compiles;
  const bool is_shared = detail::dialect_of(device) != detail::Dialect::sim;
  EXPECT_EQ(&build_program(device, text, "two") == first, is_shared);
  EXPECT_EQ(statistics().compiles, compiles);
  text.fast_math = true;
  EXPECT_NE(&build_program(device, text, "one"), first);
}

TEST_F(Cache, IsSharedBySixteenProcessesThatFindItMissing) {
  if (is_child()) return run_one_kernel();
  fs::remove(cache.path);
  std::list<Child> children;
  for (int k = 0; k < 16; ++k) children.emplace_back(environment());
  for (Child& child : children) EXPECT_EQ(warnings_in(child.output()), 0);
  EXPECT_EQ(cache.files().size(), 1);
  EXPECT_THAT(start().output(), HasSubstr(loaded));
}

TEST_F(Cache, ShowsReadersOnlyWholeEntries) {
  if (!is_child()) {
    Child writers[] = {start({{"LETTER", "a"}}), start({{"LETTER", "b"}}), start({{"LETTER", "c"}})};
    for (Child& writer : writers) EXPECT_EQ(warnings_in(writer.output()), 0);
    return;
  }
  const Key key = Key().add(1);
  const std::string own(100'000, *std::getenv("LETTER"));
  for (int round = 0; round < 100; ++round) {
    store_cached_binary(key, own);
    const std::string found = read_cached_binary(key).value_or("a miss");
    ASSERT_TRUE(found == std::string(own.size(), found[0])) << found.substr(0, 10);
  }
}

TEST_F(Cache, OutlivesAWriterThatIsKilledHalfway) {
  if (is_child()) {
    if (const char* name = std::getenv("ENTRY")) {
      umask(0);
      const FileSizeLimit limit(4096, [](int) { std::raise(SIGKILL); });
      store_cached_binary(key_named(name), std::string(8192, 'x'));
    }
    return run_one_kernel();
  }
  start().output();
  const fs::path entry = cache.files().at(0);
  EXPECT_EQ(start({{"ENTRY", entry.stem()}}).fatal_signal(), SIGKILL);
  EXPECT_THAT(start().output(), HasSubstr(loaded));

  fs::remove(entry);
  const fs::path draft = cache.files().at(0);
  EXPECT_EQ(fs::file_size(draft), 4096);
  EXPECT_EQ(fs::status(draft).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  // With no budget, each new entry starts a sweep. Only a draft that is old cannot have a writer still at work.
  EXPECT_THAT(start({{"TREADLE_CACHE_BYTES", "0"}}).output(), HasSubstr(compiled));
  EXPECT_THAT(cache.files(), ElementsAre(draft));
  fs::last_write_time(draft, fs::last_write_time(draft) - std::chrono::hours(2));
  start({{"TREADLE_CACHE_BYTES", "0"}}).output();
  EXPECT_TRUE(fs::is_empty(cache.path));
}

TEST_F(Cache, WarnsOnceOfAFullDiskAndCarriesOn) {
  if (!is_child()) {
    const std::string output = start().output();
    EXPECT_THAT(output, HasSubstr("cannot be cached in " + cache.path.string()));
    EXPECT_EQ(warnings_in(output), 1);
    EXPECT_EQ(cache.files().size(), 1);
    return;
  }
  for (int k = 0; k < 2; ++k) {
    const FileSizeLimit limit(4096, SIG_IGN);
    store_cached_binary(Key().add(k), std::string(8192, 'x'));
    EXPECT_FALSE(read_cached_binary(Key().add(k)));
  }
  run_one_kernel();
}

TEST_F(Cache, ServesWhatItHasIfItIsReadOnly) {
  if (is_child()) {
    obey_file_modes();
    return run_one_kernel();
  }
  const fs::perms read_only = fs::perms::owner_read | fs::perms::owner_exec;
  fs::permissions(cache.path, read_only);
  const std::string cold = start().output();
  EXPECT_THAT(cold, AllOf(HasSubstr("Permission denied"), HasSubstr(compiled)));
  EXPECT_EQ(warnings_in(cold), 1);

  fs::permissions(cache.path, fs::perms::owner_all);
  start().output();
  fs::permissions(cache.path, read_only);
  EXPECT_THAT(start().output(), AllOf(Not(HasSubstr("treadle:")), HasSubstr(loaded)));
  fs::permissions(cache.path, fs::perms::owner_all);
}

TEST_F(Cache, IsDoneWithoutIfHomeIsReadOnlyOrMissing) {
  if (is_child()) {
    obey_file_modes();
    return run_one_kernel();
  }
  fs::permissions(cache.path, fs::perms::owner_read | fs::perms::owner_exec);
  const std::pair<fs::path, const char*> homes[] = {
      {cache.path, "Permission denied"}, {cache.path / "missing", "Permission denied"}, {"", "HOME is not set"}};
  for (const auto& [home, reason] : homes) {
    const std::string output = start({{"TREADLE_CACHE_DIR", ""}, {"XDG_CACHE_HOME", ""}, {"HOME", home}}).output();
    EXPECT_THAT(output, AllOf(HasSubstr(reason), HasSubstr(compiled)));
    EXPECT_EQ(warnings_in(output), 1);
  }
  EXPECT_TRUE(fs::is_empty(cache.path));
}

TEST_F(Cache, TakesPathsWithSpacesAndPunctuation) {
  if (is_child()) return run_one_kernel();
  const fs::path home = cache.path / "Zoë's \"home\", $HOME; -o *", temporary = home / "my files";
  fs::create_directories(temporary);
  const Environment moved = {{"TREADLE_CACHE_DIR", ""}, {"XDG_CACHE_HOME", ""}, {"HOME", home}, {"TMPDIR", temporary}};
  EXPECT_THAT(start(moved).output(), AllOf(Not(HasSubstr("treadle:")), HasSubstr(compiled)));
  EXPECT_THAT(start(moved).output(), HasSubstr(loaded));
  EXPECT_FALSE(fs::is_empty(home / ".cache" / "treadle"));
}

TEST_F(Cache, MayBeDeletedButNotReplacedByAnOpenOne) {
  if (!is_child()) {
    EXPECT_THAT(start().output(), HasSubstr("other users can write"));
    return;
  }
  const fs::path directory = std::getenv("TREADLE_CACHE_DIR");
  const Key key = Key().add(1);
  store_cached_binary(key, "first");
  fs::remove_all(directory);
  EXPECT_FALSE(read_cached_binary(key));
  store_cached_binary(key, "second");
  EXPECT_EQ(read_cached_binary(key), "second");
  fs::permissions(directory, fs::perms::all);
  EXPECT_FALSE(read_cached_binary(key));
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
      ASSERT_TRUE(read_cached_binary(key_named(name)));
      store_cached_binary(key_named(name), "a sound entry, but not of a kernel");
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
  EXPECT_EQ(warnings_in(output), 1);
  EXPECT_TRUE(fs::is_empty(cache.path));
}

TEST_F(Cache, AvoidsAnotherUsersDirectory) {
  if (is_child()) return store_cached_binary(Key(), "binary");
  if (chown(cache.path.c_str(), geteuid() + 1, getegid()) != 0) GTEST_SKIP() << "only root can give a directory away";
  EXPECT_THAT(start().output(), HasSubstr("belongs to another user"));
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

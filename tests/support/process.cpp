#include "support/process.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace treadle::test {
namespace {

namespace fs = std::filesystem;

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<std::string> environment_with(Environment changes) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const size_t equals = text.find('=');
    // A child must neither take part in sharding nor overwrite its parent's report.
    if (!text.starts_with("GTEST_")) changes.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  std::vector<std::string> entries;
  for (const auto& [name, value] : changes) entries.push_back((name + '=').append(value));
  return entries;
}

}  // namespace

TemporaryDirectory::TemporaryDirectory() {
  std::string name = fs::temp_directory_path() / "treadle-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

std::vector<fs::path> TemporaryDirectory::files() const {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(path)) {
    if (entry.is_regular_file()) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

Child::Child(Environment changes) {
  changes.emplace("TREADLE_TEST_CHILD", "1");
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  std::vector<std::string> arguments = {fs::read_symlink("/proc/self/exe"),
                                        std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name()};
  std::vector<std::string> environment = environment_with(changes);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (directory_.path / "output").c_str(),
                                   O_WRONLY | O_CREAT | O_APPEND, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const int error = posix_spawn(&process_, arguments[0].c_str(), &actions, nullptr, null_terminated(arguments).data(),
                                null_terminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + arguments[0]);
}

std::string Child::output() {
  int status = -1;
  waitpid(process_, &status, 0);
  std::string text = read_file(directory_.path / "output");
  EXPECT_EQ(status, 0) << text;
  return text;
}

int Child::fatal_signal() {
  int status = 0;
  waitpid(process_, &status, 0);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

bool is_child() { return std::getenv("TREADLE_TEST_CHILD") != nullptr; }

void run_forked(const std::function<void()>& action) {
  constexpr int most_seconds = 300;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(most_seconds);
    EXPECT_NO_THROW(action());
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure());
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0) << "in the forked process";
}

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace treadle::test

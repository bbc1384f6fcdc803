#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

// The runtime reads most settings once, so their tests need processes of their own.
namespace treadle::test {

/// A private directory, removed with all that is in it.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  /// Sorted by name.
  std::vector<std::filesystem::path> files() const;

  std::filesystem::path path;
};

using Environment = std::map<std::string, std::string>;

/// Runs the current test again in a new process, where is_child() is true.
class Child {
 public:
  explicit Child(std::initializer_list<Environment::value_type> changes) : Child(Environment(changes)) {}
  explicit Child(Environment changes);

  /// Waits, fails the test if the child failed, and returns all that it printed.
  std::string output();
  /// Waits, and returns the signal that ended the child, or 0 if it exited.
  int fatal_signal();

 private:
  TemporaryDirectory directory_;
  pid_t process_ = 0;
};

bool is_child();

/// Runs `action` in a fork of this process, and fails the test if it fails or hangs there.
void run_forked(const std::function<void()>& action);

std::string read_file(const std::filesystem::path& path);

}  // namespace treadle::test

#include "runtime/backends/host/toolchain.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iterator>
#include <sstream>

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "runtime/interrupt.hpp"

namespace treadle::detail::host {
namespace {

namespace fs = std::filesystem;

constexpr const char* log_file = "log";
constexpr const char* way_out = "install g++ or clang++, or set TREADLE_CXX to a C++17 compiler";

/// Every program that `name` could mean, the one that a shell would run first.
std::vector<fs::path> programs_named(const std::string& name) {
  std::vector<fs::path> programs;
  const auto consider = [&](const fs::path& path) {
    std::error_code error;
    if (fs::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0) programs.push_back(fs::absolute(path));
  };
  if (name.find('/') != std::string::npos) {
    consider(name);
  } else {
    std::istringstream directories(environment_text("PATH").value_or("/usr/local/bin:/usr/bin:/bin"));
    for (std::string directory; getline(directories, directory, ':');) consider(fs::path(directory) / name);
  }
  return programs;
}

/// A variable may hold a path with spaces, or a command such as "ccache g++".
std::vector<std::string> words_of(const std::string& command) {
  if (!programs_named(command).empty()) return {command};
  std::istringstream words(command);
  return {std::istream_iterator<std::string>(words), {}};
}

std::vector<std::string> choose_command() {
  for (const char* variable : {"TREADLE_CXX", "CXX"}) {
    const auto command = environment_text(variable);
    if (!command) continue;
    std::vector<std::string> words = words_of(*command);
    if (!words.empty() && !programs_named(words[0]).empty()) return words;
    fail<DeviceError>("compile: {} names the compiler \"{}\", which was not found; {}", variable, *command, way_out);
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (!programs_named(name).empty()) return {name};
  }
  fail<DeviceError>("compile: this device needs a C++ compiler, but none of c++, g++ and clang++ is on PATH; {}",
                    way_out);
}

/// Ours, but with messages in the English that the runtime parses, and temporary files where we remove them.
std::vector<std::string> environment_for(const fs::path& directory) {
  std::vector<std::string> variables = {"LC_ALL=C", "TMPDIR=" + directory.string()};
  for (char** entry = environ; entry && *entry; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("LC_ALL=") && !variable.starts_with("TMPDIR=")) variables.emplace_back(variable);
  }
  return variables;
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (size_t k = 0; k < texts.size(); ++k) pointers[k] = texts[k].data();
  return pointers;
}

pid_t spawn(std::vector<std::string> command, const fs::path& directory) {
  std::vector<std::string> variables = environment_for(directory);
  const std::vector<char*> argv = null_terminated(command), envp = null_terminated(variables);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log_file, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);

  // A compiler waits for children of its own, which fails if it inherits an ignored SIGCHLD.
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGCHLD);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  // In a process group of its own, a terminal's Ctrl-C misses it, and the interrupt check decides its fate.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | (is_interruptible() ? POSIX_SPAWN_SETPGROUP : 0));

  pid_t child = 0;
  const int error = posix_spawn(&child, argv[0], &actions, &attributes, argv.data(), envp.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    fail<DeviceError>("compile: cannot start {}: {}; {}", command[0], std::generic_category().message(error), way_out);
  }
  return child;
}

/// If this process ignores SIGCHLD, the wait ends with no status, and only the compiler's output shows a failure.
int wait_for(pid_t child) {
  int status = 0;
  const auto block = [&] {
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    return status;
  };
  if (!is_interruptible()) return block();
  try {
    poll_until([&] { return waitpid(child, &status, WNOHANG) != 0; }, {});
  } catch (...) {
    kill(-child, SIGKILL);
    block();
    throw;
  }
  // A batch system signals every process of a job.
  if (status != 0) check_interrupt();
  return status;
}

}  // namespace

Toolchain::Toolchain() : words_(choose_command()), program_(programs_named(words_[0]).at(0)) {}

std::string Toolchain::identity() const {
  // A wrapper such as ccache runs a later word, or the next program of its own name on PATH.
  std::string identity;
  for (const std::string& word : words_) {
    identity += word + ' ';
    for (const fs::path& program : programs_named(word)) {
      struct stat status {};
      stat(program.c_str(), &status);
      identity += fmt::format("({} {} {}) ", program.string(), status.st_size, status.st_mtime);
    }
  }
  return identity;
}

bool Toolchain::is_clang(const ScratchDirectory& directory) const {
  std::error_code ignored;
  const std::string name = fs::canonical(program_, ignored).filename();
  if (name.find("clang") != std::string::npos) return true;
  if (name.find("g++") != std::string::npos) return false;
  return run({"--version"}, directory).log.find("clang") != std::string::npos;
}

Toolchain::Outcome Toolchain::run(const std::vector<std::string>& arguments, const ScratchDirectory& directory) const {
  std::vector<std::string> command = words_;
  command[0] = program_;
  command.insert(command.end(), arguments.begin(), arguments.end());
  const int status = wait_for(spawn(std::move(command), directory.path()));
  if (WIFSIGNALED(status)) {
    fail<DeviceError>("compile: {} was killed by signal {}; check that it has enough memory, and try again",
                      program_.string(), WTERMSIG(status));
  }
  return {.succeeded = status == 0, .log = directory.read(log_file).value_or("")};
}

}  // namespace treadle::detail::host

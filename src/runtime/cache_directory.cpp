#include "runtime/cache_directory.hpp"

#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "treadle/core/detail/key.hpp"

namespace treadle::detail {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> chosen_path() {
  if (const auto path = environment_text("TREADLE_CACHE_DIR")) return *path;
  if (const auto path = environment_text("XDG_CACHE_HOME")) return fs::path(*path) / "treadle";
  if (const auto path = environment_text("HOME")) return fs::path(*path) / ".cache" / "treadle";
  return std::nullopt;
}

/// Returns the first error, if any.
int make_private_directories(const fs::path& directory) {
  fs::path partial;
  int error = 0;
  for (const fs::path& part : directory) {
    partial /= part;
    if (mkdir(partial.c_str(), 0700) != 0 && errno != EEXIST && error == 0) error = errno;
  }
  return error;
}

/// Makes the directory if it is missing, and returns why it cannot be trusted, if so.
std::optional<std::string> prepare(const fs::path& directory) {
  struct stat status = {};
  if (stat(directory.c_str(), &status) != 0) {
    const int error = make_private_directories(directory);
    if (stat(directory.c_str(), &status) != 0) return std::strerror(error != 0 ? error : errno);
  }
  if (!S_ISDIR(status.st_mode)) return "it is not a directory";
  // Whoever can write a cached kernel can run code as this user.
  if (status.st_uid != geteuid()) return "it belongs to another user";
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) return "other users can write to it";
  return std::nullopt;
}

void warn_of_directory(const fs::path& directory, std::string_view problem) {
  warn_of_cache(fmt::format("kernels are not cached in {}: {}", directory.string(), problem));
}

/// It is absolute, so that the process may change its working directory.
std::optional<fs::path> locate_directory() {
  if (environment_text("TREADLE_CACHE") == "0") return std::nullopt;
  const auto chosen = chosen_path();
  if (!chosen) {
    warn_of_cache("kernels are not cached on disk, since HOME is not set");
    return std::nullopt;
  }
  std::error_code error;
  if (fs::path directory = fs::absolute(*chosen, error); !error) return directory;
  warn_of_directory(*chosen, error.message());
  return std::nullopt;
}

}  // namespace

std::optional<fs::path> cache_directory() {
  static const auto& directory = *new std::optional<fs::path>(locate_directory());
  if (!directory) return std::nullopt;
  const auto problem = prepare(*directory);
  if (!problem) return directory;
  warn_of_directory(*directory, *problem);
  return std::nullopt;
}

void warn_of_cache(std::string_view problem) {
  static std::atomic_flag has_warned;
  if (has_warned.test_and_set()) return;
  const std::string message =
      fmt::format("treadle: {}. Set TREADLE_CACHE_DIR to a private directory, or TREADLE_CACHE=0.\n", problem);
  std::fputs(message.c_str(), stderr);
}

std::string random_name() {
  Key name;
  // The clock and the process id stand in where a sandbox refuses the call.
  if (getentropy(&name, sizeof name) != 0) name.add(getpid());
  return name.add(std::chrono::system_clock::now().time_since_epoch().count()).hex();
}

}  // namespace treadle::detail

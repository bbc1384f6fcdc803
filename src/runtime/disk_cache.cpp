#include "runtime/disk_cache.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <vector>

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "runtime/cache_directory.hpp"

namespace treadle::detail {
namespace {

namespace fs = std::filesystem;

constexpr int64_t default_budget = 512 << 20;
constexpr size_t digest_length = 32;
constexpr const char* entry_extension = ".kernel";
constexpr const char* partial_extension = ".partial";

/// An entry is this, then the binary. It covers the key, so an entry under another's name is a miss too.
std::string checksum(Key key, std::string_view binary) { return key.add(binary.size()).add(binary).hex(); }

fs::path entry_path(const fs::path& directory, const Key& key) { return directory / (key.hex() + entry_extension); }

int64_t size_on_disk(int64_t bytes) { return round_up(bytes, 4096); }

/// Finer times would cost a write at each hit.
bool is_stale(fs::file_time_type time) { return fs::file_time_type::clock::now() - time > std::chrono::hours(1); }

/// The directory may be one that the user keeps other things in.
bool is_ours(const fs::path& path, const char* extension) {
  const std::string stem = path.stem();
  return path.extension() == extension && stem.size() == digest_length &&
         stem.find_first_not_of("0123456789abcdef") == std::string::npos;
}

/// Removes the least recently used entries, and what killed writers have left.
void evict_down_to(const fs::path& directory, int64_t bytes) {
  struct Entry {
    fs::path path;
    fs::file_time_type used;
    int64_t bytes;
  };
  std::vector<Entry> entries;
  std::error_code error, vanished;
  for (fs::directory_iterator file(directory, error), end; !error && file != end; file.increment(error)) {
    const auto used = file->last_write_time(vanished);
    if (vanished) continue;
    if (is_ours(*file, entry_extension)) {
      const auto size = static_cast<int64_t>(file->file_size(vanished));
      if (!vanished) entries.push_back({*file, used, size_on_disk(size)});
    } else if (is_ours(*file, partial_extension) && is_stale(used)) {
      fs::remove(*file, vanished);
    }
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  int64_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > bytes) fs::remove(entry.path, vanished);
  }
}

/// Counts the entries for which `take` is true.
template <class Take>
CacheContents tally_entries(const Take& take) {
  const auto directory = cache_directory();
  if (!directory) return {};
  CacheContents contents{*directory};
  std::error_code error, vanished;
  for (fs::directory_iterator file(*directory, error), end; !error && file != end; file.increment(error)) {
    if (!is_ours(*file, entry_extension) || !fs::is_regular_file(file->symlink_status(vanished))) continue;
    const auto size = static_cast<int64_t>(file->file_size(vanished));
    if (vanished || !take(file->path())) continue;
    ++contents.entries;
    contents.bytes += size_on_disk(size);
  }
  if (error) fail<FileError>("{}: cannot list it: {}", directory->string(), error.message());
  return contents;
}

/// The file is private from its start, whatever the umask.
std::error_code write_new_file(const fs::path& path, std::string_view bytes) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return {errno, std::generic_category()};
  int error = 0;
  while (!bytes.empty() && error == 0) {
    if (const ssize_t written = write(file, bytes.data(), bytes.size()); written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  // A network file system may report a full disk only now.
  if (close(file) != 0 && error == 0) error = errno;
  return {error, std::generic_category()};
}

}  // namespace

std::optional<std::string> read_cache_entry(const fs::path& directory, const Key& key) {
  std::ostringstream stream;
  stream << std::ifstream(entry_path(directory, key), std::ios::binary).rdbuf();
  const std::string_view entry = stream.view();
  if (entry.size() < digest_length) return std::nullopt;
  const std::string_view binary = entry.substr(digest_length);
  if (!entry.starts_with(checksum(key, binary))) return std::nullopt;
  return std::string(binary);
}

std::error_code publish_cache_entry(const fs::path& directory, const Key& key, std::string_view binary) {
  const fs::path partial = directory / (random_name() + partial_extension);
  std::error_code error = write_new_file(partial, checksum(key, binary).append(binary)), ignored;
  if (!error) fs::rename(partial, entry_path(directory, key), error);
  if (error) fs::remove(partial, ignored);
  return error;
}

std::optional<std::string> read_cached_binary(const Key& key) {
  const auto directory = cache_directory();
  if (!directory) return std::nullopt;
  std::optional<std::string> binary = read_cache_entry(*directory, key);
  if (!binary) return std::nullopt;

  const fs::path path = entry_path(*directory, key);
  std::error_code error;
  if (const auto used = fs::last_write_time(path, error); !error && is_stale(used)) {
    fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  }
  return binary;
}

void store_cached_binary(const Key& key, std::string_view binary) {
  const auto directory = cache_directory();
  if (!directory) return;
  const int64_t budget = cache_budget();
  if (const std::error_code error = publish_cache_entry(*directory, key, binary))
    warn_of_cache(fmt::format("new kernels cannot be cached in {}: {}", directory->string(), error.message()));

  // With the key as a die, the directory is scanned about once for each sixteenth of the budget that is stored, however
  // many processes store it and without a count for them to share.
  const int64_t interval = budget / 16 + 1;
  if (key.low % interval < size_on_disk(digest_length + binary.size())) evict_down_to(*directory, budget - budget / 8);
}

int64_t cache_budget() { return environment_integer("TREADLE_CACHE_BYTES", 0).value_or(default_budget); }

CacheContents cache_contents() {
  return tally_entries([](const fs::path&) { return true; });
}

CacheContents clear_cache() {
  CacheContents removed = tally_entries([](const fs::path& path) {
    std::error_code error;
    const bool was_there = fs::remove(path, error);
    if (error) fail<FileError>("{}: cannot remove it: {}", path.string(), error.message());
    return was_there;
  });
  // This leaves new entries, and the drafts of writers that are still at work.
  if (!removed.directory.empty()) evict_down_to(removed.directory, INT64_MAX);
  return removed;
}

}  // namespace treadle::detail

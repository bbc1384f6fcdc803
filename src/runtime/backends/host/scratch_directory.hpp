#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace treadle::detail::host {

/// A fresh directory that only this user can enter. It is removed, with its files, on destruction.
class ScratchDirectory {
 public:
  /// Where to try making one, best first. Any of them may be missing, read-only, full or mounted `noexec`.
  static std::vector<std::filesystem::path> parents();

  explicit ScratchDirectory(const std::filesystem::path& parent);
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  /// False if the file, or the directory itself, could not be made.
  [[nodiscard]] bool write(std::string_view name, std::string_view contents) const;
  std::optional<std::string> read(std::string_view name) const;
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace treadle::detail::host

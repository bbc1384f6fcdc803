#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/text.hpp"

namespace treadle::detail {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

/// An open file, whose errors name the operation and the path.
class File {
 public:
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_at(int64_t line, std::string_view cause) const;
  /// Such as "load: data.npy".
  const std::string& label() const { return label_; }

 protected:
  File(std::string_view operation, const std::filesystem::path& path);
  /// Adds the system's reason.
  [[noreturn]] void fail_to(std::string_view action) const;

  std::unique_ptr<std::FILE, FileCloser> stream_;

 private:
  std::string label_;
};

class InputFile : public File {
 public:
  InputFile(std::string_view operation, const std::filesystem::path& path);

  /// Gives fewer bytes only at the end of the file.
  std::string read(size_t count);
  /// The bytes not yet read. Fails for a pipe, which cannot say.
  int64_t remaining() const;
};

/// Writes beside its target and takes the target's place in commit(), so that nobody sees half a file.
class OutputFile : public File {
 public:
  OutputFile(std::string_view operation, const std::filesystem::path& path);
  ~OutputFile();

  void write(std::string_view bytes);
  /// Waits until the disk has all that was written, so that a crash of the machine cannot leave an empty file.
  void sync();
  void commit();

 private:
  /// There is no draft for a pipe or device, which must not be replaced.
  std::filesystem::path target_, draft_;
};

}  // namespace treadle::detail

#include "result_file.hpp"

#include <cstring>

#include "command.hpp"
#include "core/fail.hpp"
#include "io/text.hpp"

namespace treadle::cli {

ResultFile::ResultFile(const std::filesystem::path& path)
    : is_npy_(detail::is_one_of(path.extension().string(), ".NPY")) {
  if (path == "-") return;
  if (!is_npy_ && !detail::is_one_of(path.extension().string(), ".CSV"))
    detail::fail<UsageError>("--output is \"{}\"; it must end in .npy or .csv, or be -", path.string());
  file_.emplace("save", path);
}

void ResultFile::write(std::string_view bytes) {
  if (file_) return file_->write(bytes);
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size())
    detail::fail<FileError>("cannot write the output: {}", std::strerror(errno));
}

void ResultFile::commit() {
  if (file_) file_->commit();
}

void protect_input(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code is_missing;
  if (std::filesystem::equivalent(input, output, is_missing))
    detail::fail<UsageError>("the output {} is also the input; give it another name", output.string());
}

}  // namespace treadle::cli

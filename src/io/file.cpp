#include "io/file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "core/fail.hpp"
#include "runtime/interrupt.hpp"

namespace treadle::detail {

namespace fs = std::filesystem;

File::File(std::string_view operation, const fs::path& path) : label_(fmt::format("{}: {}", operation, path.string())) {
  if (path.empty()) detail::fail<FileError>("{}: the path is empty", operation);
}

void File::fail(std::string_view cause) const { detail::fail<FileError>("{}: {}", label_, cause); }

void File::fail_at(int64_t line, std::string_view cause) const {
  detail::fail<FileError>("{}:{}: {}", label_, line, cause);
}

void File::fail_to(std::string_view action) const {
  const int error = errno;
  fail(fmt::format("cannot {} it: {}", action, std::generic_category().message(error)));
}

InputFile::InputFile(std::string_view operation, const fs::path& path) : File(operation, path) {
  stream_.reset(std::fopen(path.c_str(), "rbe"));
  if (!stream_) fail_to("open");
}

// The memory grows with what has come, since the count may be a damaged file's own claim.
std::string InputFile::read(size_t count) {
  std::string bytes;
  size_t filled = 0;
  while (filled < count && !std::feof(stream_.get())) {
    if (filled == bytes.size()) bytes.resize(std::min(count, std::max<size_t>(16 * filled, 1 << 14)));
    filled += std::fread(bytes.data() + filled, 1, bytes.size() - filled, stream_.get());
    if (!std::ferror(stream_.get())) continue;
    if (errno != EINTR) fail_to("read");
    // A signal breaks the wait for a pipe. It either ends the call, or was not meant for it.
    check_interrupt();
    std::clearerr(stream_.get());
  }
  bytes.resize(filled);
  return bytes;
}

int64_t InputFile::remaining() const {
  struct stat status {};
  if (fstat(fileno(stream_.get()), &status) != 0) fail_to("measure");
  if (!S_ISREG(status.st_mode)) fail("it is a pipe or device, whose size is unknown; copy it to a file first");
  return status.st_size - ftello(stream_.get());
}

OutputFile::OutputFile(std::string_view operation, const fs::path& path) : File(operation, path), target_(path) {
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    stream_.reset(std::fopen(path.c_str(), "wbe"));
    if (!stream_) fail_to("write");
    return;
  }
  // A rename would get past the old file's permissions, and would replace a link instead of its target.
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) fail_to("write");
  while (fs::is_symlink(target_, ignored)) target_ = target_.parent_path() / fs::read_symlink(target_, ignored);

  std::random_device entropy;
  draft_ = target_.parent_path() / fmt::format(".treadle-{:08x}{:08x}.tmp", entropy(), entropy());
  stream_.reset(std::fopen(draft_.c_str(), "wbxe"));
  if (!stream_) fail_to("create");
  if (fs::exists(old)) fs::permissions(draft_, old.permissions(), ignored);
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) fail_to("write");
}

void OutputFile::sync() {
  if (std::fflush(stream_.get()) != 0 || (!draft_.empty() && fsync(fileno(stream_.get())) != 0)) fail_to("write");
}

void OutputFile::commit() {
  if (std::fclose(stream_.release()) != 0) fail_to("write");
  if (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0) fail_to("replace");
  draft_.clear();
}

}  // namespace treadle::detail

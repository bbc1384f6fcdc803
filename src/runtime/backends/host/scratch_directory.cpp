#include "runtime/backends/host/scratch_directory.hpp"

#include <sys/stat.h>

#include <fstream>
#include <sstream>

#include "core/environment.hpp"
#include "runtime/cache_directory.hpp"

namespace treadle::detail::host {

namespace fs = std::filesystem;

std::vector<fs::path> ScratchDirectory::parents() {
  // The cache comes second because it is often on NFS, where a loaded library cannot be removed.
  std::vector<fs::path> parents = {environment_text("TMPDIR").value_or("/tmp")};
  if (const auto cache = cache_directory()) parents.push_back(*cache);
  parents.insert(parents.end(), {"/dev/shm", "/var/tmp"});
  return parents;
}

ScratchDirectory::ScratchDirectory(const fs::path& parent) {
  std::error_code error;
  const fs::path path = fs::absolute(parent, error) / ("treadle-" + random_name());
  if (!error && mkdir(path.c_str(), S_IRWXU) == 0) path_ = path;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

bool ScratchDirectory::write(std::string_view name, std::string_view contents) const {
  if (path_.empty()) return false;
  std::ofstream file(path_ / name, std::ios::binary);
  file << contents;
  file.close();
  return file.good();
}

std::optional<std::string> ScratchDirectory::read(std::string_view name) const {
  const std::ifstream file(path_ / name, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

}  // namespace treadle::detail::host

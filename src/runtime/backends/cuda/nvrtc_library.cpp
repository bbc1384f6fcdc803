#include "runtime/backends/cuda/nvrtc_library.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <vector>

#include "core/environment.hpp"
#include "runtime/backends/cuda/driver.hpp"

namespace treadle::detail::cuda {
namespace {

namespace fs = std::filesystem;

std::atomic<std::vector<std::string> (*)()> package_finder = nullptr;

template <class Function>
fs::path file_of(Function* function) {
  Dl_info info = {};
  return dladdr(reinterpret_cast<void*>(function), &info) != 0 ? info.dli_fname : "";
}

/// A driver cannot load code from a later major version than its own.
int newest_usable_major() {
  constexpr int newest_known = 13;
  try {
    int version = 0;
    if (driver().version(&version) == Result::success && version > 0) return version / 1000;
  } catch (const DeviceError&) {
    return newest_known;
  }
  return newest_known;
}

/// Where Python may keep NVIDIA's wheels: beside the package that holds this library, or in the active environment.
std::vector<fs::path> likely_package_directories() {
  const fs::path package = file_of(nvrtc).parent_path();
  std::vector<fs::path> directories = {package.parent_path(), package.parent_path().parent_path()};
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const auto prefix = environment_text(variable);
    if (!prefix) continue;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(fs::path(*prefix) / "lib", error)) {
      if (entry.path().filename().string().starts_with("python3"))
        directories.push_back(entry / fs::path("site-packages"));
    }
  }
  return directories;
}

/// The empty path stands for the loader's own search.
std::vector<fs::path> search_directories(int major) {
  std::vector<fs::path> directories;
  const auto add_wheels = [&](const fs::path& packages) {
    // Code must not be loaded from wherever the process happens to run.
    if (packages.is_relative()) return;
    directories.push_back(packages / "nvidia" / fmt::format("cu{}", major) / "lib");
    directories.push_back(packages / "nvidia" / "cuda_nvrtc" / "lib");
  };
  if (const auto finder = package_finder.load()) std::ranges::for_each(finder(), add_wheels);
  directories.emplace_back();
  for (const auto& root : {environment_text("CUDA_HOME"), environment_text("CUDA_PATH"),
                           environment_text("CONDA_PREFIX"), std::optional<std::string>("/usr/local/cuda")}) {
    if (root) directories.insert(directories.end(), {fs::path(*root) / "lib64", fs::path(*root) / "lib"});
  }
  std::ranges::for_each(likely_package_directories(), add_wheels);
  return directories;
}

std::vector<fs::path> candidates(const std::optional<std::string>& chosen) {
  std::error_code error;
  if (chosen && !fs::is_directory(*chosen, error)) return {*chosen};
  std::vector<fs::path> files;
  for (int major = newest_usable_major(); major >= 11; --major) {
    const std::string name = major == 11 ? "libnvrtc.so.11.2" : fmt::format("libnvrtc.so.{}", major);
    for (const fs::path& directory : chosen ? std::vector<fs::path>{*chosen} : search_directories(major)) {
      files.push_back(directory / name);
    }
  }
  return files;
}

Nvrtc load(const fs::path& file) {
  Nvrtc api = {SharedLibrary(file)};
  int major = 0, minor = 0;
  api.get_version(&major, &minor);
  api.version = 100 * major + minor;
  const fs::path found = file_of(api.get_version);
  std::error_code error;
  api.file_bytes = fs::file_size(found, error);
  // NVRTC asks the loader for this by name, which fails off the loader's path unless it is loaded already.
  dlopen((found.parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)).c_str(), RTLD_LAZY);
  return api;
}

Nvrtc find_and_load() {
  const auto chosen = environment_text("TREADLE_NVRTC");
  std::string first_problem = "the driver is older than CUDA 11";
  const std::vector<fs::path> files = candidates(chosen);
  for (const fs::path& file : files) {
    try {
      return load(file);
    } catch (const DeviceError& error) {
      if (&file == &files.front()) first_problem = error.what();
    }
  }
  fail<DeviceError>(
      "cuda: the compiler NVRTC is missing{} ({}); install a CUDA toolkit or nvidia-cuda-nvrtc wheel whose major "
      "version the driver supports, or set TREADLE_NVRTC to its libnvrtc.so",
      chosen ? " from TREADLE_NVRTC" : "", first_problem);
}

}  // namespace

void set_package_finder(std::vector<std::string> (*finder)()) { package_finder = finder; }

const Nvrtc& nvrtc() {
  static const Nvrtc& loaded = *new Nvrtc(find_and_load());
  return loaded;
}

}  // namespace treadle::detail::cuda

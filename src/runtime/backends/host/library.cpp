#include "runtime/backends/host/library.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "core/fail.hpp"
#include "runtime/backends/host/scratch_directory.hpp"

namespace treadle::detail::host {
namespace {

constexpr int load_mode = RTLD_NOW | RTLD_LOCAL;

/// A library may get the addresses of one that another thread has closed. The loader orders the two by a lock that
/// ThreadSanitizer cannot see, so each open and close also changes this.
std::atomic<int64_t> open_libraries = 0;

/// The mapping outlives the file's name and keeps its inode, so dlopen cannot mistake a later library for this one.
void* load_from_file(std::string_view binary, const std::filesystem::path& parent) {
  const ScratchDirectory directory(parent);
  if (!directory.write("kernel.so", binary)) return nullptr;
  return dlopen((directory.path() / "kernel.so").c_str(), load_mode);
}

/// The last resort, as debuggers are confused by such paths.
void* load_from_memory(std::string_view binary) {
  // dlopen returns the old library for a path that it has seen, and descriptors repeat. So spell each path anew.
  static std::atomic<uint64_t> loads = 0;
  std::string path = "/proc/self/fd/";
  for (uint64_t bits = ++loads; bits != 0; bits /= 2) path += bits % 2 ? "./" : "/";

  const int file = memfd_create("treadle-kernel", MFD_CLOEXEC);
  if (file < 0) return nullptr;
  const bool is_written = write(file, binary.data(), binary.size()) == std::ssize(binary);
  void* handle = is_written ? dlopen((path + std::to_string(file)).c_str(), load_mode) : nullptr;
  close(file);
  return handle;
}

void* load(const KernelText& kernel, std::string_view binary) {
  for (const auto& parent : ScratchDirectory::parents()) {
    if (void* handle = load_from_file(binary, parent)) return handle;
  }
  if (void* handle = load_from_memory(binary)) return handle;
  const char* reason = dlerror();
  fail<DeviceError>("load: cannot load kernel {}: {}; set TMPDIR to a writable directory that permits execution",
                    kernel.entry, reason ? reason : "it could not be written");
}

}  // namespace

void Library::Close::operator()(void* handle) const {
  --open_libraries;
  dlclose(handle);
}

Library::Library(const KernelText& kernel, std::string_view binary, const tr_services& services)
    : handle_(load(kernel, binary)) {
  ++open_libraries;
  entry_ = reinterpret_cast<tr_entry*>(symbol(kernel.entry));
  *static_cast<tr_services*>(symbol("tr_host")) = services;
}

void* Library::symbol(const std::string& name) const {
  void* address = dlsym(handle_.get(), name.c_str());
  if (!address) fail<DeviceError>("load: the compiled kernel does not export {}", name);
  return address;
}

Extent Library::image() const {
  Extent image = {.begin = reinterpret_cast<uintptr_t>(entry_)};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* data) -> int {
        Extent extent = {.begin = UINTPTR_MAX};
        for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD) continue;
          extent.begin = std::min(extent.begin, library->dlpi_addr + segment.p_vaddr);
          extent.end = std::max(extent.end, library->dlpi_addr + segment.p_vaddr + segment.p_memsz);
        }
        Extent& wanted = *static_cast<Extent*>(data);
        if (!extent.holds(wanted.begin, 1)) return false;
        wanted = extent;
        return true;
      },
      &image);
  return image;
}

}  // namespace treadle::detail::host

#pragma once

#include <cstdint>
#include <memory>

#include "lang/prelude/host_interface.h"
#include "runtime/backend.hpp"

namespace treadle::detail::host {

/// The addresses [begin, end).
struct Extent {
  uintptr_t begin = 0, end = 0;

  bool holds(uintptr_t address, uintptr_t bytes) const {
    return address >= begin && address <= end && bytes <= end - address;
  }
};

/// A compiled kernel, loaded into this process. It holds no file and no descriptor.
class Library : public Module {
 public:
  /// Throws DeviceError if the binary cannot be loaded.
  Library(const KernelText& kernel, std::string_view binary, const tr_services& services);

  void run(const void* const* arguments, const tr_work& work) const { entry_(arguments, &work); }
  /// Throws DeviceError if the library does not export `name`.
  void* symbol(const std::string& name) const;
  /// Where its code and data lie.
  Extent image() const;

 private:
  struct Close {
    void operator()(void* handle) const;
  };

  std::unique_ptr<void, Close> handle_;
  tr_entry* entry_;
};

/// Where a pointer argument points.
inline char* pointer_to(Address address) {
  return address.memory ? static_cast<char*>(address.memory) + address.offset : nullptr;
}

}  // namespace treadle::detail::host

#pragma once

#include <dlfcn.h>

#include <string>

#include "core/fail.hpp"

namespace treadle::detail {

/// A vendor's library, loaded at run time so that Treadle also starts where it is missing. It is never unloaded.
class SharedLibrary {
 public:
  /// Throws DeviceError with the loader's reason.
  explicit SharedLibrary(std::string name) : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_LAZY)) {
    if (handle_ == nullptr) throw DeviceError(dlerror());
  }

  /// Converts to the type of the function pointer that it initialises.
  struct Symbol {
    void* address;
    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };

  /// Null if it is missing.
  Symbol find(const char* symbol) const { return {dlsym(handle_, symbol)}; }

  Symbol operator[](const char* symbol) const {
    const Symbol found = find(symbol);
    if (found.address == nullptr) fail<DeviceError>("{} is too old: it lacks {}", name_, symbol);
    return found;
  }

 private:
  std::string name_;
  void* handle_;
};

}  // namespace treadle::detail

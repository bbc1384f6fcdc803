#pragma once

#include <cfenv>
#include <cstdint>

namespace treadle::detail::host {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing, as the pool's workers do.
/// Otherwise a result would depend on which thread had computed it.
class DefaultFloatModes {
 public:
  DefaultFloatModes() {
    if (were_default_) return;
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatModes(const DefaultFloatModes&) = delete;
  DefaultFloatModes& operator=(const DefaultFloatModes&) = delete;
  ~DefaultFloatModes() {
    if (!were_default_) std::fesetenv(&saved_);
  }

 private:
  /// Much quicker than saving the whole environment.
  static bool are_default() {
#if defined(__x86_64__)
    constexpr unsigned status_flags = 0x3f, default_modes = 0x1f80;
    return (__builtin_ia32_stmxcsr() & ~status_flags) == default_modes;
#elif defined(__aarch64__)
    uint64_t modes;
    asm volatile("mrs %0, fpcr" : "=r"(modes));
    return modes == 0;
#else
    return false;
#endif
  }

  const bool were_default_ = are_default();
  std::fenv_t saved_;
};

}  // namespace treadle::detail::host

#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace treadle::detail {

/// While it lives, profiles put its name before those of this thread's kernels. So a stage of a longer algorithm has
/// rows of its own, even for kernels that other stages use too.
class ProfileSection {
 public:
  explicit ProfileSection(const char* name) : outer_(std::exchange(current_, name)) {}
  ProfileSection(const ProfileSection&) = delete;
  ProfileSection& operator=(const ProfileSection&) = delete;
  ~ProfileSection() { current_ = outer_; }

  static std::string qualified(std::string_view kernel) {
    return (current_ == nullptr ? "" : std::string(current_) + ": ").append(kernel);
  }

 private:
  static inline thread_local const char* current_ = nullptr;
  const char* outer_;
};

}  // namespace treadle::detail

#pragma once

#include <memory>
#include <unordered_map>

#include "runtime/backend.hpp"
#include "runtime/fork_safe_mutex.hpp"
#include "treadle/core/detail/key.hpp"

namespace treadle::detail {

class Program {
 public:
  DeviceState& device;
  std::unique_ptr<Module> module;
  /// For each parameter; 0 for a pointer.
  std::vector<int64_t> scalar_bytes;
  bool may_print;
};

/// The programs that one device has loaded. Threads that miss together each compile, and the first result is kept:
/// that way nobody waits on a compiler that is working for someone else.
class ProgramCache {
 public:
  const Program* find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = programs_.find(key);
    return found != programs_.end() ? &found->second : nullptr;
  }
  const Program& add(const Key& key, Program program) {
    const std::lock_guard lock(mutex_);
    return programs_.try_emplace(key, std::move(program)).first->second;
  }

 private:
  ForkSafeMutex mutex_;
  std::unordered_map<Key, Program, Key::Hash> programs_;
};

}  // namespace treadle::detail

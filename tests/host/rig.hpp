#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <vector>

#include "runtime/backend.hpp"
#include "support/errors.hpp"

namespace treadle::test {

/// A hand-written kernel. Its body sees `group`, `item`, `i` (the global index), `int* local`, the arrays `int* x` and
/// `int* y`, and the scalar `int n`. Sites 1 and 2 are "first.cpp:1" and "second.cpp:2".
struct TestKernel {
  std::string body;
  int group_size = 1;
  bool synchronizes = false;
  std::string preamble;
};

struct Grid {
  int64_t groups = 1;
  int64_t local_bytes = 0;
  int n = 0;
};

/// A backend with one stream, driven through the Backend interface alone.
class Rig {
 public:
  /// "cpu", "sim", "sim:wide" or "sim:minimal".
  explicit Rig(const std::string& device);
  ~Rig();

  detail::KernelText print(const TestKernel& kernel) const;
  std::unique_ptr<detail::Module> build(const TestKernel& kernel) const;
  /// An array that lives as long as the rig.
  detail::LaunchValue array(const std::vector<int>& values);
  detail::LaunchValue zeros(size_t count) { return array(std::vector<int>(count)); }
  std::vector<int> read(const detail::LaunchValue& array) const;
  void launch(detail::Module& module, Grid grid, detail::LaunchValue x = {}, detail::LaunchValue y = {}) const;
  /// Builds and launches a kernel with `count` zeros as `x`, and returns what it leaves there.
  std::vector<int> run(const TestKernel& kernel, Grid grid, size_t count);

  std::unique_ptr<detail::Backend> backend;
  std::unique_ptr<detail::Stream> stream;

 private:
  std::vector<detail::LaunchValue> arrays_;
};

/// Sets an environment variable, or unsets it if `value` is null, until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value);
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> previous_;
};

/// {f(0), ..., f(count - 1)}.
std::vector<int> tabulate(int count, const std::function<int(int)>& f);

}  // namespace treadle::test

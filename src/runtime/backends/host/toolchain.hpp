#pragma once

#include <string>
#include <vector>

#include "runtime/backends/host/scratch_directory.hpp"

namespace treadle::detail::host {

/// The system's C++ compiler: TREADLE_CXX, else CXX, else the first of c++, g++ and clang++ on PATH.
class Toolchain {
 public:
  struct Outcome {
    bool succeeded = false;
    std::string log;
  };

  /// Looks afresh each time, without starting a process. Throws DeviceError if there is none.
  Toolchain();

  /// Changes when the compiler is replaced or upgraded.
  std::string identity() const;
  bool is_clang(const ScratchDirectory& directory) const;
  /// Runs the compiler, with no shell, in `directory`. Throws DeviceError if it cannot start or is killed.
  Outcome run(const std::vector<std::string>& arguments, const ScratchDirectory& directory) const;

 private:
  /// As the user gave it, such as {"ccache", "g++"}.
  std::vector<std::string> words_;
  /// The absolute path of the first word.
  std::filesystem::path program_;
};

}  // namespace treadle::detail::host

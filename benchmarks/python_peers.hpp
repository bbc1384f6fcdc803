#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include "harness.hpp"

namespace bench {

/// Runs the peers that live in Python. One process of serve_peers.py times them all, since their imports take seconds.
class PythonPeers {
 public:
  /// `folder` is a private one for the arrays.
  PythonPeers(std::string python, std::string script, std::filesystem::path folder);
  PythonPeers(const PythonPeers&) = delete;
  PythonPeers& operator=(const PythonPeers&) = delete;
  ~PythonPeers();

  /// The median milliseconds of a function in peers/, such as "basics.numpy_sum", or 0 if that peer is not installed.
  double time(const std::string& function, const std::vector<tr::Array>& arrays) const;
  /// The same for a function that times several contenders in turns, with their names.
  std::vector<std::pair<std::string, double>> race(const std::string& function,
                                                   const std::vector<tr::Array>& arrays) const;

 private:
  std::filesystem::path folder_;
  pid_t child_ = 0;
  std::FILE* channel_ = nullptr;
};

}  // namespace bench

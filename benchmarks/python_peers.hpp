#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness.hpp"

namespace bench {

/// Runs the peers that live in Python, through peers.py.
struct PythonPeers {
  /// The peer's median milliseconds on these arrays, or 0 if it is not installed.
  double time(const std::string& peer, const std::string& work, const std::vector<tr::Array>& arrays) const;

  std::string python;
  std::filesystem::path script;
  /// A private folder for the arrays.
  std::filesystem::path folder;
};

}  // namespace bench

#pragma once

#include <random>

#include "runtime/backends/host/library.hpp"

namespace treadle::detail::sim {

/// Fills fresh memory. It makes large integers and floats, which stand out in a result.
inline constexpr unsigned char poison = 0xf5;

/// The standard fixes its sequence, so a seed means the same everywhere.
using Random = std::minstd_rand;

/// A kernel loaded for the simulator.
struct Kernel final : host::Library {
  Kernel(const KernelText& text, std::string_view binary, const tr_services& services)
      : Library(text, binary, services),
        parameters(text.parameters),
        sites(text.sites),
        group_size(text.group_size),
        code_and_data(image()),
        running(*static_cast<tr_running_item*>(symbol("tr_running"))) {}

  /// Such as " at scan.cpp:12", or nothing if the site is unknown.
  std::string at(int number) const {
    return number > 0 && number < std::ssize(sites) ? " at " + sites[number] : std::string();
  }

  std::vector<KernelText::Parameter> parameters;
  std::vector<std::string> sites;
  int group_size;
  host::Extent code_and_data;
  tr_running_item& running;
};

struct Launch {
  const Kernel& kernel;
  const Capabilities& device;
  int64_t groups;
  int64_t local_bytes;
  std::span<const LaunchValue> values;
  /// Decides the order in which groups and items run.
  uint64_t seed;
};

/// What a kernel did wrong. The simulation adds which kernel, group and item it was.
struct Fault {
  /// Such as "out-of-bounds write".
  std::string kind;
  /// The values, and the way out.
  std::string detail;
};

}  // namespace treadle::detail::sim

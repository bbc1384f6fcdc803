#include "runtime/backends/host/machine.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/auxv.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

#include "core/environment.hpp"
#include "core/layout.hpp"

namespace treadle::detail::host {
namespace {

namespace fs = std::filesystem;

constexpr int64_t most_threads = 4096;

/// The number with which a file starts; 0 if the file is missing or holds a word such as "max".
int64_t number_in(const fs::path& file) {
  int64_t number = 0;
  std::ifstream(file) >> number;
  return number;
}

/// The directories of this process's cgroup and its ancestors, whose limits all apply, under cgroups 1 and 2.
std::vector<fs::path> cgroup_directories(const std::string& controller) {
  std::vector<fs::path> directories;
  std::ifstream lines("/proc/self/cgroup");
  for (std::string id, controllers, group;
       getline(lines, id, ':') && getline(lines, controllers, ':') && getline(lines, group);) {
    const bool is_unified = controllers.empty();
    if (!is_unified && fmt::format(",{},", controllers).find("," + controller + ",") == std::string::npos) continue;
    fs::path directory = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/" + controller;
    directories.push_back(directory);
    for (const fs::path& part : fs::path(group).relative_path()) directories.push_back(directory /= part);
  }
  return directories;
}

int64_t cores_in_quota() {
  int64_t cores = most_threads;
  for (const fs::path& directory : cgroup_directories("cpu")) {
    int64_t quota = number_in(directory / "cpu.cfs_quota_us");
    int64_t period = number_in(directory / "cpu.cfs_period_us");
    if (period == 0) std::ifstream(directory / "cpu.max") >> quota >> period;
    if (quota > 0 && period > 0) cores = std::min(cores, divide_up(quota, period));
  }
  return cores;
}

int64_t cores_in_affinity() {
  cpu_set_t sets[most_threads / CPU_SETSIZE];
  if (sched_getaffinity(0, sizeof sets, sets) != 0) return sysconf(_SC_NPROCESSORS_ONLN);
  return CPU_COUNT_S(sizeof sets, sets);
}

std::string read_processor_features() {
#if defined(__x86_64__)
  std::string features;
  // The vendor, the model, and the leaves that hold feature bits.
  constexpr unsigned leaves[][2] = {{0, 0}, {1, 0}, {7, 0}, {7, 1}, {0x80000001, 0}};
  for (const auto& [leaf, subleaf] : leaves) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    __get_cpuid_count(leaf, subleaf, &a, &b, &c, &d);
    if (leaf == 1) b = 0;  // It numbers the core that happens to be running.
    features += fmt::format("{:x}.{:x}.{:x}.{:x} ", a, b, c, d);
  }
  // The operating system can withhold registers that the processor has.
  return features + std::to_string(simd_bytes());
#else
  std::string model;
  std::ifstream("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") >> model;
  return fmt::format("{} {:x}.{:x}", model, getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
#endif
}

}  // namespace

int usable_threads() {
  if (const auto threads = environment_integer("TREADLE_THREADS", 1)) return std::min(*threads, most_threads);
  int64_t threads = std::min(cores_in_affinity(), cores_in_quota());
  // This variable is not ours to refuse. It may hold a list, whose first number is for the outermost loop.
  const int64_t asked = std::strtol(environment_text("OMP_NUM_THREADS").value_or("").c_str(), nullptr, 10);
  if (asked > 0) threads = std::min(threads, asked);
  return std::max<int64_t>(threads, 1);
}

int64_t usable_memory_bytes() {
  static const int64_t usable = [] {
    int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    for (const fs::path& directory : cgroup_directories("memory")) {
      for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
        if (const int64_t limit = number_in(directory / file); limit > 0) bytes = std::min(bytes, limit);
      }
    }
    return bytes;
  }();
  return usable;
}

int64_t last_level_cache_bytes() {
  int64_t kibibytes = 0;
  for (int index = 0; index < 5; ++index) {
    kibibytes = std::max(kibibytes, number_in(fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/size", index)));
  }
  if (kibibytes > 0) return kibibytes << 10;
#ifdef _SC_LEVEL3_CACHE_SIZE
  if (const int64_t bytes = sysconf(_SC_LEVEL3_CACHE_SIZE); bytes > 0) return bytes;
#endif
  constexpr int64_t typical = 8 << 20;
  return typical;
}

int simd_bytes() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) return 64;
  if (__builtin_cpu_supports("avx")) return 32;
#endif
  return 16;
}

std::string processor_name() {
  std::ifstream lines("/proc/cpuinfo");
  for (std::string line; getline(lines, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

const std::string& processor_features() {
  static const auto* features = new std::string(read_processor_features());
  return *features;
}

}  // namespace treadle::detail::host

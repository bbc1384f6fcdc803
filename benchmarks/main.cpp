// Times Treadle beside its peers on the device that TREADLE_DEVICE names, or else the best one.

#include <cstdio>
#include <cstdlib>
#include <map>

#include "work.hpp"

namespace {

/// A private folder that goes when the run ends.
struct ScratchFolder {
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "treadle-bench-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path = name;
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::filesystem::path path;
};

}  // namespace

int main(int argc, char** argv) try {
  std::map<std::string, std::string> options = {
      {"--json", ""}, {"--only", ""}, {"--python", "python3"}, {"--peers", TREADLE_PEERS_SCRIPT}};
  for (int k = 1; k < argc; k += 2) {
    if (!options.contains(argv[k]) || k + 1 == argc) {
      throw std::runtime_error("usage: treadle_bench [--json FILE] [--only REGEX] [--python PATH] [--peers SCRIPT]");
    }
    options[argv[k]] = argv[k + 1];
  }
  // First calls are timed with an empty cache, which also keeps their kernels out of the user's.
  const ScratchFolder scratch;
  setenv("TREADLE_CACHE_DIR", (scratch.path / "kernels").c_str(), 1);

  const bench::PythonPeers python(options["--python"], options["--peers"], scratch.path);
  bench::Report report(options["--only"], options["--json"]);
  bench::Run run{report, python};
  bench::Suite::measure_all(run);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// What libFuzzer calls. TREADLE_FUZZ_TARGET names the target.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "../targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  using treadle::test::fuzz::targets;
  static const auto target = [] {
    const char* name = std::getenv("TREADLE_FUZZ_TARGET");
    if (name != nullptr && targets.contains(name)) return targets.at(name);
    std::fputs("Set TREADLE_FUZZ_TARGET to one of:", stderr);
    for (const auto& known : targets) std::fprintf(stderr, " %s", known.first.c_str());
    std::fputs("\n", stderr);
    std::_Exit(2);
  }();
  target({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

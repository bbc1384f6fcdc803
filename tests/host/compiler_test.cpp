#include <fmt/core.h>

#include <csignal>
#include <filesystem>

#include "host/rig.hpp"
#include "runtime/backends/host/machine.hpp"
#include "runtime/backends/host/scratch_directory.hpp"

namespace treadle::test {
namespace {

namespace fs = std::filesystem;
using detail::host::ScratchDirectory;
using testing::ElementsAre;

const TestKernel store_five = {.body = "x[0] = 5;"};

TEST(Compiler, AMissingOneIsAnErrorUntilItIsThere) {
  Rig rig("cpu");
  {
    const ScopedVariable named("TREADLE_CXX", "/missing/c++");
    EXPECT_ERROR(DeviceError, rig.build(store_five), "TREADLE_CXX", "/missing/c++", "install");
    EXPECT_ERROR(DeviceError, rig.backend->compiler_identity(), "/missing/c++");
  }
  {
    const ScopedVariable ours("TREADLE_CXX", nullptr), usual("CXX", nullptr), path("PATH", "/missing");
    EXPECT_ERROR(DeviceError, rig.build(store_five), "PATH", "install");
    Rig without("cpu");
    EXPECT_THAT(without.read(without.array({1, 2})), ElementsAre(1, 2));
  }
  EXPECT_THAT(rig.run(store_five, {}, 1), ElementsAre(5));
}

TEST(Compiler, TakesACommandWithArguments) {
  Rig rig("cpu");
  const std::string plain = rig.backend->compiler_identity();
  EXPECT_EQ(rig.backend->compiler_identity(), plain);
  EXPECT_NE(Rig("sim").backend->compiler_identity(), plain);

  const ScopedVariable command("TREADLE_CXX", "env c++ -DANSWER=42");
  EXPECT_NE(rig.backend->compiler_identity(), plain);
  EXPECT_THAT(rig.run({.body = "x[0] = ANSWER;"}, {}, 1), ElementsAre(42));
}

TEST(Compiler, ItsIdentityChangesWhenItIsReplaced) {
  const ScratchDirectory directory(fs::temp_directory_path());
  const fs::path program = directory.path() / "my compiler";
  const ScopedVariable named("TREADLE_CXX", program.c_str());
  const Rig rig("cpu");
  ASSERT_TRUE(directory.write("my compiler", "old"));
  fs::permissions(program, fs::perms::owner_all);
  const std::string old = rig.backend->compiler_identity();
  ASSERT_TRUE(directory.write("my compiler", "newer"));
  EXPECT_NE(rig.backend->compiler_identity(), old);
  EXPECT_ERROR(DeviceError, rig.build(store_five), "cannot start", "my compiler");
}

TEST(Compiler, WorksWhenChildSignalsAreIgnored) {
  Rig rig("cpu");
  const auto previous = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_THAT(rig.run(store_five, {}, 1), ElementsAre(5));
  EXPECT_ERROR(CompileError, rig.build({.body = "oops;"}), "oops");
  std::signal(SIGCHLD, previous);
}

TEST(Compiler, WorksWithoutTheTemporaryDirectory) {
  const ScopedVariable missing("TMPDIR", "/missing");
  EXPECT_THAT(Rig("cpu").run(store_five, {}, 1), ElementsAre(5));
}

TEST(Compiler, MovesOnFromADirectoryThatFillsUp) {
  const ScratchDirectory full(fs::temp_directory_path());
  const fs::path program = full.path() / "g++";
  const ScopedVariable temporary("TMPDIR", full.path().c_str()), named("TREADLE_CXX", program.c_str());
  Rig rig("cpu");
  // The log is on the same disk, so it may stay empty.
  for (const char* complaint : {"echo 'as: No space left on device'", "echo 'as: Disk quota exceeded'", "true"}) {
    const std::string script = R"(#!/bin/sh
      case "$TMPDIR" in "${{0%/*}}"/*) {}; exit 1;; esac
      echo library > kernel.so)";
    ASSERT_TRUE(full.write("g++", fmt::format(fmt::runtime(script), complaint)));
    fs::permissions(program, fs::perms::owner_all);
    EXPECT_EQ(rig.backend->compile(rig.print(store_five)), "library\n") << complaint;
  }
  const ScopedVariable silent("TREADLE_CXX", "false");
  EXPECT_ERROR(CompileError, rig.build(store_five), "gave no reason", "TREADLE_CXX");
}

TEST(Compiler, ItsIdentityNamesTheProcessorThatNativeMeans) {
  EXPECT_THAT(Rig("cpu").backend->compiler_identity(), testing::HasSubstr(detail::host::processor_features()));
}

TEST(Compiler, ContractsOnlyWhenAllowed) {
  Rig rig("cpu");
  auto text = rig.print({.body = "float a = n; x[0] = a * a - (float)(n * n);"});
  text.contracts = false;
  const auto x = rig.array({-1});
  rig.launch(*rig.backend->load(text, rig.backend->compile(text)), {.n = 4097}, x);
  EXPECT_THAT(rig.read(x), ElementsAre(0));
}

TEST(Compiler, FastMathLeavesTheProcessItsSubnormals) {
  const Rig rig("cpu");
  auto text = rig.print(store_five);
  text.fast_math = true;
  const auto kernel = rig.backend->load(text, rig.backend->compile(text));
  volatile float smallest_normal = std::numeric_limits<float>::min();
  EXPECT_GT(smallest_normal / 2, 0);
}

TEST(Loader, KeepsManyKernelsApartAndLeavesNothingBehind) {
  Rig rig("cpu");
  const ScratchDirectory directory(fs::temp_directory_path());
  const ScopedVariable temporary("TMPDIR", directory.path().c_str());
  const auto descriptors = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
  const auto text = rig.print({.body = "static int calls; x[0] += ++calls;"});
  const std::string binary = rig.backend->compile(text);
  EXPECT_ERROR(CompileError, rig.build({.body = "oops;"}), "oops");

  const auto before = descriptors();
  const auto x = rig.zeros(1);
  std::vector<std::unique_ptr<detail::Module>> kernels(1500);
  for (auto& kernel : kernels) {
    kernel = rig.backend->load(text, binary);
    rig.launch(*kernel, {}, x);
  }
  EXPECT_THAT(rig.read(x), ElementsAre(1500));
  EXPECT_EQ(descriptors(), before);
  EXPECT_TRUE(fs::is_empty(directory.path()));
}

TEST(Loader, RefusesWhatIsNotALibrary) {
  const Rig rig("cpu");
  EXPECT_ERROR(DeviceError, rig.backend->load(rig.print(store_five), "not a library"), "cannot load", "probe");
}

class EachCompiler : public testing::TestWithParam<const char*> {
  void SetUp() override {
    try {
      detail::open_cpu()->compiler_identity();
    } catch (const DeviceError&) {
      GTEST_SKIP() << GetParam() << " is not installed";
    }
  }

  ScopedVariable compiler_{"TREADLE_CXX", GetParam()};
};

INSTANTIATE_TEST_SUITE_P(, EachCompiler, testing::Values("g++", "clang++"),
                         [](const auto& info) { return info.index == 0 ? "gcc" : "clang"; });

TEST_P(EachCompiler, AcceptsOrdinaryCAndLinksMaths) {
  const TestKernel kernel = {.body = R"(
    register int k = n;
    float narrowed[] = {k, 0.1 * k};
    char negative = 200;
    x[0] = cbrtf(narrowed[0]) + 0.5f;
    x[1] = negative;
    x[2] = n + 2147483647 < n;)",
                             .preamble = R"(extern "C" float cbrtf(float);)"};
  for (const char* device : {"cpu", "sim"}) EXPECT_THAT(Rig(device).run(kernel, {.n = 27}, 3), ElementsAre(3, -56, 1));
}

TEST_P(EachCompiler, LinksVectorMaths) {
  const TestKernel kernel = {.body = "for (int k = 0; k < n; ++k) x[k] = 0.5f + 10 * expf(k % 2);", .preamble = R"(
    #if TR_VECTOR_MATH
    extern "C" __attribute__((simd("notinbranch"), const)) float expf(float);
    #else
    extern "C" float expf(float);
    #endif)"};
  EXPECT_EQ(Rig("cpu").run(kernel, {.n = 99}, 99), tabulate(99, [](int k) { return k % 2 ? 27 : 10; }));
}

TEST_P(EachCompiler, ReportsErrorsInALog) {
  const Rig rig("cpu");
  EXPECT_ERROR(CompileError, rig.build({.body = "#line 3 \"snippet_1\"\nx[0] = ;"}), "snippet_1:3:", "error");
  EXPECT_ERROR(CompileError, rig.build({.body = "x[0] = absent(n);", .preamble = "int absent(int);"}), "absent");
  for (const char* write : {"p->a = 1;", "p->a++;", "p->b[n] += 1;", "*p = p[1];"}) {
    const std::string body = fmt::format("struct S {{ int a, b[2]; }}; const S* p = (S*)x; {}", write);
    EXPECT_ERROR(CompileError, rig.build({.body = body}), "error") << write;
  }
}

TEST_P(EachCompiler, LetsSimSeeEveryKindOfAccess) {
  Rig rig("sim");
  const auto kernel = rig.build({.body = R"(
    if (n == 0) ((char*)x)[400] = 1;
    if (n == 1) ((long*)x)[50] = 1;
    if (n == 2) ((Small*)x)[33] = *(Small*)x;
    if (n == 3) *(Large*)x = ((Large*)x)[1];
    if (n == 4) ((Large*)x)[1] = Large{};
    if (n == 5) __builtin_memcpy(x + 99, x, n);
    if (n == 6) tr_atomic_add(x + 100, 1);
    if (n == 7) *local += 1;
    if (n == 8) { if (item) wait(); else wait(); }
    if (n == 9) x[item] = table[item] + "text"[item];)",
                                 .group_size = 2,
                                 .synchronizes = true,
                                 .preamble = R"(
    struct Small { int a[3]; };
    struct Large { int a[90]; };
    TR_CONSTANT_DATA int table[] = {1, 2};
    TR_FUNCTION void wait() { tr_barrier(); })"});
  const auto x = rig.zeros(100);
  const auto run = [&](int n) {
    rig.launch(*kernel, {.local_bytes = 4, .n = n}, x);
    return rig.read(x);
  };
  for (int n = 0; n < 7; ++n) EXPECT_ERROR(DeviceError, run(n), "out-of-bounds", "`x`") << n;
  EXPECT_ERROR(DeviceError, run(7), "local-memory race");
  EXPECT_ERROR(DeviceError, run(8), "divergent barrier");
  EXPECT_EQ(run(9)[1], 2 + 'e');
}

}  // namespace
}  // namespace treadle::test

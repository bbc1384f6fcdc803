#include <filesystem>
#include <fstream>
#include <sstream>

#include "lang/probe.hpp"

namespace treadle::test {
namespace {

class Program : public testing::TestWithParam<std::string> {};

TEST_P(Program, PassesItsOwnChecks) {
  if (GetParam() == "language" || GetParam() == "vectors") {
    REQUIRE_FLOAT64();
  }
  if (GetParam() == "builtins" && !device().has_atomics64) GTEST_SKIP() << "the device has no 64-bit atomics";
  const std::filesystem::path folder = TREADLE_TESTS_DIR "/c/programs";
  std::ostringstream text;
  text << std::ifstream(folder / (GetParam() + ".cl")).rdbuf();
  const Kernel check(text.str(), "check", {"-I", folder.string()});
  const Array failed_lines = filled(16, 0);
  (GetParam() == "groups" ? check.over({8, 6}, {4, 3}) : check.over(1))(failed_lines, 1);
  EXPECT_THAT(failed_lines.to_vector<int>(), testing::Each(0)) << "the number of failures, and then their lines";
}

INSTANTIATE_TEST_SUITE_P(C, Program, testing::Values("builtins", "complex", "groups", "language", "vectors"),
                         [](const auto& info) { return info.param; });

TEST(Snippets, AreCalledFromTracedCode) {
  const DType span = DType::record("Span", {{"low", int32}, {"high", int32}});
  const Snippet swizzle(DType::vector(float32, 2), "float x, int class", "((float4)(x, 2, class, 4)).zx");
  const Snippet widen(span, "Span s, int by", "s.low -= by; s.high += by; return s");
  const Snippet scaled(int32, "int x", "x * SCALE", {.options = {"-D", "SCALE=7"}});
  const Snippet scaled_otherwise(int32, "int x", "x * SCALE", {.options = {"-DSCALE=9"}});
  const Snippet cube(int64, "long x", "square(x) * x", {.preamble = R"(
    long square(long x) { return x * x; }
    int unused(void) { return get_global_id(0) + cfloat_abs(cfloat_new(3, 4)) + ((int2)(1, 2)).y; })"});
  const Snippet fill("int* cells, int count", "for (int k = 0; k < count; ++k) cells[k] = 10 * k");
  const Snippet is_odd(bool_, "int x", "x & 1");
  const auto body = [&](Probe& probe) {
    const Value three = probe.input(3);
    probe.expect(swizzle(1.5, three), Scalar::of(Vector<float, 2>{{3, 1.5}}));
    probe.expect(widen(make(span, {1, three}), three).field("high"), 6);
    probe.expect(scaled(three) * 100 + scaled_otherwise(three), 2127);
    probe.expect(cube(three * 1000), int64_t{27000000000});
    probe.expect(Function([&](Value x) { return is_odd(x); })(three), true);
    const View cells = local_array(4, int32);
    fill(cells, 4);
    probe.expect(cells[three], 30);
  };
  Probe::run(1, body, 1);
}

TEST(Snippets, SeeTheGridAndStoreNothingFromSurplusItems) {
  const Snippet store("int* out, const int* in",
                      "const long i = get_global_id(0); out[i] = in[i] + get_global_size(0)");
  const Kernel kernel = [&](View out, View in) {
    barrier();
    store(out, in);
  };
  const Array out = filled(8, -1);
  kernel.over(5, 4)(out, counting<int>(5));
  EXPECT_TRUE(holds<int>(out, {5, 6, 7, 8, 9, -1, -1, -1}));
}

TEST(KernelsInC, RefuseHugeLocalVariablesOnTheCpu) {
  if (Device::current().id() != "cpu") GTEST_SKIP() << "other devices have checks of their own";
  const auto run = [](int64_t bytes) {
    const Array x = counting<int>(1);
    Kernel("kernel void k(global int* x) { local char a[" + std::to_string(bytes) + "]; a[*x] = 7; *x = a[0]; }", "k")
        .over(1)(x);
    return x.item<int>();
  };
  const int64_t limit = Device::current().capabilities().local_memory_bytes;
  EXPECT_EQ(run(limit), 7);
  EXPECT_ERROR(CompileError, run(limit + 1), "too much local memory");
}

TEST(KernelsInC, TakeLocalMemoryScalarsAndAnyName) {
  const Kernel kernel(R"(
    __kernel void other(__global int* x) { x[0] = 0; }
    __kernel void new(__global int* x, __local char* pad, __local long* tile, short by, float4 v) {
      const int k = get_local_id(0);
      tile[k] = x[get_global_id(0)];
      pad[k] = k;
      barrier(CLK_LOCAL_MEM_FENCE);
      x[get_global_id(0)] = tile[get_local_size(0) - 1 - k] * by + pad[1] + (int)v.w;
    })",
                      "new");
  const Array x = counting<int>(7);
  const Scalar v = Scalar::of(Vector<float, 4>{{1, 2, 3, 4}});
  const Local pad{3, int8}, tile{3, int64};
  kernel.over(6, 3)(x.slice({1, {}}), pad, tile, 10, v);
  EXPECT_TRUE(holds<int>(x, {0, 35, 25, 15, 65, 55, 45}));

  EXPECT_ERROR(ValueError, kernel.over(7, 3)(x, pad, tile, 10, v), "divide the grid");
  EXPECT_ERROR(ValueError, kernel.over(6, 3)(x, pad, tile, 70000, v), "by", "70000");
  EXPECT_ERROR(TypeError, kernel.over(6, 3)(x, x, tile, 10, v), "'pad'", "Local");
  EXPECT_ERROR(TypeError, kernel.over(6, 3)(counting<float>(6), pad, tile, 10, v), "'x'", "float32");
  EXPECT_ERROR(TypeError, kernel.over(6, 3)(x), "5", "1");
  EXPECT_ERROR(ValueError, Kernel("kernel void f(int a) {}", "g"), "'g'", "it has f");
}

TEST(KernelsInC, StartTheirIdsAtAnOffset) {
  const Kernel kernel(R"(
    kernel void f(global int* x) {
      const size_t i = get_global_id(0), j = get_global_id(1);
      x[(j - get_global_offset(1)) * 3 + i - get_global_offset(0)] = 100 * j + i + get_global_offset(2);
    })",
                      "f");
  const Array x = filled(6, -1);
  kernel.over({3, 2}, {}, {5, 7})(x);
  EXPECT_TRUE(holds<int>(x, {705, 706, 707, 805, 806, 807}));
  kernel.over({3, 2})(x);
  EXPECT_TRUE(holds<int>(x, {0, 1, 2, 100, 101, 102}));
  EXPECT_ERROR(ValueError, kernel.over({3, 2}, {}, 1)(x), "offset");
  EXPECT_ERROR(ValueError, Kernel([](View) {}).over(3, {}, 1)(x), "offset", "OpenCL C");
}

TEST(KernelsInC, GetGroupsThatDivideTheGridIfTheyAskForThem) {
  const Array x = filled(6, 0);
  Kernel("kernel void f(global int* x) { x[get_global_id(0)] = get_num_groups(0) * get_local_size(0); }", "f")
      .over(6)(x);
  EXPECT_TRUE(holds<int>(x, {6, 6, 6, 6, 6, 6}));
}

TEST(KernelsInC, TakeTheirOwnStructsByBytes) {
  const Kernel kernel(R"(
    struct pair { int low, high; };
    kernel void f(global int* x, const struct pair p) { x[0] = p.high - p.low; })",
                      "f");
  const Array x = filled(1, 0);
  kernel.over(1)(x, Scalar::of(Vector<int, 2>{{3, 10}}));
  EXPECT_TRUE(holds<int>(x, {7}));
  EXPECT_ERROR(CompileError, kernel.over(1)(x, Scalar::of(3)), "argument_for_p_must_have_its_size");
}

TEST(KernelsInC, MaySpellARegisteredStructWithATag) {
  const DType cell = DType::record("TaggedCell", {{"count", int32}});
  const Array cells = zeros(1, cell);
  const auto run = [&](const std::string& definition, const std::string& tag) {
    const std::string body = " c) { TAG next = (TAG){c->count + 1}; TaggedCell same = next; *c = same; }";
    Kernel(definition + "kernel void f(global TAG*" + body, "f", {"-D", "TAG=struct " + tag}).over(1)(cells);
  };
  run("struct TaggedCell { int count; }; typedef struct TaggedCell TaggedCell;", "TaggedCell");
  run("typedef struct cell_tag { int count; } TaggedCell;", "cell_tag");
  EXPECT_TRUE(holds<int>(cells.field("count"), {2}));
  EXPECT_ERROR(CompileError, run("struct TaggedCell { long count; };", "TaggedCell"), "must_match_the_registered");
}

TEST(KernelsInC, CompileAheadWithoutRunning) {
  const Array x = filled(1, 0);
  std::array<Argument, 1> arguments{x};
  const Kernel kernel("kernel void f(global int* x) { x[0] += 1; }", "f");
  kernel.over(1).compile(arguments);
  EXPECT_TRUE(holds<int>(x, {0}));
  const Statistics before = statistics();
  kernel.over(1)(x);
  EXPECT_EQ(statistics().compiles + statistics().disk_hits, before.compiles + before.disk_hits);
  EXPECT_TRUE(holds<int>(x, {1}));
  EXPECT_ERROR(CompileError, Kernel("kernel void f(global int* x) { y = 1; }", "f").over(1).compile(arguments),
               "y = 1");
}

TEST(KernelsInC, ASyntaxErrorQuotesTheLineAndTheNextCallWorks) {
  const auto run = [](const std::string& statement) {
    Array x = filled(1, 0);
    Kernel("kernel void f(global int* x) {\n  int a = 4;\n  " + statement + "\n}", "f").over(1)(x);
    return x;
  };
  EXPECT_ERROR(CompileError, run("x[0] = a +* 2;"), "line 3", "x[0] = a +* 2;");
  EXPECT_TRUE(holds<int>(run("x[0] = a + 2;"), {6}));
}

}  // namespace
}  // namespace treadle::test

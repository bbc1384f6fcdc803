#include "lang/c/code.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "support/errors.hpp"

namespace treadle::detail {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

CUnit unit(std::string text, const std::vector<std::string>& options = {}) { return {std::move(text), options}; }

std::string needs_of(const CNeeds& needs) {
  std::string text;
  for (const auto& [is_needed, name] : {std::pair{needs.math, "math"},
                                        {needs.builtins, "builtins"},
                                        {needs.vectors, "vectors"},
                                        {needs.complex, "complex"},
                                        {needs.float64, "float64"},
                                        {needs.atomics64, "atomics64"},
                                        {needs.barriers, "barriers"},
                                        {needs.local_variables, "locals"},
                                        {needs.work_item, "work_item"}}) {
    if (is_needed) text += (text.empty() ? "" : " ") + std::string(name);
  }
  return text;
}

TEST(Needs, AreOnlyWhatTheCodeUses) {
  const auto needs = [](const char* text) { return needs_of(CBody(text, nullptr).needs()); };
  EXPECT_EQ(needs("z[i] = step * p.length + min + M_PI_F + INT_MAX /* sin(x) */"), "");
  EXPECT_EQ(needs("sin(x) + NAN"), "math");
  EXPECT_EQ(needs("convert_int_sat(x)"), "math builtins");
  EXPECT_EQ(needs("vload4(i, x)"), "math builtins vectors");
  EXPECT_EQ(needs("cdouble_abs(z)"), "math complex float64");
  EXPECT_EQ(needs("atom_add(p, (long)1)"), "math builtins atomics64");
  EXPECT_FALSE(unit("#pragma OPENCL FP_CONTRACT OFF").needs().contracts);

  const DType pair = DType::record("NeededPair", {{"v", DType::vector(float64, 2)}});
  EXPECT_EQ(needs("NeededPair p;"), "math vectors float64");
  EXPECT_THAT(CBody("NeededPair p, *q = (NeededPair*)0;", nullptr).needs().structs, ElementsAre(pair));
}

TEST(Needs, FollowCalls) {
  const auto program = std::make_shared<const CUnit>(unit(R"(
    void wait(void);
    void outer() { wait(); }
    void wait(void) { barrier(get_local_id(0)); }
    kernel void first() { local int a; outer(); }
    kernel void second() {})"));
  EXPECT_EQ(needs_of(program->kernels()[0].needs), "math builtins barriers locals work_item");
  EXPECT_EQ(needs_of(program->kernels()[1].needs), "math builtins work_item");
  EXPECT_EQ(needs_of(CBody("outer()", program).needs()), "math builtins barriers work_item");
  EXPECT_EQ(needs_of(CBody("1", program).needs()), "math builtins");
}

TEST(Kernels, HaveParametersThroughMacrosAndTypedefs) {
  const CUnit program = unit(R"(
    #ifdef WIDE
    typedef double real;
    #else
    typedef float real;
    #endif
    typedef __global const real* input;
    typedef struct { int a; } Own;
    #define KERNEL(name) __kernel __attribute__((reqd_work_group_size(2 * SIZE, 1, 1))) void name
    KERNEL(dot)(input x, __constant INDEX *table, __local real scratch[], __global Own *own, const real a) {})",
                             {"-DWIDE -DSIZE=8", "-D", "INDEX=unsigned short"});
  ASSERT_EQ(program.kernels().size(), 1);
  const CKernel& kernel = program.kernels()[0];
  EXPECT_EQ(kernel.name, "dot");
  EXPECT_THAT(kernel.required_group, ElementsAre(16, 1, 1));
  std::vector<std::tuple<std::string, DType, bool, bool, bool, bool>> found;
  for (const auto& p : kernel.parameters)
    found.emplace_back(p.name, p.dtype, p.is_array, p.is_const, p.is_local, p.is_constant);
  EXPECT_EQ(found, (decltype(found){{"x", float64, true, true, false, false},
                                    {"table", uint16, true, true, false, true},
                                    {"scratch", float64, true, false, true, false},
                                    {"own", DType(), true, false, false, false},
                                    {"a", float64, false, false, false, false}}));
}

TEST(Keys, CoverTextOptionsAndPreamble) {
  EXPECT_EQ(unit("int f();", {"-DA"}).key(), unit("int f();", {"-D", "A", "-w"}).key());
  EXPECT_NE(unit("int f();").key(), unit("int g();").key());
  EXPECT_NE(unit("", {"-DA=1"}).key(), unit("", {"-DA=2"}).key());
  EXPECT_TRUE(unit("", {"-cl-fast-relaxed-math"}).fast_math());
  EXPECT_NE(CBody("A", std::make_shared<const CUnit>(unit("#define A 1"))).key(), CBody("A", nullptr).key());
}

TEST(Translation, KeepsEachLineInPlace) {
  const CBody body("#define TWICE(a) \\\n  2 * a\n/* two\nlines */ new[i] =\n  TWICE(x[i])", nullptr);
  EXPECT_EQ(body.translate(Dialect::cpu, "snippet", {}, false, {{"new", true}, {"x"}}),
            "#line 1 \"snippet\"\n\n\n\n  (*(*tr_wrote_new = 1, tr_new)) =\n  2 * (*x);\n");
}

TEST(Translation, ReturnsAnExpression) {
  const auto translate = [](const char* text) {
    return CBody(text, nullptr).translate(Dialect::cuda, "f", {}, true, {});
  };
  EXPECT_THAT(translate("a + b // sum"), HasSubstr("\nreturn a + b;"));
  EXPECT_THAT(translate("if (a) return a; return b"), HasSubstr("\nif (a) return a; return b;"));
  EXPECT_ERROR(CompileError, translate("a; b"), "must give a value");
  EXPECT_ERROR(CompileError, translate(""), "must give a value");
}

TEST(Translation, SetsAsideASecondDefinitionOfARegisteredStruct) {
  const DType bounds = DType::record("Bounds", {{"low", int32}});
  const CUnit preamble = unit("typedef struct { int low; } Bounds;");
  ASSERT_THAT(preamble.needs().structs, ElementsAre(bounds));
  const std::string text = preamble.translate(Dialect::cpu, "f", {bounds});
  EXPECT_THAT(text, HasSubstr("} tr_own_Bounds;"));
  EXPECT_THAT(text, HasSubstr("sizeof(tr_own_Bounds) == sizeof(Bounds)"));
}

TEST(Translation, GivesHoistedArraysTheValuesOfTheirConstants) {
  const auto translate = [](const std::string& value, const std::string& extent) {
    std::string text = "kernel void k() { const int a0 = 3, b = 4;";
    for (int k = 0; k < 40; ++k) text += fmt::format("const int a{} = {};", k + 1, fmt::format(fmt::runtime(value), k));
    return unit(text + "local int x[" + extent + "]; }").translate(Dialect::opencl, "f", {});
  };
  EXPECT_THAT(translate("a{}", "a40"), testing::ContainsRegex(R"(typedef int [a-z_0-9]+\[[()int]+3\)+\];)"));
  EXPECT_THAT(translate("a{0} + a{0}", "b"), HasSubstr("[((int)(4))]"));
  EXPECT_ERROR(CompileError, translate("a{0} + a{0}", "a40"), "constants here expand to over");
}

TEST(Translation, RefusesByName) {
  for (const char* word : {"image2d_t", "sampler_t", "half", "half4", "atomic_int"}) {
    EXPECT_ERROR(CompileError, CBody("\n" + std::string(word) + " a;", nullptr), "line 2", word, "not supported");
  }
  for (const char* function : {"read_imagef", "vload_half", "async_work_group_strided_copy", "sub_group_reduce_add",
                               "work_group_all", "read_pipe"}) {
    EXPECT_ERROR(CompileError, CBody(std::string(function) + "(a)", nullptr), function, "not supported");
  }
  EXPECT_ERROR(CompileError, CBody("f(^{ g(); })", nullptr), "blocks");
  EXPECT_ERROR(CompileError, unit("void f() { __local int a[2]; }"), "'a' cannot be __local");
  EXPECT_ERROR(CompileError, unit("kernel void f(float *x) {}"), "'x' must be __global");
  EXPECT_ERROR(CompileError, unit("kernel void f(global float **x) {}"), "'x' is a pointer to a pointer");
  EXPECT_ERROR(CompileError, unit("int calls;").translate(Dialect::cpu, "f", {}),
               "'calls' is a variable at file scope");
  EXPECT_NO_THROW(unit("int work_group_sum(int work_group_size) { return work_group_size; }"));
}

TEST(Translation, GivesTextOrAnErrorForAnyTokens) {
  const std::vector<std::string> words{"kernel void k",
                                       "(",
                                       ")",
                                       "{",
                                       "}",
                                       "[",
                                       "]",
                                       ";",
                                       ",",
                                       "*",
                                       "=",
                                       "x",
                                       "i",
                                       "__local",
                                       "__constant",
                                       "float4",
                                       "typedef",
                                       "struct",
                                       "__attribute__",
                                       ".",
                                       "xy",
                                       "const int",
                                       "if",
                                       "&",
                                       "get_local_id",
                                       "\n#define x",
                                       "\n#if",
                                       "\n#endif\n",
                                       "\n",
                                       "##",
                                       "#",
                                       "1",
                                       "()",
                                       "{}",
                                       "[i]",
                                       "++",
                                       "kernel void k(){",
                                       "reqd_work_group_size"};
  std::mt19937 random(1);
  int translated = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    std::string text;
    for (int count = 1 + trial % 9; count > 0; --count) text += words[random() % words.size()] + ' ';
    const Dialect dialect = trial % 2 == 0 ? Dialect::cpu : Dialect::opencl;
    for (const std::string& form : {text + ";", "kernel void k(" + text + ") {}", "kernel void k() {" + text + "}"}) {
      try {
        translated += !unit(form).translate(dialect, "f", {}).empty();
        const CBody body(text, nullptr);
        body.use_of({float32, "x", true});
        body.translate(dialect, "f", {}, false, {{"x"}});
      } catch (const CompileError& error) {
        ASSERT_THAT(error.what(), HasSubstr("OpenCL C, line")) << text;
      }
    }
  }
  EXPECT_GT(translated, 1000);
}

}  // namespace
}  // namespace treadle::detail

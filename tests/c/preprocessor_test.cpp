#include "lang/c/preprocessor.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "support/errors.hpp"

namespace treadle::detail::c {
namespace {

/// The tokens, one space apart.
std::string run(std::string_view source, const std::vector<std::string>& options = {}) {
  std::string result;
  for (const Token& token : Preprocessor(parse_options(options)).run(source).tokens) {
    result += (result.empty() ? "" : " ") + token.text;
  }
  return result;
}

std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int k = 0; k < count; ++k) result += text;
  return result;
}

TEST(Preprocessor, SplitsTokensAsCDoes) {
  EXPECT_EQ(run("a+++b<<=1.5e-3f/* c */'\\''// d\n\"e//\"x\\\r\ny"), "a ++ + b <<= 1.5e-3f '\\'' \"e//\" xy");
}

TEST(Preprocessor, ExpandsArgumentsAndRescans) {
  EXPECT_EQ(run("#define F(a, b) a * b\n#define G F\nG(F(1, 2), (3, 4)) F"), "1 * 2 * ( 3 , 4 ) F");
  EXPECT_EQ(run("#define x x + y\n#define y x\n#define F(a) a\nF(x)"), "x + x");
  EXPECT_EQ(run("#define A (x) 1\nA\n#undef A\nA"), "( x ) 1 A");
  EXPECT_EQ(run("#define F(a, b) b a\nF(1,\n#ifdef NO\n2\n#else\n3\n#endif\n)"), "3 1");
}

TEST(Preprocessor, PastesAndQuotes) {
  EXPECT_EQ(run("#define N 4\n#define J(a, b) a##b\n#define K(a, b) J(a, b)\nJ(int, N) K(int, N) J(, x) J(y,)"),
            "intN int4 x y");
  EXPECT_EQ(run("#define S(a) #a\nS(x  +\"y\")"), R"("x +\"y\"")");
  EXPECT_EQ(run("#define P(f, ...) p(f, ##__VA_ARGS__)\nP(1) P(1, 2, 3)"), "p ( 1 ) p ( 1 , 2 , 3 )");
}

TEST(Preprocessor, EvaluatesConditions) {
  for (const char* condition :
       {"1 + 2 * 3 == 7", "7 - 2 - 1 == 4 && -7 / 2 == -3 && -7 % 2 == -1", "-1 < 0 && -1 > 0u",
        "0 ? 1 / 0 : 1 || 1 / 0", "defined(cl_khr_fp64) && !defined UNKNOWN && !UNKNOWN",
        "(1 << 4 | 010) == 0x18 && 'a' == 97", "ULONG_MAX > UINT_MAX && __OPENCL_VERSION__ >= CL_VERSION_1_2"}) {
    EXPECT_EQ(run(fmt::format("#if {0}\nyes\n#endif\n#if !({0})\nno\n#endif", condition)), "yes") << condition;
  }
  EXPECT_EQ(run("#if 0\n#if (\ndon't {\n#else\na\n#endif\n#elif 1\nb\n#elif 1\nc\n#else\nd\n#endif"), "b");
}

TEST(Preprocessor, TakesOptionsInEveryForm) {
  EXPECT_EQ(run("A B C D(3) E", {"-D", "A", "-DB=2 -D 'C=x y' -w", "-DD(v)=-v", "-DE -UE -cl-std=CL1.2"}),
            "1 2 x y - 3 E");
  EXPECT_EQ(run("0.5 1e3 2 0x1e 1.f", {"-cl-single-precision-constant"}), "0.5f 1e3f 2 0x1e 1.f");
  EXPECT_ERROR(ValueError, run("", {"-w -O3"}), "'-O3' is unknown");
  EXPECT_ERROR(ValueError, run("", {"-D"}), "-D needs a value");
  EXPECT_ERROR(ValueError, run("", {"-D", "A=1\nint x;"}), "on one line");
}

class Includes : public testing::Test {
 protected:
  Includes() { std::filesystem::create_directories(folder); }
  ~Includes() override { std::filesystem::remove_all(folder); }
  void write(const char* name, const char* text) const { std::ofstream(folder / name) << text; }

  const std::filesystem::path folder =
      testing::TempDir() + "treadle includes " + std::to_string(std::random_device()());
  const std::vector<std::string> options{"-I", folder.string()};
};

TEST_F(Includes, PasteFilesInPlace) {
  write("a.h", "#pragma once\n#include \"b.h\"\na");
  write("b.h", "b");
  const Text text = Preprocessor(parse_options(options)).run("#include <a.h>\n#include \"a.h\"\nc");
  ASSERT_EQ(text.size(), 3);
  for (const Token& token : text.tokens) EXPECT_EQ(text.lines[token.line - 1], token.text);
  EXPECT_EQ(run("#include <pyopencl-complex.h>"), "");
}

TEST_F(Includes, RefuseCyclesAndMissingFiles) {
  write("a.h", "#include \"a.h\"");
  EXPECT_ERROR(CompileError, run("#include \"a.h\"", options), "\"a.h\" is included without end");
  EXPECT_ERROR(CompileError, run("#include \"b.h\"", options), "cannot find \"b.h\"", "-I");
}

TEST(Preprocessor, QuotesTheLineOfAMistake) {
  EXPECT_ERROR(CompileError, run("a\nf(x];"), "line 2", "']' meets the '('", "| f(x];");
  EXPECT_ERROR(CompileError, run("{"), "'{' is never closed");
  EXPECT_ERROR(CompileError, run("}"), "'}' closes nothing");
  EXPECT_ERROR(CompileError, run("a /* b"), "comment is never closed");
  EXPECT_ERROR(CompileError, run("\"a\\"), "\" is not closed");
  EXPECT_ERROR(CompileError, run("a − b"), "'−' has no meaning");
  EXPECT_ERROR(CompileError, run("a\n// caf\xe9"), "line 2", "UTF-8");
  EXPECT_ERROR(CompileError, run("#if 1"), "no #endif");
  EXPECT_ERROR(CompileError, run("#endif"), "no #if");
  EXPECT_ERROR(CompileError, run("#if 1 +\n#endif"), "'1 +' is not a constant");
  EXPECT_ERROR(CompileError, run("#error too small"), "#error too small");
  EXPECT_ERROR(CompileError, run("#define F(a) a\nF(1, 2)"), "F takes 1 arguments, not 2");
}

TEST(Preprocessor, RefusesTextThatWouldExhaustIt) {
  EXPECT_ERROR(CompileError, run(repeated("(", 100000)), "brackets nest");
  EXPECT_ERROR(CompileError, run("#if " + repeated("-(", 100000) + "\n#endif"), "not a constant");
  EXPECT_ERROR(CompileError, run("#define F(a) a\n" + repeated("F(", 300) + repeated(")", 300)), "macros nest");
  EXPECT_ERROR(CompileError, run("#define F(a) a a\n" + repeated("F(", 60) + repeated("x", 999) + repeated(")", 60)),
               "expand to");
  // The limit is for the whole text, whatever directives divide it.
  const std::string long_macro = "#define A " + repeated("x", 1 << 14) + "\n";
  EXPECT_ERROR(CompileError, run(long_macro + repeated("A\n#undef B\n", 300)), "expand to");
  EXPECT_ERROR(CompileError, run(long_macro + "#define F(a) a" + repeated("##a", 30) + "\n#define G(a) F(a)\nG(A)"),
               "expand to");
}

}  // namespace
}  // namespace treadle::detail::c

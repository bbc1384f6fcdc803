#include "lang/c/code.hpp"
#include "support/errors.hpp"

namespace treadle::detail {
namespace {

CArrayUse use_of_x(const std::string& text, DType dtype = float32, bool is_const = false) {
  return CBody(text, nullptr).use_of({dtype, "x", true, is_const});
}

/// Expects of each text that it uses x as `expected` says: "r" for read, "w" for written, "i" for only as x[i].
void expect_use(std::string_view expected, std::initializer_list<const char*> texts, DType dtype = float32) {
  for (const char* text : texts) {
    const CArrayUse use = use_of_x(text, dtype);
    EXPECT_EQ(std::string(use.is_read ? "r" : "") + (use.is_written ? "w" : "") + (use.at_own_index ? "i" : ""),
              expected)
        << text;
  }
}

TEST(Usage, TellsReadsFromWrites) {
  expect_use("ri", {"z[i] = a*x[i] + sin(x[i])", "z[i] = x[i] == 1", "z[i] = m & x[i] & (a | b) & x[i] & f(a) & x[i]",
                    "if (x[i]) ++k;", "if (x[i]) k = 1", "z[i] = p.x + q->x + x[i]"});
  expect_use("wi", {"x[i] = 1", "if (c) (x[i]) = y[i];"});
  expect_use("rwi", {"x[i] += 1", "x[i]++", "--x[i]", "x[i] = 2 * x[i]", "x[i] <<= 1"});
  expect_use("r", {"z[i] = x[i + 1]", "z[i] = x[0] + x[i]"});
  expect_use("w", {"x[y[i]] = 0"});
}

TEST(Usage, TakesAnEscapingPointerForAWrite) {
  expect_use("rw", {"f(x)", "*x = 1", "atomic_inc(&x[i])", "f((__global int*)&x[i])", "f((Pointer)&(x[i]))",
                    "p = x + 1", "{ float x[2]; z[i] = x[i]; }"});
}

TEST(Usage, LosesTheIndexOnceItMayChange) {
  expect_use("r", {"i += 1; z = x[i]", "for (int i = 0; i < 2; ++i) z += x[i];", "f(&i); z = x[i]",
                   "int a, i = 0; z = x[i]", "(i)--; z = x[i]"});
  expect_use("ri", {"z = x[i] + (i & 1) + (k & i); p.i = 2"});
}

TEST(Usage, SeesThroughMacros) {
  expect_use("wi", {"#define SET(a, k) ((a)[(k)] = 0)\nSET(x, i)", "#if 0\nf(x);\n#endif\nx[i] = 0"});
  const CBody body("NEXT + p.n", std::make_shared<const CUnit>("#define NEXT x[i + 1]", std::vector<std::string>()));
  EXPECT_TRUE(body.mentions("x"));
  EXPECT_FALSE(body.mentions("n"));
  EXPECT_FALSE(body.use_of({float32, "x", true}).at_own_index);
}

TEST(Usage, KeepsTheRestOfAPartlyWrittenElement) {
  const DType record = DType::record("", {{"a", float32}, {"list", DType::array(int32, 2)}});
  expect_use("rwi", {"x[i].a = 1", "x[i].list[1]++", "f(x[i].list)"}, record);
  expect_use("ri", {"z = x[i].a + x[i].list[0]"}, record);
  expect_use("rwi", {"x[i].xy = 0"}, DType::vector(float32, 4));
}

TEST(Usage, KnowsWhichAccessesAreCertain) {
  for (const char* text :
       {"x[i] = c ? 1 : 2", "if (x[i] > 0) z = 1;", "if (c) { z = 1; } else z = 2; x[i] = z", "return x[i];"}) {
    EXPECT_TRUE(use_of_x(text).is_unconditional) << text;
  }
  for (const char* text : {"if (i < m) x[i] = 0", "z = i < m ? x[i] : 0", "z = i < m && f(a, x[i])", "x[0] = 1",
                           "if (c) { z = 1; } else { x[i] = 1; }", "if (i >= m) TREADLE_CONTINUE; x[i] = 0",
                           "if (c) return; x[i] = 0", "for (k = 0; k < m; ++k) x[i] += 1;"}) {
    EXPECT_FALSE(use_of_x(text).is_unconditional) << text;
  }
}

TEST(Usage, RefusesAWriteToAConstArray) {
  EXPECT_ERROR(TypeError, use_of_x("z = 0;\nx[i + 1] *= 2", float32, true), "line 2", "x[i + 1]", "'x'", "const");
  EXPECT_FALSE(use_of_x("f(x, &x[i])", float32, true).is_written);
  EXPECT_FALSE(use_of_x("{ float x[1] = {0}; x[0] = 1; }", float32, true).is_written);
}

}  // namespace
}  // namespace treadle::detail

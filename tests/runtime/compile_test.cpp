#include <gmock/gmock.h>

#include "runtime/backends/cuda/nvrtc.hpp"
#include "runtime/compile_error.hpp"
#include "runtime/kernels.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

using detail::Dialect;
using testing::HasSubstr;

std::string explain(std::string_view log) {
  const detail::KernelText kernel = {
      .user_texts = {{"snippet_1", "the preamble", "one\n  two\n"}, {"snippet_12", "the body", "a\nb\nc\nd\ne"}}};
  return explain_compiler_log("axpy", kernel, log);
}

TEST(CompileError, QuotesTheUsersLineAndLeavesTheDeviceUsable) {
  EXPECT_ERROR(CompileError, build("int a = k;\nout[i] = a + oops;"), "test: ", "the body, line 2",
               "out[i] = a + oops;");
  Buffer buffer = buffer_of({1});
  add(buffer, buffer, 1);
  EXPECT_THAT(values_of(buffer), testing::ElementsAre(2));
}

TEST(CompileError, ReadsEachCompilersLog) {
  for (const char* log : {
           "snippet_1(2): error: bad: x\n    two\n    ^\n\n1 error detected\n",
           "snippet_1:1:1: warning: odd\nsnippet_1:2:7: error: bad: x\n    2 | error: snippet_1:1\n",
           "error: snippet_1:2:7: bad: x\nerror: snippet_1:2:9: worse\n",
           "error: snippet_1:2:7 <Spelling=/tmp/a.cl:90:1>: bad: x",
           "kernel.cpp:90:1: error: bad: x\nsnippet_1:2:7: note: in expansion of macro 'M'\n",
           "snippet_1:3:1: error: bad: x",
       }) {
    EXPECT_EQ(explain(log), "axpy: the code does not compile\nthe preamble, line 2: bad: x\n    two") << log;
  }
}

TEST(CompileError, ShowsTheFirstErrors) {
  std::string log;
  for (const char* line : {"1", "2", "3", "4", "5"}) log += std::string("snippet_12:") + line + ": error: bad\n";
  EXPECT_THAT(explain(log), testing::EndsWith("the body, line 3: bad\n    c\n... and errors on 2 more lines"));
}

TEST(CompileError, FallsBackToTheLog) {
  EXPECT_THAT(explain("ptxas error   : too much data"), testing::MatchesRegex("axpy: .*TREADLE_DUMP.*too much data"));
}

TEST(Nvrtc, CompilesWithoutAGpu) {
  if (!detail::nvrtc_is_present()) GTEST_SKIP() << "NVRTC is missing";
  detail::KernelText text =
      kernel_text(R"(printf("%d", tr_atomic_add(out, tr_shuffle_from(k, 1, 0)) + (int)sinf(in[i]));)", Dialect::cuda);
  EXPECT_THAT(compile_cuda(text, 80), testing::StartsWith("\177ELF"));
  text.contracts = false;
  text.fast_math = true;
  EXPECT_THAT(compile_cuda(text, 80), testing::StartsWith("\177ELF"));
  EXPECT_THAT(compile_cuda(text, 990), HasSubstr(".entry test_kernel"));
}

TEST(Nvrtc, PlacesErrorsInTheUsersText) {
  if (!detail::nvrtc_is_present()) GTEST_SKIP() << "NVRTC is missing";
  const detail::KernelText text = kernel_text("\nout[i] = oops;", Dialect::cuda);
  try {
    compile_cuda(text, 80);
    ADD_FAILURE() << "no error";
  } catch (const detail::CompilerLog& log) {
    EXPECT_THAT(explain_compiler_log("test", text, log.text), HasSubstr("line 2: identifier \"oops\""));
  }
}

TEST(Nvrtc, SaysHowToSupplyAMissingCompiler) {
  if (!is_child()) return void(Child({{"TREADLE_NVRTC", "/nonexistent/libnvrtc.so"}}).output());
  EXPECT_FALSE(detail::nvrtc_is_present());
  EXPECT_ERROR(DeviceError, compile_cuda(kernel_text("", Dialect::cuda), 80), "TREADLE_NVRTC", "/nonexistent");
}

}  // namespace
}  // namespace treadle::test

#include <sstream>

#include "array/fixtures.hpp"

// The expected texts are NumPy's.
namespace treadle::test {
namespace {

using Complex128 = std::complex<double>;

TEST(Printing, LinesUpNumbers) {
  const std::pair<Array, const char*> cases[] = {
      {asarray({1, -20, 300}), "[  1 -20 300]"},
      {asarray({true, true}), "[ True  True]"},
      {asarray({1.0, -2.25, 1.0 / 3}), "[ 1.         -2.25        0.33333333]"},
      {asarray<float>({0.1, 100, -0.0}), "[  0.1 100.   -0. ]"},
      {asarray<double>({1, NAN, -INFINITY}), "[  1.  nan -inf]"},
      {asarray({1.0, 1001.0}), "[1.000e+00 1.001e+03]"},
      {asarray<double>({-1e-5, 2.5e100, NAN}), "[-1.0e-005  2.5e+100       nan]"},
      {asarray<float>({1e-5, 1.2345678}), "[9.9999997e-06 1.2345678e+00]"},
      {asarray({1e6F}), "[1.e+06]"},
      {asarray({1e6}), "[1000000.]"},
      {asarray<Complex128>({{1, -2.5}, {-0.25, 10}}), "[ 1.   -2.5j -0.25+10.j ]"},
      {empty({2, 0}, int32), "[]"}};
  for (const auto& [array, text] : cases) EXPECT_EQ(to_string(array), text);
  EXPECT_EQ(to_string(asarray({1e-7, 3.14159}), {.precision = 3, .suppress = true}), "[0.    3.142]");
  EXPECT_ERROR(ValueError, to_string(asarray({1}), {.precision = -1}), "precision", "-1");
}

TEST(Printing, GivesAllTheDigitsOfALoneNumber) {
  const std::pair<Scalar, const char*> cases[] = {
      {true, "True"},  {1.0 / 3, "0.3333333333333333"}, {1e15, "1000000000000000.0"},
      {1e6F, "1e+06"}, {Complex128(0, 2), "2j"},        {Complex128(1.5, -1e-9), "(1.5-1e-09j)"}};
  for (const auto& [number, text] : cases) EXPECT_EQ(to_string(asarray(number.data(), {}, number.dtype())), text);
}

TEST(Printing, NestsAndWraps) {
  std::ostringstream stream;
  stream << counting({2, 2, 3});
  EXPECT_EQ(stream.str(), "[[[ 0  1  2]\n  [ 3  4  5]]\n\n [[ 6  7  8]\n  [ 9 10 11]]]");
  EXPECT_EQ(to_string(counting({1, 9}), {.linewidth = 11}), "[[0 1 2 3\n  4 5 6 7\n  8]]");
}

TEST(Printing, ShowsStructs) {
  const DType record = DType::record("", {{"id", int32}, {"pair", DType::array(int32, 2)}});
  const Array records = asarray({1, 2, 3, 40, -5, 6}).view(record);
  EXPECT_EQ(to_string(records), "[( 1, [ 2,  3]) (40, [-5,  6])]");
  EXPECT_EQ(to_string(records.select(1)), "(40, [-5, 6])");
}

TEST(Printing, SummarisesFromTheShownElementsAlone) {
  EXPECT_EQ(to_string(counting(1001)), "[   0    1    2 ...  998  999 1000]");
  EXPECT_THAT(to_string(counting(1000)), testing::Not(testing::HasSubstr("...")));
  const Array row = counting(1000000), table = row.at({ellipsis, newaxis}) + row;
  std::string text;
  EXPECT_LT(peak_bytes_of([&] { text = to_string(table, {.edgeitems = 1}); }), 4096);
  EXPECT_EQ(text, "[[      0 ...  999999]\n ...\n [ 999999 ... 1999998]]");
}

}  // namespace
}  // namespace treadle::test

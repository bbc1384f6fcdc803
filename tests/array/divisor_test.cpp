#include "array/divisor.hpp"

#include "array/fixtures.hpp"

namespace treadle::test {
namespace {

using Longs = std::vector<int64_t>;

void expect_exact_division(int64_t number, int64_t largest) {
  const int64_t last_multiple = largest / number * number;
  const Longs dividends = {0, number - 1, number, largest / 2, last_multiple - 1, last_multiple, largest};
  const Array input = asarray(dividends), output = empty_like(input);
  detail::Call call("divide", input.shape());
  const detail::Port in = call.source(*input.code()), out = call.sink(*output.code(), {int64});
  const detail::Divisor divisor(call, number, largest);
  call.launch({"divide", input.size()},
              [&] { out.at(index(), {cast(divisor.divide(in.at(index())).quotient, int64)}); });

  Longs quotients;
  for (const int64_t dividend : dividends) quotients.push_back(dividend / number);
  EXPECT_TRUE(holds(output, quotients)) << "by " << number << " up to " << largest;
}

TEST(Divisor, IsExactAtBothEndsOfEachWidth) {
  for (const int64_t largest : {int64_t{INT32_MAX}, INT64_MAX}) {
    for (const int64_t number : Longs{1, 2, 3, 7, 641, 65536, largest / 2, largest / 2 + 1, largest / 2 + 2, largest})
      expect_exact_division(number, largest);
  }
}

}  // namespace
}  // namespace treadle::test

#include <cstdio>
#include <treadle/treadle.hpp>

int main() try {
  const treadle::Array x = treadle::arange(10);
  return treadle::sum(x * x).item<int>() == 285 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}

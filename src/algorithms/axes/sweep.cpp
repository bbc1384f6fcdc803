#include "algorithms/axes/sweep.hpp"

namespace treadle::detail {

ColumnSweep::ColumnSweep(Call& call, const Cut& cut, const Patches& patches, int64_t stacked)
    : stacked(call.integer(stacked)), call_(call), patches_(patches), is_narrow_(stacked == 1 && cut.width < 8) {
  call.mix(is_narrow_);
}

void ColumnSweep::operator()(const Patch& patch, const Value& first_row, const Var& running, const Step& step) const {
  const Value inner = patches_.inner(), begin = cast(first_row, int64);
  if (!is_narrow_) {
    for_(begin, patch.length, stacked(), [&](Value row) {
      const Value first = patch.first + row * inner, count = minimum(stacked(), patch.length - row) * patch.width;
      call_.for_each_index(first, first + count, [&](const Index& index) {
        running[index.flat - first] = step(running[index.flat - first], index);
      });
    });
    return;
  }
  // Rows too short for a vector are taken a column at a time, in blocks that stay in the cache.
  constexpr int block = 32;
  for_(begin, patch.length, block, [&](Value top) {
    const Value bottom = minimum(top + block, patch.length);
    for_(Loop::rolled, patch.width, [&](Value k) {
      Var own = running[k];
      for_(Loop::rolled, top, bottom, [&](Value row) { own = step(own, call_.index(patch.first + row * inner + k)); });
      running[k] = own;
    });
  });
}

}  // namespace treadle::detail

#include "lang/compress.hpp"

#include "lang/access.hpp"

namespace treadle::detail {

Value compress(Ref&& first, const Var& items, const Var& flags) {
  const Location where = first.location();
  Trace& trace = Trace::current(where);
  const int count = items.dtype().count();
  trace.add({.op = Op::intrinsic, .text = "tr_compress"},
            {first.address(), part_address(items.address(), {0, where}), part_address(flags.address(), {0, where}),
             trace.constant(count)},
            where);
  Var stored(uint8);
  for_(count, [&](Value k) { stored += flags[k]; });
  return stored;
}

}  // namespace treadle::detail

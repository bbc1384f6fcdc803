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
  return count_flags(flags, where);
}

Value count_flags(const Var& flags, Location where) {
  if (flags.dtype() == DType::array(int32, 16)) {
    return Trace::current(where).add({.op = Op::intrinsic, .type = int32, .text = "tr_count_flags"},
                                     {part_address(flags.address(), {0, where})}, where);
  }
  Var stored(uint8);
  for_(flags.dtype().count(), [&](Value k) { stored += flags[k]; });
  return stored;
}

}  // namespace treadle::detail

#include "lang/simd.hpp"

#include "lang/access.hpp"

namespace treadle::detail {

void transpose_square(Ref&& to, int to_pitch, Ref&& from, int from_pitch, int side) {
  const Location where = to.location();
  Trace& trace = Trace::current(where);
  trace.add({.op = Op::intrinsic, .text = "tr_transpose"},
            {to.address(), trace.constant(to_pitch), from.address(), trace.constant(from_pitch), trace.constant(side)},
            where);
}

}  // namespace treadle::detail

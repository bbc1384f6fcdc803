#include "lang/simd.hpp"

#include "lang/access.hpp"

namespace treadle::detail {

void transpose_square(Ref&& to, Ref&& from, int side, int pitch) {
  const Location where = to.location();
  Trace& trace = Trace::current(where);
  trace.add({.op = Op::intrinsic, .text = "tr_transpose"},
            {to.address(), from.address(), trace.constant(side), trace.constant(pitch)}, where);
}

}  // namespace treadle::detail

#include "lang/access.hpp"

namespace treadle {

void store_streaming(Ref&& first, const Var& elements) {
  const Location where = first.location();
  detail::Trace& trace = detail::Trace::current(where);
  const DType block = elements.dtype();
  const detail::Space space = trace.node_of(first.address(), where).space;
  if (space != detail::Space::device_memory || block.kind() != Kind::array || block.element() != first.dtype()) {
    detail::misuse(where, "store_streaming: it needs an element in device memory, and a fixed array of {}, not {}",
                   first.dtype(), block);
  }
  const Value from = detail::part_address(elements.address(), {0, where});
  detail::unless_surplus(space, DType(), where, [&] {
    return trace.add({.op = detail::Op::intrinsic, .text = "tr_store_streaming"},
                     {first.address(), from, trace.constant(block.count())}, where);
  });
}

}  // namespace treadle

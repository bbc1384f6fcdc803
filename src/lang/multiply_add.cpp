#include "lang/multiply_add.hpp"

#include "lang/trace.hpp"
#include "treadle/lang/group.hpp"

namespace treadle::detail {

Value multiply_add(const Value& a, const Value& b, const Value& c, Location where) {
  if (a.dtype().kind() != Kind::real) return a * b + c;
  const char* name = c.dtype().kind() == Kind::vector ? "tr_multiply_add_lanes" : "tr_multiply_add";
  return Trace::current(where).add({.op = Op::builtin, .type = c.dtype(), .text = name}, {a, b, c}, where);
}

Value multiply_add_matrices(const Value& a, const Value& b, const Value& c, Location where) {
  return Trace::current(where).add({.op = Op::intrinsic, .type = c.dtype(), .text = "tr_multiply_add_matrices"},
                                   {a, b, c, lane(where)}, where);
}

}  // namespace treadle::detail

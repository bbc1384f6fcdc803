#include "treadle/lang/control.hpp"

#include "lang/access.hpp"

namespace treadle {

using detail::misuse;
using detail::Op;
using detail::Trace;

namespace {

Value branch(const Operand& condition, const std::function<void()>& body) {
  Trace& trace = Trace::current(condition.where);
  const Value statement = trace.add({Op::branch}, {detail::as_condition(condition)}, condition.where);
  trace.fill(statement, false, body);
  return statement;
}

/// Traces `body` within the else-parts of a chain of branches, each nested in the one before.
void in_else(std::span<const Value> chain, Location where, const std::function<void()>& body) {
  if (chain.empty()) return body();
  Trace& trace = Trace::current(where);
  if (!trace.is_last(chain.front())) misuse(where, "else_ and elif_ must follow their if_ directly");
  trace.fill(chain.front(), true, [&] { in_else(chain.subspan(1), where, body); });
}

void jump(const char* keyword, Location where) {
  Trace& trace = Trace::current(where);
  if (!trace.is_in_loop()) misuse(where, "{}_ needs a for_ or while_ around it", keyword);
  trace.add({.op = Op::jump, .text = keyword}, {}, where);
}

}  // namespace

Branch if_(const Operand& condition, const std::function<void()>& body) {
  Branch result;
  result.chain_.push_back(branch(condition, body));
  return result;
}

Branch Branch::elif_(const std::function<Value()>& condition, const std::function<void()>& body, Location where) && {
  Branch longer = *this;
  in_else(chain_, where, [&] { longer.chain_.push_back(branch({condition(), where}, body)); });
  return longer;
}

void Branch::else_(const std::function<void()>& body, Location where) && { in_else(chain_, where, body); }

void for_(Loop hint, const Operand& start, const Operand& stop, const Operand& step, const LoopBody& body) {
  const Location where = start.where;
  Trace& trace = Trace::current(where);
  detail::Typed counter{int32, true};
  for (const Operand* bound : {&start, &stop, &step}) {
    if (!bound->value.dtype() || !bound->value.dtype().is_integer()) detail::as_index(*bound);
    counter = detail::promote(counter, detail::typed(bound->value), detail::Rules::kernels);
  }
  if (trace.fixed_integer(step.value) == 0) misuse(where, "for_: the step is 0");
  // A narrow counter could wrap before it reached its bound, and an unsigned one could not count down.
  const bool may_descend =
      step.value.dtype().kind() == Kind::signed_integer && trace.fixed_integer(step.value).value_or(-1) < 0;
  const DType type = counter.dtype.size() < 4 ? int32 : may_descend && counter.dtype != int32 ? int64 : counter.dtype;
  const auto bound = [&](const Operand& value) {
    return detail::convert_implicitly(value.value, type, detail::Loss::precision, "the loop's counter", where);
  };
  const Value loop = trace.add({.op = Op::counted, .type = type, .number = static_cast<int>(hint)},
                               {bound(start), bound(stop), bound(step)}, where);
  trace.fill(loop, false, [&] {
    Value index;
    index = loop;  // Rebinding confines the counter to the loop's body.
    body(index);
  });
}

void while_(const std::function<Value()>& condition, const std::function<void()>& body, Location where) {
  Trace& trace = Trace::current(where);
  trace.fill(trace.add({Op::forever}, {}, where), false, [&] {
    if_({!detail::as_condition({condition(), where}), where}, [&] { break_(where); });
    body();
  });
}

void break_(Location where) { jump("break", where); }

void continue_(Location where) { jump("continue", where); }

void return_(Location where) { Trace::current(where).leave({}, where); }

void return_(const Operand& value) { Trace::current(value.where).leave(value.value, value.where); }

Value and_(const Operand& a, const std::function<Value()>& b) {
  Var result(detail::as_condition(a), a.where);
  if_({result, a.where}, [&] { result = detail::as_condition({b(), a.where}); });
  return result;
}

Value or_(const Operand& a, const std::function<Value()>& b) {
  Var result(detail::as_condition(a), a.where);
  if_({!result, a.where}, [&] { result = detail::as_condition({b(), a.where}); });
  return result;
}

}  // namespace treadle

#include "treadle/lang/function.hpp"

#include "lang/access.hpp"

namespace treadle {

using detail::misuse;
using detail::Trace;
using detail::Traced;

Value detail::Callable::operator()(std::string_view what, std::span<const Traced> arguments) const {
  if (arguments.size() != takes_view.size()) {
    misuse(where, "{} takes {} arguments, but got {}", what, takes_view.size(), arguments.size());
  }
  for (size_t k = 0; k < arguments.size(); ++k) {
    if (takes_view[k] == arguments[k].view.has_value()) continue;
    misuse(where, "argument {} of {} is {}", k + 1, what,
           takes_view[k] ? "a View, but got a scalar" : "a Value, but got an array; declare it as a View");
  }
  return body(arguments);
}

Value Function::call(const std::vector<Traced>& arguments) const {
  const Location where = body_->where;
  Trace& caller = Trace::current(where);
  for (const Trace* outer = &caller; outer != nullptr; outer = outer->parent()) {
    if (outer->function == body_.get()) misuse(where, "a Function cannot call itself; use a loop and a fixed array");
  }

  detail::Key key;
  key.add(reinterpret_cast<uintptr_t>(body_.get()));
  std::vector<Value> passed;
  std::vector<detail::Space> spaces;
  for (const Traced& argument : arguments) {
    const Value first = caller.materialize(argument.view ? argument.view->address() : argument.value, where);
    spaces.push_back(caller.node_of(first, where).space);
    key.add(first.dtype().id()).add(static_cast<int>(spaces.back()));
    if (argument.view) {
      key.add(argument.view->ndim()).add(argument.view->is_contiguous());
      detail::append_view(passed, *argument.view, !argument.view->is_contiguous());
    } else if (first.dtype().kind() == Kind::array) {
      misuse(where, "a fixed array cannot be an argument; let the Function capture its Var, or wrap it in a tuple");
    } else {
      passed.push_back(first);
    }
  }

  auto found = caller.instances.find({key.low, key.high});
  if (found == caller.instances.end()) {
    auto [routine, imports] = detail::trace_routine("function", &caller, where, [&](Trace& trace) {
      trace.function = body_.get();
      std::vector<Traced> parameters;
      for (size_t k = 0; k < arguments.size(); ++k) {
        if (const std::optional<View>& view = arguments[k].view) {
          parameters.emplace_back(
              detail::view_parameter(trace, view->dtype(), spaces[k], view->ndim(), !view->is_contiguous(), "array"));
        } else {
          parameters.emplace_back(trace.parameter(arguments[k].value.dtype()));
        }
      }
      return (*body_)("the Function", parameters);
    });
    found = caller.instances.emplace(std::pair(key.low, key.high), Trace::Instance{body_, routine, imports}).first;
  }
  for (const Value& outside : found->second.imports) passed.push_back(outside);
  return detail::call_routine(found->second.routine, passed, where);
}

}  // namespace treadle

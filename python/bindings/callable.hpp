#pragma once

#include <variant>

#include "array/bound_arguments.hpp"
#include "core.hpp"

// Python functions as per-element code. The package treadle._lang compiles them.
namespace treadle::python {

/// A function, lambda, bound method, callable object or `functools.partial`, or an elementwise function such as `max`.
///
/// It takes one value for each parameter that has no default and that no partial has bound, in their order, even if a
/// keyword of the partial comes before it. A function of `*values` counts as taking two, but takes what it is given.
///
/// Converting is cheap, and reads nothing that the function captures: each use does, so it is never stale. The Callable
/// may be used and dropped without the GIL.
template <>
struct Convert<detail::Callable> {
  static constexpr auto name = const_name("collections.abc.Callable[..., object]");
  static detail::Callable from(nb::handle function);
};

/// A function that gets `arguments` and `keywords`, with its `inputs` values in the places of their Ellipses.
detail::Callable callable_with(nb::handle function, nb::tuple arguments, nb::dict keywords, size_t inputs);

/// What Python code gets as a function whose calls add to the trace. A call's strings come as `names`, and its other
/// arguments as `values`. It may return no Value. It also runs in rehearsals, so it must change nothing but the trace.
using Emitter = std::function<Value(const std::vector<std::string>& names, const std::vector<Value>& values, Location)>;

/// Adds a Routine's first parameters to its trace, and gives what the function is called with.
using InputMaker = std::function<std::vector<std::variant<detail::Traced, Emitter>>(detail::Trace&)>;

/// A function as a Routine, with what it captures now. Its traces are kept, so `context` must hold all that the inputs
/// depend on.
///
/// Python objects need no Emitter: methods written as kernel code just work, and treadle._lang.calls has the protocol
/// for those that drive the builder themselves.
detail::BoundRoutine routine_of(nb::handle function, const char* name, const detail::Key& context,
                                const InputMaker& make_inputs);

}  // namespace treadle::python

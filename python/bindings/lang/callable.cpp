#include "callable.hpp"

#include "lang/builder.hpp"
#include "lang/reads.hpp"

namespace treadle::python {
namespace {

using detail::BoundRoutine;
using detail::Trace;
using detail::Traced;
using Routines = TraceCache<std::shared_ptr<const detail::Routine>>;

Value result_of(nb::handle tracing, const nb::list& inputs, nb::handle leaves) {
  const nb::object result = tracing.attr("emit")(inputs, leaves);
  return result.is_none() ? Value() : from_python<Value>(result);
}

nb::object to_function(const Emitter& emitter) {
  return nb::cpp_function(
      [emitter](const Builder& builder, const std::vector<std::string>& names, const std::vector<Value>& values) {
        return emitter(names, values, builder.where);
      });
}

/// Traces a function into the current per-element lambda. The slots are the function, its arguments and its keywords.
Value trace_inline(const Slots& roots, const nb::list& inputs) {
  const nb::object tracing = ReadList().begin_tracing(roots);
  tracing.attr("rehearse")(inputs);
  const std::vector<Argument> arguments = ReadList(tracing).arguments(slots_of(tracing));
  std::vector<Traced> leaves;
  {
    const Unlocked computing;
    for (const Argument& argument : arguments) {
      leaves.push_back(argument.code ? Traced(Array(argument.code).view())
                                     : Traced(Trace::current(Location()).materialize(argument.scalar, Location())));
    }
  }
  return result_of(tracing, inputs, to_list(leaves));
}

class BoundFunction final : public detail::BoundArguments {
 public:
  BoundFunction(Slots roots, nb::object origin) : roots_(std::move(roots)), origin_(std::move(origin)) {}
  BoundFunction(const BoundFunction&) = delete;
  BoundFunction& operator=(const BoundFunction&) = delete;
  ~BoundFunction() override {
    const nb::gil_scoped_acquire gil;
    // Once Python has shut down, there is no GIL to be had, and nothing left to release.
    const auto drop = [&](nb::object& object) { gil ? object.reset() : void(object.release()); };
    std::ranges::for_each(roots_, drop);
    drop(origin_);
  }

  BoundRoutine routine_for(const char* name, std::span<const DType> inputs, bool is_indexed) const override {
    detail::Key context;
    context.add(is_indexed);
    for (const DType input : inputs) context.add(input.id());
    return routine_for(name, context, [&](Trace& trace) {
      const std::vector<Traced> parameters = input_parameters(trace, inputs, is_indexed);
      return InputMaker::result_type(parameters.begin(), parameters.end());
    });
  }

  BoundRoutine routine_for(const char* name, detail::Key context, const InputMaker& make_inputs) const {
    context.add(name);
    BoundRoutine bound;
    std::vector<Argument> arguments;
    {
      const nb::gil_scoped_acquire gil;
      Slots slots = roots_;
      Routines::EntryPointer entry = Routines::instance().find(origin_, context, slots);
      if (!entry) entry = Routines::instance().insert(origin_, trace(context, name, make_inputs, slots));
      bound.routine = entry->product;
      arguments = entry->reads.arguments(slots);
    }
    size_t parameter = 0;
    for (const Argument& argument : arguments) {
      const detail::StoredPointer array = argument.code ? detail::stored(argument.code) : nullptr;
      bound.captured.push_back({array, argument.scalar, parameter});
      parameter += 1 + (array ? array->shape.size() * (array->is_contiguous ? 1 : 2) : 0);
    }
    // Those are the last parameters.
    for (BoundRoutine::Captured& captured : bound.captured)
      captured.parameter += bound.routine->parameters.size() - parameter;
    return bound;
  }

  Value call(std::span<const Traced> inputs) const {
    const nb::gil_scoped_acquire gil;
    return trace_inline(roots_, to_list(inputs));
  }

 private:
  static Routines::Entry trace(const detail::Key& context, const char* name, const InputMaker& make_inputs,
                               Slots& slots) {
    const nb::object tracing = ReadList().begin_tracing(slots);
    const auto body = [&](Trace& trace) {
      nb::list inputs;
      for (const auto& input : make_inputs(trace)) {
        const Traced* traced = std::get_if<Traced>(&input);
        inputs.append(traced != nullptr ? nb::object(to_list({traced, 1})[0]) : to_function(std::get<Emitter>(input)));
      }
      tracing.attr("rehearse")(inputs);
      return result_of(tracing, inputs, tracing.attr("add_parameters")());
    };
    auto routine = detail::trace_routine(name, nullptr, Location(), body).routine;
    slots = slots_of(tracing);
    return {context, ReadList(tracing), std::move(routine)};
  }

  Slots roots_;
  nb::object origin_;
};

detail::Callable make_callable(Slots roots, std::optional<size_t> inputs) {
  const nb::object outline = imported<"treadle._lang", "outline">()(roots[0]);
  detail::Callable callable;
  callable.takes_view.resize(inputs ? *inputs : nb::cast<size_t>(outline[1]));
  callable.where = python_line(nb::cast<std::string>(outline[2]), nb::cast<int>(outline[3]));
  callable.has_captures = true;
  const auto function = std::make_shared<const BoundFunction>(std::move(roots), outline[0]);
  callable.body = [function](std::span<const Traced> values) { return function->call(values); };
  callable.bound = function;
  return callable;
}

}  // namespace

detail::Callable Convert<detail::Callable>::from(nb::handle function) {
  return make_callable({nb::borrow(function), nb::none(), nb::none()}, std::nullopt);
}

detail::Callable callable_with(nb::handle function, nb::tuple arguments, nb::dict keywords, size_t inputs) {
  return make_callable({nb::borrow(function), std::move(arguments), std::move(keywords)}, inputs);
}

BoundRoutine routine_of(nb::handle function, const char* name, const detail::Key& context,
                        const InputMaker& make_inputs) {
  const BoundFunction bound({nb::borrow(function), nb::none(), nb::none()}, origin_of(function));
  const Unlocked computing;
  return bound.routine_for(name, context, make_inputs);
}

}  // namespace treadle::python

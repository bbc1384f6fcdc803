// The kernel language for treadle._lang. None of it waits or takes a lock, so it keeps the GIL.

#include "lang/builder.hpp"

#include <nanobind/stl/function.h>

#include <map>
#include <unordered_set>

#include "lang/access.hpp"
#include "treadle/lang.hpp"

namespace treadle::python {
namespace {

using detail::Op;
using detail::Operation;
using detail::Space;
using detail::Trace;
using Self = const Builder&;
using Values = const std::vector<Value>&;
using Body = const std::function<void()>&;
using BuilderClass = nb::class_<Builder>;

template <class T>
using ByName = std::map<std::string_view, T>;

Value apply(Self self, std::string_view name, Values values) {
#define TREADLE_FUNCTION(name) {#name, Operation::name},
#define TREADLE_OPERATOR(symbol, name) TREADLE_FUNCTION(name)
  static const ByName<Operation> operations = {TREADLE_OPERATIONS(TREADLE_OPERATOR, TREADLE_FUNCTION)};
#undef TREADLE_OPERATOR
#undef TREADLE_FUNCTION
  const Operation operation = operations.at(name);
  const std::vector<Operand> x = self.operands(values);
  if (x.size() == 1) return detail::apply(operation, {&x[0]});
  if (x.size() == 2) return detail::apply(operation, {&x[0], &x[1]});
  return detail::apply(operation, {&x.at(0), &x.at(1), &x.at(2)});
}

/// Runs `body` in a trace that may use the current one's values, and is thrown away.
void rehearse(Self self, Body body) {
  Trace& outer = Trace::current(self.where);
  std::optional<detail::GridFrame>& frame = outer.root().frame;
  const int64_t local_bytes = frame ? frame->local_bytes : 0;
  const Trace rehearsal("rehearsal", &outer);
  body();
  if (frame) frame->local_bytes = local_bytes;
}

Value call_snippet(Self self, const Snippet& snippet, const nb::typed<nb::list, nb::object>& objects) {
  std::vector<detail::Traced> arguments;
  for (const nb::handle object : objects) {
    arguments.push_back(nb::isinstance<View>(object) ? detail::Traced(from_python<View>(object), self.where)
                                                     : detail::Traced(from_python<Value>(object), self.where));
  }
  return snippet.call(arguments);
}

Value atomic(Self self, std::string_view name, Ref place, Values values) {
  static const ByName<Value (*)(Ref&&, const Operand&)> updates = {
      {"add", atomic_add}, {"min", atomic_min}, {"max", atomic_max}, {"exchange", atomic_exchange},
      {"and", atomic_and}, {"or", atomic_or},   {"xor", atomic_xor}};
  if (name == "load") return atomic_load(std::move(place));
  const Operand first = self.operand(values.at(0));
  if (name == "compare_exchange") return atomic_compare_exchange(std::move(place), first, self.operand(values.at(1)));
  if (name != "store") return updates.at(name)(std::move(place), first);
  atomic_store(std::move(place), first);
  return {};
}

void bind_values(BuilderClass& type) {
  type.def("apply", &apply)
      .def("constant", [](Self self, const Scalar& value, DType to) { return detail::constant(to, value, self.where); })
      .def("literal", [](Self, const Scalar& value) { return Value(value); })
      .def("zero", [](Self self, DType dtype) { return Trace::current(self.where).constant(Scalar(dtype, nullptr)); })
      .def("cast", [](Self self, const Value& x, DType to) { return cast(self.operand(x), to); })
      .def("bit_cast", [](Self self, const Value& x, DType to) { return bit_cast(self.operand(x), to); })
      .def("where",
           [](Self self, const Value& test, const Value& a, const Value& b) { return where(self.operand(test), a, b); })
      .def("make", [](Self self, DType dtype, Values parts) { return make(dtype, self.operands(parts), self.where); })
      .def("pack", [](Self self, Values parts) { return tuple(self.operands(parts), self.where); })
      .def("part",
           [](Self self, const Value& whole, int position) {
             return whole[{position, self.where}];
           })
      .def("print",
           [](Self self, std::string_view format, Values values) {
             detail::print({format, self.where}, values);
           })
      .def("ldexp",
           [](Self self, const Value& real, const Value& exponent) {
             return Trace::current(self.where)
                 .add({.op = Op::builtin, .type = real.dtype(), .text = "ldexp"}, {real, exponent}, self.where);
           })
      .def("call_snippet", &call_snippet)
      .def_static("promote", [](DType a, DType b) {
        const DType common = detail::promote({a}, {b}, detail::Rules::kernels).dtype;
        return common ? std::optional(Boxed<DType>{common}) : std::nullopt;
      });
}

/// A variable is known by its address.
void bind_memory(BuilderClass& type) {
  type.def("variable",
           [](Self self, DType dtype, bool is_cleared) {
             return is_cleared ? Var(dtype, self.where).address() : Var::uninitialized(dtype, self.where).address();
           })
      .def("refer", [](Self self,
                       const Value& variable) { return Ref(detail::load(variable, self.where), variable, self.where); })
      .def("refer_within",
           [](Self self, const Value& variable, const Value& index) {
             const Value address = detail::part_address(variable, self.operand(index));
             return Ref(detail::load(address, self.where), address, self.where);
           })
      .def("refer_to_part",
           [](Self self, Ref whole, int position) {
             return std::move(whole)[{position, self.where}];
           })
      .def("refer_to_lane",
           [](Self self, Ref whole, const Value& index) { return std::move(whole)[self.operand(index)]; })
      .def("refer_at", [](Self self, const View& view, Values at) { return view.at(self.operands(at), self.where); })
      .def("refer_flat", [](Self self, const View& view, const Value& index) { return view[self.operand(index)]; })
      .def("store", [](Self self, Ref place, const Value& value) { std::move(place) = self.operand(value); })
      .def("atomic", &atomic)
      .def("prefetch", [](Self, Ref element) { prefetch(std::move(element)); })
      .def("local_array",
           [](Self self, const Shape& shape, DType dtype) { return local_array(shape, dtype, self.where); })
      .def("parameter", [](Self self, DType dtype) { return Trace::current(self.where).parameter(dtype); })
      .def("view_parameter", [](Self self, DType dtype, int ndim, bool is_contiguous, bool is_local) {
        const Space space = is_local ? Space::local_memory : Space::device_memory;
        return view_parameter(Trace::current(self.where), dtype, space, ndim, !is_contiguous, "array");
      });
}

void bind_control(BuilderClass& type) {
  type.def("rehearse", &rehearse)
      .def("branch",
           [](Self self, const Value& condition) {
             return Trace::current(self.where)
                 .add({Op::branch}, {detail::as_condition(self.operand(condition))}, self.where);
           })
      .def("forever", [](Self self) { return Trace::current(self.where).add({Op::forever}, {}, self.where); })
      .def(
          "fill",
          [](Self self, const Value& statement, bool otherwise, Body body) {
            Trace& trace = Trace::current(self.where);
            if (!trace.is_last(statement)) fail<TypeError>("only the last branch or loop can be filled");
            trace.fill(statement, otherwise, body);
          },
          "Traces the body, or the else-part, of a branch or endless loop.")
      .def("count", [](Self self, const Value& start, const Value& stop, const Value& step,
                       const LoopBody& body) { for_(self.operand(start), stop, step, body); })
      .def("break_", [](Self self) { break_(self.where); })
      .def("continue_", [](Self self) { continue_(self.where); })
      .def("return_", [](Self self) { return_(self.where); });
}

void bind_groups(BuilderClass& type) {
  static const ByName<Value (*)(int, Location)> positions = {{"index", index},
                                                             {"grid_size", grid_size},
                                                             {"local_index", local_index},
                                                             {"group_index", group_index},
                                                             {"group_count", group_count}};
  static const ByName<void (*)(Location)> barriers = {
      {"barrier", barrier}, {"subgroup_barrier", subgroup_barrier}, {"fence", fence}, {"pause", pause}};
  static const ByName<Value (*)(const Operand&, const Operand&)> shuffles = {
      {"shuffle", shuffle}, {"shuffle_up", shuffle_up}, {"shuffle_down", shuffle_down}, {"shuffle_xor", shuffle_xor}};
  using Name = std::string_view;
  type.def("position",
           [](Self self, Name name, std::optional<int> axis) {
             return positions.at(name)(axis.value_or(whole_grid), self.where);
           })
      .def("synchronize", [](Self self, Name name) { barriers.at(name)(self.where); })
      .def("shuffle",
           [](Self self, Name name, const Value& x, const Value& by) { return shuffles.at(name)(self.operand(x), by); })
      .def("ballot", [](Self self, const Value& vote) { return ballot(self.operand(vote)); })
      .def("subgroup_size", [](Self self) { return subgroup_size(self.where); })
      .def(
          "group_shape",
          [](Self self) {
            const std::optional<detail::GridFrame>& frame = Trace::current(self.where).root().frame;
            return frame ? std::optional(frame->group_shape) : std::nullopt;
          },
          "None in per-element code.");
}

}  // namespace

Location python_line(const std::string& file, int line) {
  static auto& files = *new std::unordered_set<std::string>;
  return Location(files.insert(file).first->c_str(), line);
}

void bind_builder(nb::module_& module) {
  nb::class_<Value>(module, "Value").def_prop_ro("type", [](const Value& value) {
    return value.dtype() ? std::optional(Boxed<DType>{value.dtype()}) : std::nullopt;
  });
  nb::class_<Ref>(module, "Ref").def_prop_ro("value", [](const Ref& place) { return Value(place); });
  const nb::class_<View> view(module, "View");

  BuilderClass type(module, "Builder");
  type.def(nb::init<>()).def("locate", [](Builder& self, const std::string& file, int line) {
    self.where = python_line(file, line);
  });
  bind_values(type);
  bind_memory(type);
  bind_control(type);
  bind_groups(type);
}

}  // namespace treadle::python

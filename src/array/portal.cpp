#include "array/portal.hpp"

namespace treadle::detail {
namespace {

Index index_for(const Port& port, const Redirection::Element& element) {
  Index index = port.call->index(element.flat, port.space);
  index.position = element.position;
  return index;
}

}  // namespace

void Portal::bind(Call& call, const Binding& binding) const {
  const CodePointer& side = binding.is_sink ? sink : source;
  if (!side) fail<TypeError>("{}: '{}' cannot be {}", call.label(), name, binding.is_sink ? "written" : "read");
  side->bind(call, binding);
}

Value Portal::emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const {
  return (inputs.empty() ? source : sink)->emit(cursor, index, inputs);
}

Redirection Portal::bind_anywhere(Call& call) const {
  Redirection array{name};
  call.mix((source ? 1 : 0) + (sink ? 2 : 0));
  if (source) {
    array.load = [port = call.source(*source, shape)](const Redirection::Element& element) {
      return port(index_for(port, element));
    };
  }
  if (sink) {
    array.store = [port = call.sink(*sink, {dtype}, shape)](const Redirection::Element& element, const Value& value) {
      port(index_for(port, element), {value});
    };
  }
  return array;
}

}  // namespace treadle::detail

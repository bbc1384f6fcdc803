#include "plan/computations/read_back.hpp"

#include "array/recording.hpp"
#include "treadle/array/elementwise.hpp"

namespace treadle::detail {

bool reads_back(const ComputationState& state, size_t root) {
  ArrayRecording recording;
  std::vector<Connection> connections;
  for (const Parameter& parameter : state.roots) {
    Connection& connection = connections.emplace_back();
    const auto new_array = [&] { return empty(parameter.type.shape, parameter.type.dtype).code(); };
    if (parameter.role == computations::Role::scalar)
      connection.scalar = recording.script.symbols.parameter(example_for(parameter));
    if (parameter.is_input()) connection.source = new_array();
    if (parameter.is_output()) connection.sink = new_array();
  }
  const auto region_of = [&](const CodePointer& side) {
    return recording.leave_to_caller(stored(side)->storage->buffer.block());
  };
  const int read = region_of(connections[root].source), written = region_of(connections[root].sink);
  try {
    state.body(computations::Arguments(state.roots, connections));
  } catch (const std::exception&) {
    // A kernel needs the two sides to be one array, or the body cannot be recorded. Any other error will come again.
    return true;
  }
  const std::vector<Script::Region>& regions = recording.script.regions;
  return regions[written].first_step >= 0 && regions[read].last_step > regions[written].first_step;
}

void with_memory(std::vector<Connection> connections, const std::function<bool(size_t)>& needs_memory,
                 const std::function<void(std::vector<Connection>)>& action) {
  std::vector<std::pair<Array, Sink>> pending;
  for (size_t k = 0; k < connections.size(); ++k) {
    auto& [source, sink, scalar] = connections[k];
    if (!source || !sink || source == sink || source->size == 0 || !needs_memory(k)) continue;
    const Array& memory = pending.emplace_back(evaluate(Source(source)), Sink(sink)).first;
    source = sink = memory.code();
  }
  action(std::move(connections));
  for (const auto& [memory, sink] : pending) evaluate(memory, sink);
}

}  // namespace treadle::detail

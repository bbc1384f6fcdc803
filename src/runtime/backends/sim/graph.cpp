#include "runtime/backends/sim/graph.hpp"

#include <cstring>

namespace treadle::detail::sim {
namespace {

class SimGraph final : public Graph {
 public:
  explicit SimGraph(int steps) : nodes_(steps) {}

  bool update(int step, const Command& command) override {
    Node& node = nodes_[step] = {command, {command.values.begin(), command.values.end()}};
    node.command.values = node.values;
    for (size_t k = 0; k < node.values.size(); ++k) {
      const void*& scalar = node.values[k].scalar;
      if (scalar == nullptr) continue;
      const int64_t bytes = command.scalar_bytes[k];
      scalar = std::memcpy(node.scalars.emplace_back(bytes).data(), scalar, bytes);
    }
    return true;
  }

  void launch(Stream& stream) override {
    for (const Node& node : nodes_) node.command.run_on(stream);
  }

 private:
  struct Node {
    Command command;
    std::vector<LaunchValue> values;
    std::vector<std::vector<std::byte>> scalars;
  };

  std::vector<Node> nodes_;
};

}  // namespace

std::unique_ptr<Graph> make_graph(int steps, const CommandList& command_at) {
  auto graph = std::make_unique<SimGraph>(steps);
  for (int step = 0; step < steps; ++step) graph->update(step, command_at(step));
  return graph;
}

}  // namespace treadle::detail::sim

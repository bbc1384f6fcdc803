#include "runtime/backends/cuda/graph.hpp"

#include "runtime/backends/cuda/module.hpp"

namespace treadle::detail::cuda {
namespace {

KernelNode kernel_node(const Command& command, KernelArguments& arguments) {
  const auto& kernel = static_cast<const CudaModule&>(*command.module);
  kernel.require_room(command.local_bytes);
  return {.function = kernel.function,
          .grid = {static_cast<unsigned>(command.groups), 1, 1},
          .block = {static_cast<unsigned>(kernel.group_size), 1, 1},
          .shared_bytes = static_cast<unsigned>(command.local_bytes),
          .parameters = arguments.data()};
}

CopyNode copy_node(const Command& command) {
  return {.from = {.pointer = pointer_to(command.values[1].address)},
          .to = {.pointer = pointer_to(command.values[0].address)},
          .width = static_cast<size_t>(command.bytes())};
}

FillNode fill_node(const Command& command) {
  const DevicePointer to = pointer_to(command.values[0].address);
  const unsigned unit = (to | command.bytes()) % 4 == 0 ? 4 : 1;
  return {.to = to, .element_bytes = unit, .width = static_cast<size_t>(command.bytes()) / unit};
}

/// A chain of nodes. The driver names the nodes of an instance by those of its graph, so both are kept.
class CudaGraph final : public Graph {
 public:
  explicit CudaGraph(const PrimaryContext& context) : context_(context) {
    check(ContextScope(context_)->create_graph(&graph_, 0), "create a graph");
  }
  ~CudaGraph() override {
    const ContextScope cuda(context_);
    if (instance_ != nullptr) cuda->destroy_instance(instance_);
    cuda->destroy_graph(graph_);
  }

  void append(const Command& command) {
    const ContextScope cuda(context_);
    const size_t waits = nodes_.empty() ? 0 : 1;
    const NodeHandle* before = waits > 0 ? &nodes_.back() : nullptr;
    NodeHandle node = nullptr;
    if (command.module != nullptr) {
      KernelArguments arguments(command.values);
      const KernelNode kernel = kernel_node(command, arguments);
      check(cuda->add_kernel_node(&node, graph_, before, waits, &kernel), "add a kernel to a graph");
    } else if (command.is_copy()) {
      const CopyNode copy = copy_node(command);
      check(cuda->add_copy_node(&node, graph_, before, waits, &copy, context_.handle), "add a copy to a graph");
    } else {
      const FillNode fill = fill_node(command);
      check(cuda->add_fill_node(&node, graph_, before, waits, &fill, context_.handle), "add a clearing to a graph");
    }
    nodes_.push_back(node);
  }

  void instantiate() { check(ContextScope(context_)->instantiate(&instance_, graph_, 0), "instantiate a graph"); }

  bool update(int step, const Command& command) override {
    const ContextScope cuda(context_);
    if (command.module != nullptr) {
      KernelArguments arguments(command.values);
      const KernelNode kernel = kernel_node(command, arguments);
      return cuda->set_kernel_node(instance_, nodes_[step], &kernel) == Result::success;
    }
    if (command.is_copy()) {
      const CopyNode copy = copy_node(command);
      return cuda->set_copy_node(instance_, nodes_[step], &copy, context_.handle) == Result::success;
    }
    const FillNode fill = fill_node(command);
    return cuda->set_fill_node(instance_, nodes_[step], &fill, context_.handle) == Result::success;
  }

  void launch(Stream& stream) override {
    check(ContextScope(context_)->launch_graph(instance_, static_cast<StreamHandle>(stream.native_handle())),
          "launch a graph");
  }

 private:
  const PrimaryContext& context_;
  GraphHandle graph_ = nullptr;
  InstanceHandle instance_ = nullptr;
  std::vector<NodeHandle> nodes_;
};

}  // namespace

std::unique_ptr<Graph> make_graph(const PrimaryContext& context, int steps, const CommandList& command_at) {
  if (context.driver.instantiate == nullptr) return nullptr;
  auto graph = std::make_unique<CudaGraph>(context);
  for (int step = 0; step < steps; ++step) graph->append(command_at(step));
  graph->instantiate();
  return graph;
}

}  // namespace treadle::detail::cuda

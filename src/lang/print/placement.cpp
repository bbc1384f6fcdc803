#include "lang/print/placement.hpp"

namespace treadle::detail {
namespace {

constexpr int max_depth = 3;

/// Nodes that are spelt out at each use.
bool is_transparent(const Node& node) {
  const bool is_array_value = node.space == Space::none && node.type && node.type.kind() == Kind::array;
  return node.op == Op::offset || node.op == Op::part_address || node.op == Op::checked || node.op == Op::constant ||
         node.op == Op::parameter || node.op == Op::local_memory || is_array_value;
}

struct Usage {
  int count = 0;
  /// For the last use seen: the node whose line it is on, and how deep in that line's expression it lies.
  int line = 0, depth = 0;
};

}  // namespace

std::vector<bool> find_inlined(const Routine& routine) {
  const int size = static_cast<int>(routine.nodes.size());
  std::vector<int> block_of(size), statements_before(size + 1);
  for (int block = 0; block < routine.blocks.size(); ++block) {
    for (const int id : routine.blocks[block]) block_of[id] = block;
  }
  for (int id = 0; id < size; ++id) statements_before[id + 1] = statements_before[id] + is_statement(routine.nodes[id]);

  std::vector<bool> inlined(size);
  std::vector<Usage> usages(size);
  for (int id = size - 1; id >= 0; --id) {
    if (!routine.is_live[id]) continue;
    const Node& node = routine.nodes[id];
    Usage usage = usages[id];
    const bool reads_memory = node.op == Op::load || node.op == Op::call;
    const bool can_move = !is_statement(node) && node.space == Space::none && block_of[id] == block_of[usage.line] &&
                          (!reads_memory || statements_before[usage.line] == statements_before[id]);
    inlined[id] = is_transparent(node) || (can_move && usage.count == 1 && usage.depth <= max_depth);
    if (!inlined[id]) usage = {1, id, 0};
    if (!is_transparent(node)) ++usage.depth;

    for (size_t k = 0; k < node.operands.size(); ++k) {
      if (node.op == Op::call && !node.callee->uses[k].is_used) continue;
      // A loop's header is evaluated on each round.
      const int repeats = node.op == Op::counted && k > 0 ? 2 : 1;
      Usage& operand = usages[node.operands[k]];
      operand = {std::min(operand.count + usage.count * repeats, 2), usage.line, usage.depth};
    }
  }
  return inlined;
}

}  // namespace treadle::detail

#include "lang/inlining.hpp"

#include <algorithm>

#include "lang/access.hpp"

namespace treadle::detail {
namespace {

/// What a node of the routine has become.
struct Copy {
  /// Empty for an address that has no memory behind it.
  Value value;
  /// Set for every address within a redirected array.
  const Redirection* array = nullptr;
  std::optional<Redirection::Element> element;
  /// The way from the element to a part of it.
  std::vector<Value> parts;
};

class Inliner {
 public:
  Inliner(const Routine& routine, std::vector<Copy> arguments) : routine_(routine), copies_(routine.nodes.size()) {
    for (size_t k = 0; k < arguments.size(); ++k) copies_[routine.parameters[k]].emplace(std::move(arguments[k]));
  }

  Value run() {
    if (!may_leave(routine_)) {
      copy_block(0);
      return {};
    }
    const Location here;
    const auto [function, imports] = trace_routine("function", &Trace::current(here), here, [&](Trace& /*trace*/) {
      copy_block(0);
      return Value();
    });
    return call_routine(function, imports, here);
  }

 private:
  void copy_block(int block) {
    for (const int id : routine_.blocks[block]) {
      const Node& node = routine_.nodes[id];
      const Value made = copies_[id].emplace(copy_node(node, routine_.is_live[id])).value;
      Trace& trace = Trace::current(node.where);
      if (node.body != 0) trace.fill(made, false, [&] { copy_block(node.body); });
      if (node.otherwise != 0) trace.fill(made, true, [&] { copy_block(node.otherwise); });
    }
  }

  Copy operand(int id) const {
    const std::optional<Copy>& copy = copies_[id];
    return copy ? *copy : Copy{Trace::current(Location()).constant(routine_.nodes[id].constant)};
  }

  Copy copy_node(const Node& node, bool is_live) {
    std::vector<Copy> operands;
    for (const int id : node.operands) operands.push_back(operand(id));
    const auto redirected = std::ranges::find_if(operands, [](const Copy& one) { return one.array != nullptr; });
    if (redirected == operands.end()) return {copy_plainly(node, operands)};

    const Redirection& array = *redirected->array;
    if (node.op == Op::call && !node.callee->c.body) return {Inliner(*node.callee, operands).run()};
    if (node.op == Op::offset && !redirected->element) return find_element(node, array, operands[1].value);
    if (node.op == Op::part_address && !redirected->value.dtype()) {
      redirected->parts.push_back(operands[1].value);
      return *redirected;
    }
    if (node.op == Op::load && !is_live) return {Trace::current(node.where).constant(Scalar(node.type, nullptr))};
    if (node.op == Op::intrinsic && node.text == "tr_prefetch") return {};
    if (redirected->value.dtype() && reaches_memory(node, redirected->value)) {
      const Value made = copy_plainly(node, operands);
      if (node.op == Op::store && array.note_store) array.note_store();
      return node.op == Op::part_address ? Copy{made, &array, redirected->element} : Copy{made};
    }
    return {access_code(node, operands, *redirected)};
  }

  static bool reaches_memory(const Node& node, const Value& address) {
    if (node.op != Op::atomic) return node.op == Op::load || node.op == Op::store || node.op == Op::part_address;
    return Trace::current(node.where).node_of(address, node.where).space == Space::device_memory;
  }

  Copy find_element(const Node& node, const Redirection& array, const Value& flat) const {
    Redirection::Element element{cast(flat, int64)};
    if (const std::vector<int> indices = index_nodes(routine_, node); indices.size() > 1) {
      for (const int id : indices) element.position.push_back(cast(operand(id).value, int64));
    }
    return {array.address ? array.address(element) : Value(), &array, element};
  }

  static Value copy_plainly(const Node& node, const std::vector<Copy>& operands) {
    Trace& trace = Trace::current(node.where);
    std::vector<Value> values;
    for (const Copy& operand : operands) values.push_back(operand.value);
    if (node.op == Op::leave) {
      trace.leave(values.empty() ? Value() : values[0], node.where);
      return {};
    }
    Node copy = node;
    copy.operands = {};
    copy.body = copy.otherwise = 0;
    if (node.op == Op::offset) copy.number = 0;
    if (node.op == Op::part_address) copy.space = trace.node_of(values[0], node.where).space;
    return trace.add(std::move(copy), values, node.where);
  }

  /// A load or store of an array that is not in memory.
  static Value access_code(const Node& node, const std::vector<Copy>& operands, const Copy& place) {
    const Redirection& array = *place.array;
    if (!place.element || (node.op != Op::load && (node.op != Op::store || !place.parts.empty()))) {
      misuse(node.where, "'{}' may have a transformation, so its elements can only be loaded, or stored as a whole",
             array.name);
    }
    if (node.op == Op::load ? !array.load : !array.store) {
      misuse(node.where, "this {} '{}', which is only an {}; declare it as in-out",
             node.op == Op::load ? "reads" : "writes", array.name, node.op == Op::load ? "output" : "input");
    }
    if (node.op == Op::store) {
      array.store(*place.element, operands[1].value);
      return {};
    }
    const auto load_part = [&] {
      Value value = array.load(*place.element);
      for (const Value& position : place.parts) {
        const std::optional<int64_t> fixed = Trace::current(node.where).fixed_integer(position);
        value = fixed ? part(value, static_cast<int>(*fixed), node.where) : value[{position, node.where}];
      }
      return value;
    };
    if (operands.size() == 1) return load_part();
    Var guarded(operands[2].value, node.where);
    if_(operands[1].value, [&] { guarded = load_part(); });
    return guarded;
  }

  const Routine& routine_;
  /// Constants have none.
  std::vector<std::optional<Copy>> copies_;
};

/// Follows the paths through a block. `has_stored` is whether one may have stored, first before the block and then
/// after.
bool finds_read_back(const Routine& routine, int array, int block, bool& has_stored) {
  for (const int id : routine.blocks[block]) {
    const Node& node = routine.nodes[id];
    if (!routine.is_live[id]) continue;
    // In a loop, a path may have jumped past the return.
    if (node.op == Op::leave && !routine.needs.loops) has_stored = false;
    const bool had_stored = has_stored;
    // A loop's second round sees what its first one stored.
    for (int round = node.op == Op::branch ? 1 : 0; node.body != 0 && round < 2; ++round) {
      if (finds_read_back(routine, array, node.body, has_stored)) return true;
      has_stored |= had_stored;
    }
    bool stores_otherwise = had_stored;
    if (node.otherwise != 0 && finds_read_back(routine, array, node.otherwise, stores_otherwise)) return true;
    has_stored |= stores_otherwise;

    for (size_t k = 0; k < node.operands.size(); ++k) {
      if (root_of(routine, node.operands[k]) != array) continue;
      const ParameterUse use = node.op == Op::call
                                   ? node.callee->uses[k]
                                   : ParameterUse{.is_read = node.op == Op::load, .is_written = node.op == Op::store};
      if (node.op == Op::atomic || (use.is_read && had_stored)) return true;
      if (use.is_read && use.is_written && (node.callee->c.body || may_read_back(*node.callee, k))) return true;
      has_stored |= use.is_written;
    }
  }
  return false;
}

}  // namespace

bool may_read_back(const Routine& routine, size_t parameter) {
  const int array = routine.parameters[parameter];
  bool has_stored = false;
  return finds_read_back(routine, array, 0, has_stored);
}

Value inline_routine(const Routine& routine, const std::vector<InlinedArgument>& arguments) {
  std::vector<Copy> copies;
  for (const InlinedArgument& argument : arguments) copies.push_back({argument.value, argument.array});
  return Inliner(routine, std::move(copies)).run();
}

std::vector<int> index_nodes(const Routine& routine, const Node& offset) {
  const Node& view = routine.nodes[offset.operands[0]];
  std::vector<const Node*> checks;
  for (const Node* node = &routine.nodes[offset.operands[1]]; node->op == Op::checked;
       node = &routine.nodes[node->operands[0]]) {
    checks.insert(checks.begin(), node);
  }
  std::vector<int> indices;
  for (const Node* check : checks) {
    // A View's extents are the parameters that follow its address.
    const Node& extent = routine.nodes[check->operands[2]];
    const bool is_own_extent =
        extent.op == Op::parameter && extent.number == view.number + 1 + static_cast<int64_t>(indices.size());
    if (checks.size() > 1 && !is_own_extent) return {};
    indices.push_back(check->operands[1]);
  }
  return indices;
}

bool may_leave(const Routine& routine) {
  return std::ranges::any_of(routine.nodes, [](const Node& node) { return node.op == Op::leave; });
}

}  // namespace treadle::detail

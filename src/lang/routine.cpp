#include "lang/routine.hpp"

#include <cmath>

namespace treadle::detail {
namespace {

/// Whether the node needs its operand at `position`. A call does not need what its callee ignores.
bool needs_operand(const Node& node, size_t position) {
  return node.op != Op::call || node.callee->uses[position].is_used;
}

void find_live_nodes(Routine& routine) {
  routine.is_live.assign(routine.nodes.size(), false);
  for (size_t id = routine.nodes.size(); id-- > 0;) {
    const Node& node = routine.nodes[id];
    if (is_statement(node)) routine.is_live[id] = true;
    if (!routine.is_live[id]) continue;
    for (size_t k = 0; k < node.operands.size(); ++k) {
      if (needs_operand(node, k)) routine.is_live[node.operands[k]] = true;
    }
  }
}

Needs needs_of(const Node& node) {
  Needs needs = node.callee ? node.callee->needs : Needs();
  if (node.type) needs.add(node.type);
  const bool is_real = node.type && node.type.kind() == Kind::real;
  needs.math |=
      node.op == Op::builtin || (node.op == Op::constant && is_real && !std::isfinite(node.constant.as<double>()));
  needs.loops |= node.op == Op::counted || node.op == Op::forever;
  needs.local_memory |= node.op == Op::local_memory;
  needs.shares_memory |= node.op == Op::atomic;
  needs.atomics64 |= node.op == Op::atomic && node.number == 8;
  if (node.op == Op::intrinsic) {
    needs.barriers |= node.text == "tr_barrier";
    needs.subgroups |= node.text.starts_with("tr_shuffle") || node.text.starts_with("tr_ballot") ||
                       node.text == "tr_subgroup_barrier" || node.text == "tr_multiply_add_matrices";
    needs.shares_memory |= node.text.ends_with("barrier") || node.text == "tr_fence";
  }
  return needs;
}

/// Records one access through an address. `use.at_own_index` says whether it stays within the element pointed to.
void note_access(Routine& routine, int address, ParameterUse use) {
  bool reaches_own_element = false;
  const Node* node = &routine.nodes[address];
  for (; node->op == Op::offset || node->op == Op::part_address || node->op == Op::reinterpreted;
       node = &routine.nodes[node->operands[0]]) {
    if (node->op == Op::part_address) continue;
    reaches_own_element = node->op == Op::offset && node->number == 1;
    use.at_own_index &= reaches_own_element;
  }
  routine.has_effects |= use.is_written && node->op != Op::variable;
  if (node->op != Op::parameter) return;
  ParameterUse& total = routine.uses[node->number];
  total.is_read |= use.is_read;
  total.is_written |= use.is_written;
  total.at_own_index &= use.at_own_index;
  total.is_unconditional |= use.is_unconditional && reaches_own_element;
}

void note_accesses(Routine& routine, const Node& node, bool is_unconditional) {
  const bool is_atomic = node.op == Op::atomic;
  if (node.op == Op::load || node.op == Op::store || is_atomic) {
    note_access(routine, node.operands[0],
                {.is_read = node.op != Op::store,
                 .is_written = node.op == Op::store || (is_atomic && node.text != "load"),
                 .is_unconditional = is_unconditional});
  }
  if (node.op != Op::call && node.op != Op::c_kernel && node.op != Op::intrinsic) return;
  for (size_t k = 0; k < node.operands.size(); ++k) {
    if (routine.nodes[node.operands[k]].space == Space::none || !needs_operand(node, k)) continue;
    ParameterUse use{.is_read = true, .at_own_index = false};
    if (node.op == Op::call) {
      use.is_read = node.callee->uses[k].is_read;
      use.is_written = node.callee->uses[k].is_written;
    } else if (node.op == Op::c_kernel) {
      use.is_written = k > 0 && !routine.program->kernels()[node.number].parameters[k - 1].is_const;
    } else if (node.text == "tr_prefetch") {
      continue;
    } else {
      use.is_written = k == 0;
    }
    note_access(routine, node.operands[k], use);
  }
}

Key key_of(const Routine& routine) {
  Key key;
  key.add(routine.name).add(routine.result.id());
  for (const Node& node : routine.nodes) {
    key.add(static_cast<uint64_t>(node.op) | static_cast<uint64_t>(node.space) << 8 | node.operands.size() << 16);
    key.add(node.type.id()).add(node.number).add(static_cast<uint64_t>(node.body) << 32 | node.otherwise);
    for (const int operand : node.operands) key.add(operand);
    if (!node.text.empty()) key.add(node.text);
    if (node.op == Op::constant) key.add(*static_cast<const uint64_t*>(node.constant.data()));
    if (node.callee) key.add(node.callee->key);
  }
  for (const std::vector<int>& block : routine.blocks) key.add(block.size());
  if (routine.program) key.add(routine.program->key());
  if (routine.c.body) key.add(routine.c.body->key());
  for (const CElement& element : routine.c.elements) key.add(element.name).add(element.flags_write);
  for (const ParameterUse& use : routine.uses) key.add(use.is_written);
  return key;
}

void analyze_c_function(Routine& routine) {
  const CBody& body = *routine.c.body;
  routine.is_live.assign(routine.nodes.size(), true);
  for (const Node& parameter : routine.nodes) routine.needs.add(parameter.type);
  routine.needs.add(body.needs());
  routine.needs.fast_math = body.preamble()->fast_math();
  routine.has_effects = true;
}

void analyze_traced(Routine& routine) {
  find_live_nodes(routine);
  routine.uses.assign(routine.parameters.size(), {});
  for (size_t k = 0; k < routine.parameters.size(); ++k)
    routine.uses[k].is_used = routine.is_live[routine.parameters[k]];

  bool may_have_left = false;
  auto outermost = routine.blocks[0].begin();
  for (int id = 0; id < routine.nodes.size(); ++id) {
    const bool is_outermost = outermost != routine.blocks[0].end() && *outermost == id;
    outermost += is_outermost;
    if (!routine.is_live[id]) continue;
    const Node& node = routine.nodes[id];
    routine.needs.add(needs_of(node));
    note_accesses(routine, node, is_outermost && !may_have_left);
    may_have_left |= node.op == Op::leave;
    routine.has_effects |= node.op == Op::atomic || node.op == Op::intrinsic || node.op == Op::print ||
                           (node.callee && node.callee->has_effects);
    if (node.op == Op::c_kernel) {
      routine.needs.add(routine.program->kernels()[node.number].needs);
      routine.needs.fast_math = routine.program->fast_math();
    }
  }
}

}  // namespace

void Needs::add(const Needs& other) {
  for (bool Needs::*need : {&Needs::math, &Needs::builtins, &Needs::vectors, &Needs::complex, &Needs::float64,
                            &Needs::atomics64, &Needs::barriers, &Needs::subgroups, &Needs::local_memory,
                            &Needs::shares_memory, &Needs::fast_math, &Needs::forbids_contraction, &Needs::loops}) {
    this->*need |= other.*need;
  }
}

void Needs::add(const CNeeds& c) {
  add(Needs{.math = c.math,
            .builtins = c.builtins,
            .vectors = c.vectors,
            .complex = c.complex,
            .float64 = c.float64,
            .atomics64 = c.atomics64,
            .barriers = c.barriers,
            .shares_memory = c.barriers,
            .forbids_contraction = !c.contracts});
  for (const DType type : c.structs) add(type);
}

void Needs::add(DType type) {
  float64 |= type == treadle::float64;
  vectors |= type.kind() == Kind::vector;
  complex |= type.kind() == Kind::complex;
  if (type.element()) add(type.element());
  for (const Field& field : type.fields()) add(field.dtype);
}

bool is_statement(const Node& node) { return node.op == Op::call ? node.callee->has_effects : node.op >= Op::store; }

int root_of(const Routine& routine, int address) {
  const Node& node = routine.nodes[address];
  const bool is_derived = node.op == Op::offset || node.op == Op::part_address || node.op == Op::reinterpreted;
  return is_derived ? root_of(routine, node.operands[0]) : address;
}

void analyze(Routine& routine) {
  if (routine.c.body) {
    analyze_c_function(routine);
  } else {
    analyze_traced(routine);
  }
  if (routine.result) routine.needs.add(routine.result);
  routine.key = key_of(routine);
}

}  // namespace treadle::detail

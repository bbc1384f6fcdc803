#include "pde/digest.hpp"

#include "core/fail.hpp"

namespace treadle::detail::waves {
namespace {

/// Each value is digested from its operands. Only statements and loads depend on what came before them.
Digest digest_of(const Routine& routine, const std::vector<Digest>& parameters) {
  std::vector<Digest> values(routine.nodes.size());
  for (size_t k = 0; k < routine.parameters.size(); ++k)
    values[routine.parameters[k]] = k < parameters.size() ? parameters[k] : Digest() << k;
  Digest effects;
  if (routine.c.body) effects << routine.c.body->key().hex();
  for (size_t k = 0; k < routine.nodes.size(); ++k) {
    const Node& node = routine.nodes[k];
    if (node.op == Op::parameter) continue;
    Digest& value = values[k] << static_cast<int>(node.op) << node.type << node.number << node.constant;
    if (node.op != Op::variable) value << node.text;
    for (const int operand : node.operands) value << values[operand];
    if (node.callee) value << digest_of(*node.callee, {});
    const bool is_ordered = is_statement(node) || node.op == Op::variable;
    if (is_ordered || node.op == Op::load) value << effects;
    if (is_ordered) effects = value;
  }
  for (const std::vector<int>& block : routine.blocks)
    effects << std::ranges::count_if(block, [&](int node) { return is_statement(routine.nodes[node]); });
  return effects;
}

}  // namespace

std::vector<Array> pieces_of(const Array& array) {
  constexpr int64_t most = 1 << 20;
  const Array flat = array.reshape(array.size());
  std::vector<Array> pieces;
  for (int64_t first = 0; first < flat.size(); first += most) pieces.push_back(flat.slice({first, first + most}));
  return pieces;
}

std::string bytes_of(const Array& array) {
  std::string bytes(array.size() * array.dtype().size(), '\0');
  array.read(bytes.data());
  return bytes;
}

Digest& Digest::operator<<(std::string_view text) {
  key_.add(text);
  return *this;
}

Digest& Digest::operator<<(DType dtype) { return dtype ? *this << fmt::format("{}", dtype) : *this << false; }

Digest& Digest::operator<<(const Scalar& scalar) {
  if (!scalar.dtype()) return *this << false;
  return *this << scalar.dtype() << to_string(scalar);
}

Digest& Digest::operator<<(const Array& array) {
  *this << array.dtype() << to_string(array.shape());
  for (const Array& piece : pieces_of(array)) *this << bytes_of(piece);
  return *this;
}

// The routine's last parameters are what it captured: one for a number, and several for an array.
Digest& Digest::operator<<(const TracedLambda& term) {
  if (!term.code) return *this << false;
  std::vector<Digest> parameters(term.routine->parameters.size());
  size_t end = parameters.size();
  for (auto captured = term.captured.rbegin(); captured != term.captured.rend(); ++captured) {
    const size_t first = captured->array ? captured->parameter : end - 1;
    const Digest whole = captured->array ? Digest() << Array(captured->array) : Digest() << captured->scalar;
    for (; end > first; --end) parameters[end - 1] << whole << end - first;
  }
  for (size_t input = 0; input < end; ++input) parameters[input] << input;
  return *this << digest_of(*term.routine, parameters);
}

}  // namespace treadle::detail::waves

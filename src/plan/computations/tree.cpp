// Connecting transformations, and the signature that results.

#include "plan/computations/tree.hpp"

#include <set>

namespace treadle::detail {
namespace {

using computations::Role;

Role role_for(bool is_input, bool is_output) {
  return is_input && is_output ? Role::inout : is_input ? Role::input : is_output ? Role::output : Role::scalar;
}

[[noreturn]] void refuse_hidden(std::string_view name, std::string_view label) {
  fail<ValueError>("{}: '{}' is hidden by the transformation that is connected to it", label, name);
}

void require_same_type(const Parameter& own, const Parameter& theirs) {
  if ((own.role == Role::scalar) == (theirs.role == Role::scalar) && own.type.dtype == theirs.type.dtype &&
      own.type.shape == theirs.type.shape) {
    return;
  }
  const auto describe = [](const Parameter& parameter) {
    return fmt::format("{} of {}", parameter.role == Role::scalar ? "a scalar" : "an array",
                       describe_type(parameter.type.dtype, parameter.type.shape));
  };
  fail<TypeError>("connect: '{}' is {}, but the transformation's '{}' is {}", own.name, describe(own), theirs.name,
                  describe(theirs));
}

/// Lets one more parameter of a transformation use a node.
void share_node(ComputationState::Node& node, const Parameter& theirs) {
  Parameter& own = node.parameter;
  if (node.is_hidden() || (theirs.is_input() && node.feed)) refuse_hidden(own.name, "connect");
  require_same_type(own, theirs);
  if (theirs.is_output() && own.is_output())
    fail<ValueError>("connect: the output '{}' would have two writers; give '{}' another name", own.name, theirs.name);
  own.role = role_for(own.is_input() || theirs.is_input(), own.is_output() || theirs.is_output());
}

void require_connector_rules(const ElementCode& code, size_t connector) {
  const Parameter& end = code.signature[connector];
  const ElementCode::Use& use = code.uses[connector];
  if (!use.at_own_index || (end.is_output() && !use.is_written)) {
    fail<TypeError>("connect: the transformation must {} its connector '{}' at its own index, and nowhere else",
                    end.is_output() ? "store" : "load", end.name);
  }
  for (const Parameter& other : code.signature) {
    if (!end.is_output() || !other.is_output() || &other == &end) continue;
    fail<TypeError>("connect: the transformation of an input may run any number of times, so it cannot also write '{}'",
                    other.name);
  }
}

/// Depth first, except that a name which comes later at an outer level keeps that place.
void list_from(ComputationState& state, const std::vector<std::string>& names, const std::set<std::string>& later,
               std::set<std::string>& listed) {
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (name->empty() || later.contains(*name) || !listed.insert(*name).second) continue;
    const auto& node = state.nodes.at(*name);
    if (!node.is_hidden()) {
      state.signature.emplace_back(node.parameter).role = role_for(node.is_open_input(), node.is_open_output());
    }
    std::vector<std::string> children;
    for (const auto* side : {&node.drain, &node.feed}) {
      if (const auto& link = *side) children.insert(children.end(), link->names.begin(), link->names.end());
    }
    std::set<std::string> reserved = later;
    reserved.insert(name + 1, names.end());
    list_from(state, children, reserved, listed);
  }
}

}  // namespace

ComputationState::Node& ComputationState::visible_node(std::string_view name, std::string_view label) {
  const auto found = nodes.find(name);
  if (found != nodes.end() && found->second.is_hidden()) refuse_hidden(name, label);
  return nodes.at(signature[position_in(signature, name, label)].name);
}

void ComputationState::connect(std::string_view parameter, const computations::Transformation& transformation,
                               std::string_view connector, const std::map<std::string, std::string>& names) {
  constexpr std::string_view in_transformation = "connect: in the transformation";
  const Signature& theirs = transformation.signature();
  Node& node = visible_node(parameter, "connect");
  Link link{nullptr, position_in(theirs, connector, in_transformation), std::vector<std::string>(theirs.size())};
  const Parameter& end = theirs[link.connector];
  if (!(end.is_output() && node.is_open_input()) && !(end.is_input() && node.is_open_output())) {
    fail<TypeError>("connect: '{}' is {}, and the connector '{}' is {}; an output must lead to an input", parameter,
                    describe_role(role_for(node.is_open_input(), node.is_open_output())), end.name,
                    describe_role(end.role));
  }
  require_same_type(node.parameter, end);

  for (const auto& [name, chosen] : names) {
    if (name == connector) fail<ValueError>("connect: the connector '{}' takes no name", name);
    require_identifier(chosen, "connect");
    link.names[position_in(theirs, name, in_transformation)] = chosen;
  }
  link.code = std::make_shared<const ElementCode>(theirs, transformation.lambda(), end.type.shape, "connect");
  require_connector_rules(*link.code, link.connector);
  (end.is_output() ? node.feed : node.drain) = link;

  for (size_t k = 0; k < theirs.size(); ++k) {
    if (k == link.connector) continue;
    if (link.names[k].empty()) fail<ValueError>("connect: the transformation's '{}' needs a name", theirs[k].name);
    const auto [place, is_new] = nodes.try_emplace(link.names[k], Node{theirs[k]});
    place->second.parameter.name = link.names[k];
    if (!is_new) share_node(place->second, theirs[k]);
  }
  list_leaves();
}

void ComputationState::list_leaves() {
  std::vector<std::string> names;
  for (const Parameter& root : roots) names.push_back(root.name);
  std::set<std::string> listed;
  signature.clear();
  list_from(*this, names, {}, listed);
}

}  // namespace treadle::detail

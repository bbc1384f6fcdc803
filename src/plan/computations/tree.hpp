#pragma once

#include "plan/computations/element_code.hpp"

namespace treadle::detail {

/// A body with its tree of transformations.
struct ComputationState {
  /// A transformation on one side of an array.
  struct Link {
    std::shared_ptr<const ElementCode> code;
    size_t connector;
    /// The node of each of the transformation's parameters; empty for the connector.
    std::vector<std::string> names;
  };
  /// A parameter of the body or of a transformation. Its role has all the directions in which they use it.
  struct Node {
    /// Which of those are still in the signature.
    bool is_open_input() const { return parameter.is_input() && !feed; }
    bool is_open_output() const { return parameter.is_output() && !drain; }
    bool is_hidden() const {
      return parameter.role != computations::Role::scalar && !is_open_input() && !is_open_output();
    }

    Parameter parameter;
    std::optional<Link> feed, drain;
  };

  /// Throws ValueError unless the name is in the signature.
  Node& visible_node(std::string_view name, std::string_view label);
  void connect(std::string_view parameter, const computations::Transformation& transformation,
               std::string_view connector, const std::map<std::string, std::string>& names);
  /// Works out `signature` from the nodes.
  void list_leaves();

  /// Runs the body on arguments that match_arguments has checked.
  void run(std::span<const Argument> arguments) const;

  /// The body's own parameters, and those that callers see.
  Signature roots, signature;
  computations::Computation::Body body;
  computations::ComputationOptions options;
  std::map<std::string, Node, std::less<>> nodes;
};

}  // namespace treadle::detail

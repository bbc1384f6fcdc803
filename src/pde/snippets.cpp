// Terms that are made of snippets.

#include <fmt/ranges.h>

#include "lang/snippet.hpp"
#include "pde/model.hpp"
#include "treadle/lang.hpp"

namespace treadle {
namespace detail::waves {
namespace {

/// What a snippet may ask for: `psi1` is the second part of `psi`, and both `psi0` and `psi` are the first.
std::map<std::string, Value> named_parts(const InputNames& names, std::span<const Traced> inputs) {
  std::map<std::string, Value> parts;
  for (size_t k = 0; k < names.size(); ++k) {
    const Value& input = inputs[k].value;
    parts.emplace(names[k], part_for(input, 0));
    for (int part = 0; part < part_count(input.dtype()); ++part)
      parts.emplace(fmt::format("{}{}", names[k], part), part_for(input, part));
  }
  return parts;
}

Value call_by_names(const Snippet& snippet, const std::map<std::string, Value>& values, Location where) {
  const SnippetState& state = *snippet.state();
  if (!state.result) misuse(where, "{} has no result type, but a term must give a number", state.label);
  std::vector<Traced> arguments;
  for (const Declared& parameter : state.parameters) {
    const auto found = values.find(parameter.name);
    if (found == values.end()) {
      std::vector<std::string> known;
      known.reserve(values.size());
      for (const auto& [name, value] : values) known.push_back(name);
      misuse(where, "{} declares '{}', which is none of {}; pass it as a parameter", state.label, parameter.name,
             fmt::format("{}", fmt::join(known, ", ")));
    }
    arguments.emplace_back(found->second, where);
  }
  return snippet.call(arguments);
}

}  // namespace
}  // namespace detail::waves

pde::Term::Term(std::vector<Snippet> parts, std::map<std::string, Scalar> parameters, Location where)
    : snippets_(std::move(parts)), parameters_(std::move(parameters)) {
  if (snippets_.empty()) detail::misuse(where, "a term needs at least one snippet");
  callable_.where = where;
}

detail::Callable pde::Term::callable(const std::vector<std::string_view>& inputs) const {
  if (snippets_.empty()) return callable_;
  detail::Callable lambda = callable_;
  lambda.has_captures = true;
  lambda.takes_view.assign(inputs.size(), false);
  lambda.body = [*this, inputs](std::span<const detail::Traced> arguments) {
    std::map<std::string, Value> values = detail::waves::named_parts(inputs, arguments);
    for (const auto& [name, number] : parameters_) {
      if (values.emplace(name, number).second) continue;
      detail::misuse(callable_.where, "a parameter is called '{}', like one of the term's inputs; rename it", name);
    }
    std::vector<Operand> parts;
    parts.reserve(snippets_.size());
    for (const Snippet& part : snippets_)
      parts.emplace_back(detail::waves::call_by_names(part, values, callable_.where));
    return parts.size() == 1 ? parts[0].value : tuple(parts);
  };
  return lambda;
}

}  // namespace treadle

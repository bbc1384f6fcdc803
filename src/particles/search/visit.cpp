#include "particles/search/visit.hpp"

#include "array/bound_snippet.hpp"
#include "array/expression.hpp"
#include "array/lambda.hpp"
#include "core/fail.hpp"

namespace treadle {
namespace detail::search {
namespace {

constexpr std::string_view visit_label = "visit";
constexpr size_t pair_parameters = 5;

/// A plain 0.0 should not turn a float32 sum into a float64 one.
Source strengthened(const Source& setup, DType real) {
  const Code& code = *setup.code();
  const bool is_weak = code.form == Code::Form::constant && static_cast<const Constant&>(code).value.is_weak();
  return is_weak && code.dtype.kind() == Kind::real ? static_cast<const Constant&>(code).value.astype(real) : setup;
}

CodePointer traced(const particles::PairFunction& function, std::span<const DType> parameters) {
  const Callable& lambda = function.lambda();
  const size_t taken = lambda.takes_view.size();
  if (taken > pair_parameters) {
    fail<TypeError>("{}: the pair function has {} parameters, but gets only (state, i, j, separation, distance2)",
                    visit_label, taken);
  }
  CodePointer code = trace_lambda(lambda, "the pair function", parameters.first(taken)).code;
  if (!code->dtype) fail<TypeError>("{}: the pair function returns nothing; return the next state", visit_label);
  return code;
}

/// Returns the array in which states wait between source sets, and end if there is no `store`.
Array visit_sets(const particles::Queries& queries, const Source& setup,
                 const std::vector<particles::Interaction>& interactions, const Sink* store) {
  if (interactions.empty()) fail<ValueError>("{}: there are no interactions; give at least one", visit_label);
  const Lattice& lattice = interactions[0].sources.state()->lattice;
  std::vector<const particles::PairFunction*> functions;
  std::vector<SearchState::Arranged> arranged;
  for (const auto& [sources, pair, options] : interactions) {
    const DType real = sources.state()->lattice.real;
    if (real != lattice.real)
      fail<TypeError>("{}: one source set is {} and another {}; convert one", visit_label, lattice.real, real);
    functions.push_back(&pair);
    arranged.push_back(sources.state()->arrange(queries, options.rule));
  }
  const VisitCode code(lattice, setup, functions);

  const int64_t size = arranged[0].points.size;
  Array states = empty(store == nullptr || interactions.size() > 1 ? size : 0, code.parameters[0], lattice.device);
  for (size_t k = 0; k < interactions.size(); ++k) {
    const auto& [sources, pair, options] = interactions[k];
    const Source from = k == 0 ? code.setup : Source(states);
    const Sink to = store != nullptr && k + 1 == interactions.size() ? *store : Sink(states);
    Call call(visit_label, size);
    const Sweep sweep(call, *sources.state(), arranged[k], {options.include_self, options.rule});
    sweep.run(code.bind(call, from, k, to));
  }
  return states;
}

}  // namespace

VisitCode::VisitCode(const Lattice& lattice, const Source& setup,
                     const std::vector<const particles::PairFunction*>& functions)
    : setup(strengthened(setup, lattice.real)),
      parameters{this->setup.dtype(), int64, int64, DType::vector(lattice.real, lattice.ndim), lattice.real} {
  // Each function may widen the state once, and then all are traced again.
  for (size_t changes = 0; pairs.size() < functions.size();) {
    CodePointer code = traced(*functions[pairs.size()], parameters);
    if (code->dtype == parameters[0]) {
      pairs.push_back(std::move(code));
      continue;
    }
    if (++changes > functions.size() + 1 || code->dtype.count() < parameters[0].count()) {
      fail<TypeError>("{}: the pair function takes a state of {} but returns {}; make the types agree", visit_label,
                      parameters[0], code->dtype);
    }
    parameters[0] = code->dtype;
    pairs.clear();
  }
  this->setup = (parameters[0] == this->setup.dtype() ? this->setup : setup).astype(parameters[0]);
}

Fold VisitCode::bind(Call& call, const Source& from, size_t function, const Sink& to) const {
  const Port start = call.source(*from.code());
  const Port add = call.bind(*pairs[function], {.in_space = false, .inputs = parameters});
  const Port finish = call.sink(*to.code(), {parameters[0]});
  return {.name = "visit_neighbors",
          .state = parameters[0],
          .start = [start](const Value& i) { return start.at(i); },
          .add =
              [add, vector = parameters[3]](const Value& state, const Pair& pair) {
                const Value separation = make(vector, {pair.separation.begin(), pair.separation.end()});
                return add({}, {state, pair.i, pair.j, separation, pair.distance2});
              },
          .finish = [finish](const Value& i, const Value& state) { finish.at(i, {state}); }};
}

}  // namespace detail::search

namespace particles {

PairFunction::PairFunction(const Snippet& snippet, std::vector<Argument> arguments, Location where) {
  using detail::search::pair_parameters;
  const detail::SnippetState& state = *snippet.state();
  if (!state.result || state.parameters.size() != pair_parameters + arguments.size()) {
    detail::fail<TypeError>(
        "{}: a pair snippet needs a result type, and parameters for the state, i, j, the separation, its square and "
        "the {} arguments; it has {}",
        state.label, arguments.size(), state.parameters.size());
  }
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Declared& parameter = state.parameters[pair_parameters + k];
    detail::require_matching(parameter, arguments[k], state.label);
    if (!parameter.is_array) arguments[k] = detail::scalar_for(parameter, arguments[k], state.label);
  }
  const auto call = [snippet, arguments](Value current, Value i, Value j, Value separation, Value distance2) {
    std::vector<detail::Traced> passed{current, i, j, separation, distance2};
    for (const Argument& argument : arguments) {
      if (argument.code) {
        passed.emplace_back(Array(detail::stored_argument(argument, snippet.state()->label)).view());
      } else {
        passed.emplace_back(Value(argument.scalar));
      }
    }
    return snippet.call(passed);
  };
  lambda_ = detail::Callable(call, where);
}

void NeighborSearch::visit(const Source& setup, const PairFunction& pair, const Sink& store,
                           const PairOptions& options) const {
  particles::visit(*this, setup, {{*this, pair, options}}, store);
}

Array NeighborSearch::visit(const Source& setup, const PairFunction& pair, const PairOptions& options) const {
  return particles::visit(*this, setup, {{*this, pair, options}});
}

void visit(const Queries& queries, const Source& setup, const std::vector<Interaction>& interactions,
           const Sink& store) {
  detail::search::visit_sets(queries, setup, interactions, &store);
}

Array visit(const Queries& queries, const Source& setup, const std::vector<Interaction>& interactions) {
  return detail::search::visit_sets(queries, setup, interactions, nullptr);
}

}  // namespace particles
}  // namespace treadle

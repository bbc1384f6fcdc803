// The solver of wave equations. `treadle.pde` passes dictionaries whose keys are the C++ fields, and gets them back.

#include "array.hpp"
#include "callable.hpp"
#include "treadle/distributed/pde.hpp"
#include "treadle/pde.hpp"

namespace treadle::python {
namespace {

using AnyTuple = nb::typed<nb::tuple, nb::any, nb::ellipsis>;

/// Reads the entries of a dictionary into fields.
struct Entries {
  template <class T>
  void operator()(const char* key, T& field) const {
    try {
      field = from_python<T>(entries[key]);
    } catch (const TypeError& error) {
      throw TypeError(std::string(key) + ": " + error.what());
    }
  }
  /// A function, with its arguments and how many of those are Ellipses; or snippets and their parameters; or None.
  void operator()(const char* key, pde::Term& term) const {
    const nb::object given = entries[key];
    if (given.is_none()) return;
    if (nb::len(given) == 3) {
      term = pde::Term(callable_with(given[0], nb::cast<nb::tuple>(given[1]), nb::dict(), nb::cast<size_t>(given[2])));
      return;
    }
    std::vector<Snippet> snippets;
    for (const nb::handle snippet : given[0]) snippets.push_back(nb::cast<Snippet>(snippet));
    std::map<std::string, Scalar> parameters;
    for (const auto [name, number] : nb::cast<nb::dict>(given[1]))
      parameters.emplace(from_python<std::string>(name), from_python<Scalar>(number));
    term = pde::Term(std::move(snippets), std::move(parameters), Location("Snippet", 1));
  }

  nb::handle entries;
};

pde::Equation equation_from(nb::handle entries) {
  const Entries read{entries};
  pde::Equation equation;
  for (const nb::handle ends : entries["box"])
    equation.box.emplace_back(from_python<double>(ends[0]), from_python<double>(ends[1]));
  read("drift", equation.drift), read("diffusion", equation.diffusion);
  read("linear", equation.linear), read("projector", equation.projector);
  read("potential", static_cast<pde::Term&>(equation.potential));
  if (const auto values = from_python<std::optional<Array>>(entries["potential_values"])) equation.potential = *values;
  return equation;
}

/// A run may have many samples, and is converted after each.
nb::bytes packed(const std::vector<double>& numbers) {
  return nb::bytes(numbers.data(), numbers.size() * sizeof(double));
}

nb::dict entries_of(const pde::Samples& samples) {
  nb::dict entries;
  entries["mean"] = to_python(samples.mean), entries["standard_error"] = to_python(samples.standard_error);
  entries["values"] = to_python(samples.values), entries["trajectories"] = samples.trajectories;
  entries["weak_errors"] = packed(samples.weak_errors), entries["strong_errors"] = packed(samples.strong_errors);
  return entries;
}

pde::Samples samples_from(nb::handle entries) {
  const Entries read{entries};
  pde::Samples samples;
  read("mean", samples.mean), read("standard_error", samples.standard_error);
  read("values", samples.values), read("trajectories", samples.trajectories);
  read("weak_errors", samples.weak_errors), read("strong_errors", samples.strong_errors);
  return samples;
}

nb::dict entries_of(const pde::Run& run) {
  nb::dict entries, samples;
  for (const auto& [name, found] : run.samples) samples[name.c_str()] = entries_of(found);
  const pde::Noise& noise = run.noise;
  entries["noise"] = nb::make_tuple(to_python(noise.seed), to_python(noise.sources), noise.is_complex, noise.position,
                                    noise.first_trajectory);
  entries["state"] = to_python(run.state), entries["start"] = run.start, entries["end"] = run.end;
  entries["steps"] = run.steps, entries["is_complete"] = run.is_complete, entries["samples"] = samples;
  entries["times"] = packed(run.times), entries["errors"] = packed(run.errors);
  entries["warnings"] = to_python(run.warnings);
  return entries;
}

pde::Observable observable_from(nb::handle entries) {
  const Entries read{entries};
  pde::Observable observable{.domain = from_python<bool>(entries["is_of_k"]) ? pde::Domain::k : pde::Domain::x};
  read("density", observable.density), read("kept_axes", observable.kept_axes);
  read("per_trajectory", observable.per_trajectory), read("tol", observable.tol);
  return observable;
}

/// The dictionary keeps the callbacks alive.
pde::Options evolution_options_from(nb::handle entries) {
  const Entries read{entries}, read_noise{entries["noise"]};
  pde::Options options{.checkpoint = nb::cast<nb::bytes>(entries["checkpoint"]).c_str()};
  read("time", options.time), read("steps", options.steps), read("start", options.start);
  read("samples", options.samples), read("estimate_errors", options.estimate_errors);
  read("tol", options.tol), read("max_steps", options.max_steps);
  read("filter_every", options.filter_every), read("checkpoint_seconds", options.checkpoint_seconds);
  pde::Noise& noise = options.noise;
  read_noise("seed", noise.seed), read_noise("sources", noise.sources), read_noise("is_complex", noise.is_complex);
  read_noise("position", noise.position), read_noise("first_trajectory", noise.first_trajectory);
  for (const auto [name, observable] : nb::cast<nb::dict>(entries["observables"]))
    options.observables[from_python<std::string>(name)] = observable_from(observable);

  if (const nb::handle filter = entries["filter"]; !filter.is_none()) {
    options.filter = [filter](const Array& state, double t) {
      const nb::gil_scoped_acquire gil;
      filter(to_python(state), t);
    };
  }
  for (const auto& [key, field] : {std::pair("until", &options.until), {"progress", &options.progress}}) {
    const nb::handle callback = entries[key];
    if (callback.is_none()) continue;
    *field = [callback](const pde::Run& run) {
      const nb::gil_scoped_acquire gil;
      return nb::cast<bool>(callback(entries_of(run)));
    };
  }
  return options;
}

/// The run, and the message if it diverged.
AnyTuple evolve_waves(const Array& psi, nb::handle equation_entries, nb::handle option_entries,
                      const std::optional<distributed::Communicator>& ranks) {
  const pde::Equation equation = equation_from(equation_entries);
  const pde::Options options = evolution_options_from(option_entries);
  pde::Run run;
  std::optional<std::string> failure;
  try {
    const Unlocked running;
    run = ranks ? distributed::evolve(psi, *ranks, equation, options) : pde::evolve(psi, equation, options);
  } catch (const pde::Diverged& error) {
    run = *error.run, failure = error.what();
  }
  return nb::make_tuple(entries_of(run), to_python(failure));
}

AnyTuple relax_waves(const Array& guess, nb::handle equation_entries, double time, int64_t steps,
                     const std::vector<double>& populations, const std::optional<double>& tolerance) {
  const pde::Equation equation = equation_from(equation_entries);
  const pde::GroundState found = [&] {
    const Unlocked running;
    return pde::ground_state(guess, equation, {time, steps, populations, tolerance});
  }();
  return nb::make_tuple(to_python(found.state), to_python(found.energy), to_python(found.chemical_potential),
                        found.steps, found.has_converged);
}

}  // namespace

void bind_waves(nb::module_& module) {
  module.def("pde_evolve", evolve_waves);
  module.def("pde_ground_state", relax_waves);
  module.def("pde_merge", [](nb::handle first, nb::handle second) -> nb::typed<nb::dict, nb::str, nb::any> {
    const pde::Samples a = samples_from(first), b = samples_from(second);
    const pde::Samples both = [&] {
      const Unlocked merging;
      return pde::merge(a, b);
    }();
    return entries_of(both);
  });
  const auto along_axes = [](bool of_modes, const std::vector<std::vector<double>>& ends, const Shape& grid,
                             DType dtype, DeviceLike device) {
    pde::Box box;
    for (const std::vector<double>& pair : ends) box.emplace_back(pair.at(0), pair.at(1));
    return (of_modes ? pde::wavenumbers : pde::coordinates)(box, grid, dtype, device);
  };
  module.def("pde_axes", along_axes, unlocked);
}

}  // namespace treadle::python

// The algorithms that NumPy has a name for. `treadle._numerics` gives them NumPy's arguments.

#include "array.hpp"
#include "scalars.hpp"
#include "treadle/algorithms/histogram.hpp"
#include "treadle/algorithms/indexing.hpp"
#include "treadle/algorithms/matrix.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/algorithms/scan.hpp"
#include "treadle/algorithms/select.hpp"
#include "treadle/algorithms/sort.hpp"

namespace treadle::python {
namespace {

void bind_reductions(nb::module_& module) {
  using Reducer = Array (*)(Source, const Axes&);
  const std::pair<const char*, Reducer> reductions[] = {
      {"sum", sum},       {"prod", prod},     {"mean", mean}, {"min", min}, {"max", max},
      {"argmin", argmin}, {"argmax", argmax}, {"any", any},   {"all", all}, {"count_nonzero", count_nonzero}};
  for (const auto& entry : reductions) {
    const auto run = [reducer = entry.second](Source values, const Axes& axes, bool keeps_dims) {
      return reducer(std::move(values), keeps_dims ? keepdims(axes) : axes);
    };
    module.def(entry.first, run, unlocked, gives_scalars);
  }
  module.def(
      "norm",
      [](Source values, double p, const Axes& axes, bool keeps_dims) {
        return linalg::vector_norm(std::move(values), p, keeps_dims ? keepdims(axes) : axes);
      },
      unlocked, gives_scalars);
}

void bind_scans(nb::module_& module) {
  module.def("cumsum", &cumsum, unlocked);
  module.def("cumprod", &cumprod, unlocked);
  const auto into = [](const Operator& op) {
    return [op](Source values, const Axes& axes, const Output& out) { scan(std::move(values), op, out, {axes}); };
  };
  module.def("cumsum_into", into(Operator::plus()), unlocked);
  module.def("cumprod_into", into(Operator::times()), unlocked);
}

void bind_sorts(nb::module_& module) {
  const auto with_options = [](Array (*sorter)(Source, const SortOptions&)) {
    return [sorter](Source keys, int axis, bool descending, std::optional<int> key_bits) {
      return sorter(std::move(keys), {axis, descending, key_bits});
    };
  };
  module.def("sort", with_options(sort), unlocked);
  module.def("argsort", with_options(argsort), unlocked);
  module.def(
      "unique",
      [](Source values, bool indices, bool inverse, bool counts, bool equal_nan) {
        const Distinct found = unique(std::move(values), {indices, inverse, counts, equal_nan});
        std::vector<Array> arrays{found.values};
        for (const std::optional<Array>& wanted : {found.indices, found.inverse_indices, found.counts}) {
          if (wanted) arrays.push_back(*wanted);
        }
        return arrays;
      },
      unlocked);
  module.def(
      "searchsorted",
      [](Source sorted, Source values, bool is_right) {
        return searchsorted(std::move(sorted), std::move(values), is_right ? Side::right : Side::left);
      },
      unlocked, gives_scalars);
}

void bind_indexing(nb::module_& module) {
  module.def("nonzero", &nonzero, unlocked);
  module.def("flatnonzero", nb::overload_cast<Source>(&flatnonzero), unlocked);
  module.def("extract", &extract, unlocked);
  module.def(
      "take",
      [](Source values, Source indices, std::optional<int> axis) {
        return axis ? take(std::move(values), std::move(indices), *axis) : take(std::move(values), std::move(indices));
      },
      unlocked);
  module.def("take_along_axis", &take_along_axis, unlocked);
  module.def(
      "put", [](const Output& to, Source indices, Source values) { put(to, std::move(indices), std::move(values)); },
      unlocked);
  module.def(
      "put_along_axis",
      [](const Output& to, Source indices, Source values, int axis) {
        put_along_axis(to, std::move(indices), std::move(values), axis);
      },
      unlocked);
}

template <class Bins>
std::pair<Array, Array> count_in(Source values, const Bins& bins, std::optional<std::pair<double, double>> range,
                                 std::optional<Source> weights, bool density) {
  const Histogram found = histogram(std::move(values), bins, {range, std::move(weights), density});
  return {found.counts, found.edges};
}

void bind_counts(nb::module_& module) {
  module.def(
      "bincount",
      [](Source values, std::optional<Source> weights, int64_t minlength, std::optional<int64_t> length) {
        return bincount(std::move(values), {std::move(weights), minlength, length});
      },
      unlocked);
  module.def("histogram", &count_in<int64_t>, unlocked);
  module.def("histogram_between", &count_in<Array>, unlocked);
}

void bind_products(nb::module_& module) {
  module.def("dot", nb::overload_cast<Source, Source>(&dot), unlocked, gives_scalars);
  module.def("vdot", &vdot, unlocked, gives_scalars);
  module.def(
      "matmul", [](Source a, Source b) { return matmul(std::move(a), std::move(b)); }, unlocked, gives_scalars);
  module.def(
      "matmul_into", [](Source a, Source b, const Output& out) { matmul(std::move(a), std::move(b), out); }, unlocked);
}

}  // namespace

void bind_numerics(nb::module_& module) {
  bind_reductions(module);
  bind_scans(module);
  bind_sorts(module);
  bind_indexing(module);
  bind_counts(module);
  bind_products(module);
  module.def(
      "array_of", [](Source source) { return evaluate(std::move(source)); }, unlocked);
}

}  // namespace treadle::python

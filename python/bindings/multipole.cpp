// The fast multipole method. `treadle.fmm` gives it its keywords.

#include <nanobind/stl/complex.h>

#include "array.hpp"
#include "callable.hpp"
#include "module.hpp"
#include "treadle/array/manipulation.hpp"
#include "treadle/fmm.hpp"

namespace treadle::python {
namespace {

using MaybeArray = std::optional<Array>;
using FieldPair = std::pair<Array, MaybeArray>;

FieldPair pair_of(const fmm::Fields& fields) { return {fields.potential, fields.gradient}; }

/// Hands each stage to a Python function. The weights and the results stay in Python, where they may be anything.
class PythonExpansion final : public fmm::Expansion {
 public:
  explicit PythonExpansion(nb::handle run_stage) : run_stage_(run_stage) {}

  void start(const Array& /*weights*/) override { run("start"); }
  void p2m(const tree::BoxSet& boxes) override { run("p2m", boxes); }
  void m2m(int level, const Array& boxes) override { run("m2m", level, broadcast_to(boxes, boxes.shape())); }
  void p2p(const tree::BoxSet& boxes, const tree::Rows& lists) override { run("p2p", boxes, lists); }
  void m2l(const tree::BoxSet& boxes, const tree::Rows& lists) override { run("m2l", boxes, lists); }
  void m2p(const tree::BoxSet& boxes, const tree::Rows& lists) override { run("m2p", boxes, lists); }
  void p2l(const tree::BoxSet& boxes, const tree::Rows& lists) override { run("p2l", boxes, lists); }
  void l2l(int level, const Array& boxes) override { run("l2l", level, broadcast_to(boxes, boxes.shape())); }
  void l2p(const tree::BoxSet& boxes) override { run("l2p", boxes); }
  Array finish() override { return {}; }

 private:
  template <class... Arguments>
  void run(const char* stage, const Arguments&... arguments) const {
    const nb::gil_scoped_acquire gil;
    run_stage_(stage, to_python(arguments)...);
  }

  nb::handle run_stage_;
};

void bind_expansions(nb::module_& module) {
  using fmm::ConstantOne;
  module.def("drive_fmm", [](const tree::Traversal& traversal, nb::handle run_stage) {
    PythonExpansion expansion(run_stage);
    const Unlocked driving;
    fmm::drive(traversal, expansion, Array());
  });
  nb::class_<ConstantOne>(module, "FmmConstantOne")
      .def(nb::init<const tree::Tree&>())
      .def("start", &ConstantOne::start, unlocked)
      .def("p2m", &ConstantOne::p2m, unlocked)
      .def("m2m", &ConstantOne::m2m, unlocked)
      .def("p2p", &ConstantOne::p2p, unlocked)
      .def("m2l", &ConstantOne::m2l, unlocked)
      .def("m2p", &ConstantOne::m2p, unlocked)
      .def("p2l", &ConstantOne::p2l, unlocked)
      .def("l2l", &ConstantOne::l2l, unlocked)
      .def("l2p", &ConstantOne::l2p, unlocked)
      .def("finish", &ConstantOne::finish, unlocked);
}

}  // namespace

void bind_multipole(nb::module_& module) {
  using detail::Callable, fmm::Options, fmm::Plan;
  using MaybeCallable = std::optional<Callable>;
  nb::class_<fmm::Kernel>(module, "FmmKernel")
      .def_static("laplace", []() -> fmm::Kernel { return fmm::Laplace(); })
      .def_static("helmholtz", [](std::complex<double> k) -> fmm::Kernel { return fmm::Helmholtz(k); })
      .def_static(
          "of_formulas",
          [](const Callable& value, const MaybeCallable& first, const MaybeCallable& second) {
            using MaybeFormula = std::optional<fmm::Formula>;
            return fmm::Kernel(fmm::Formula(value), MaybeFormula(first), MaybeFormula(second));
          },
          unlocked)
      .def_prop_ro("is_complex", &fmm::Kernel::is_complex)
      .def_prop_ro("source_components", &fmm::Kernel::source_components)
      .def_prop_ro("target_components", &fmm::Kernel::target_components);

  nb::class_<Options>(module, "FmmOptions")
      .def("__init__", [](Options* self, const MaybeArray& targets, std::optional<double> tol, std::optional<int> order,
                          bool gradient, bool dipoles, const std::optional<fmm::Kernel>& near, double radius,
                          std::optional<int64_t> leaf_limit) {
        new (self) Options{targets, tol, order, gradient, dipoles, {}, leaf_limit};
        if (near) self->near = {*near, radius};
      });

  nb::class_<Plan>(module, "FmmPlan")
      .def(nb::init<const fmm::Kernel&, const Array&, const Options&>(), unlocked)
      .def(
          "run",
          [](const Plan& plan, const MaybeArray& q, const MaybeArray& v) {
            return pair_of(plan({q, v}));
          },
          unlocked)
      .def("moved", &Plan::moved, unlocked)
      .def("tree", &Plan::tree, nb::rv_policy::copy)
      .def("orders", &Plan::orders);

  for (const auto& [name, sum] : {std::pair{"fmm_evaluate", &fmm::evaluate}, {"fmm_direct", &fmm::direct}}) {
    module.def(
        name,
        [sum = sum](const fmm::Kernel& kernel, const Array& sources, const MaybeArray& q, const MaybeArray& v,
                    const Options& options) {
          return pair_of(sum(kernel, sources, {q, v}, options));
        },
        unlocked);
  }
  bind_expansions(module);
}

}  // namespace treadle::python

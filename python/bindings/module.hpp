#pragma once

#include <nanobind/nanobind.h>

// The parts of `treadle._core`, which is private: the package's Python gives it its names, defaults and docstrings.
// Only module.cpp includes this, so that a new part recompiles no other.
namespace treadle::python {

void bind_errors(nanobind::module_& module);
void bind_dtypes(nanobind::module_& module);
void bind_runtime(nanobind::module_& module);
void bind_interpreter(nanobind::module_& module);
void bind_exchange(nanobind::module_& module);
void bind_dlpack(nanobind::module_& module);
void bind_array(nanobind::module_& module);
void bind_compat_memory(nanobind::module_& module);
void bind_creation(nanobind::module_& module);
void bind_manipulation(nanobind::module_& module);
void bind_elementwise(nanobind::module_& module);
void bind_numerics(nanobind::module_& module);
void bind_fourier(nanobind::module_& module);
void bind_files(nanobind::module_& module);
void bind_compat_kernels(nanobind::module_& module);
void bind_arguments(nanobind::module_& module);
void bind_algorithms(nanobind::module_& module);
void bind_builder(nanobind::module_& module);
void bind_reads(nanobind::module_& module);
void bind_kernels(nanobind::module_& module);
void bind_random(nanobind::module_& module);
void bind_plans(nanobind::module_& module);
void bind_waves(nanobind::module_& module);
void bind_trees(nanobind::module_& module);
void bind_multipole(nanobind::module_& module);
void bind_computations(nanobind::module_& module);
void bind_cell(nanobind::module_& module);
void bind_particle_sets(nanobind::module_& module);
void bind_neighbors(nanobind::module_& module);
void bind_distributed(nanobind::module_& module);

}  // namespace treadle::python

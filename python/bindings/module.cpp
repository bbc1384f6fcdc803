#include "module.hpp"

// This imports nothing of the package, so that it can be loaded alone to make its stubs.
NB_MODULE(_core, module) {
  using namespace treadle::python;
  // Types and their dtypes are kept until the process ends.
  nanobind::set_leak_warnings(false);
  module.attr("version") = TREADLE_VERSION;
  bind_errors(module);
  bind_dtypes(module);
  bind_runtime(module);
  bind_interpreter(module);
  bind_exchange(module);
  bind_dlpack(module);
  bind_array(module);
  bind_compat_memory(module);
  bind_creation(module);
  bind_manipulation(module);
  bind_elementwise(module);
  bind_numerics(module);
  bind_fourier(module);
  bind_files(module);
  bind_compat_kernels(module);
  bind_arguments(module);
  bind_algorithms(module);
  bind_builder(module);
  bind_reads(module);
  bind_kernels(module);
  bind_random(module);
  bind_plans(module);
  bind_waves(module);
  bind_trees(module);
  bind_multipole(module);
  bind_computations(module);
  bind_cell(module);
  bind_particle_sets(module);
  bind_neighbors(module);
  bind_distributed(module);
}

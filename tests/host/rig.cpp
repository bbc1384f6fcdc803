#include "host/rig.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "lang/prelude.hpp"

namespace treadle::test {

using namespace detail;

namespace {

constexpr const char* kernel_form = R"(
namespace generated {{
{preamble}
static inline void body(long group, int item, long i, int* local, int* x, int* y, int n) {{
{body}
}}
}}
extern "C" __attribute__((visibility("default"))) void probe(const void* const* arguments, const tr_work* work) {{
  for (long group = work->first_group; group < work->end_group; ++group)
    for (long item = work->first_item; item < work->end_item; ++item)
      generated::body(group, item, group * {size} + item, (int*)work->local_memory, *(int**)arguments[0],
                      *(int**)arguments[1], *(int*)arguments[2]);
}}
)";

void set_variable(const char* name, const char* value) { value ? setenv(name, value, 1) : unsetenv(name); }

}  // namespace

Rig::Rig(const std::string& device)
    : backend(device == "cpu" ? open_cpu() : open_sim(device == "sim" ? "" : device.substr(4))),
      stream(backend->make_stream()) {}

Rig::~Rig() {
  for (const LaunchValue& array : arrays_) backend->free(array.address.memory, array.end);
}

KernelText Rig::print(const TestKernel& kernel) const {
  const bool is_sim = backend->dialect == Dialect::sim;
  std::string source;
  if (is_sim) source = fmt::format("#define TR_SIM\n#define TR_LANES {}\n", backend->capabilities.subgroup_size);
  source += fmt::format("{}{}{}", prelude("host_interface"), prelude("host"), is_sim ? prelude("sim") : "");
  source += fmt::format(fmt::runtime(kernel_form), fmt::arg("preamble", kernel.preamble), fmt::arg("body", kernel.body),
                        fmt::arg("size", kernel.group_size));
  return {.entry = "probe",
          .source = source,
          .parameters = {{"x", true}, {"y", true}, {"n", false, sizeof(int)}},
          .group_size = kernel.group_size,
          .synchronizes = kernel.synchronizes,
          .sites = {"", "first.cpp:1", "second.cpp:2"}};
}

std::unique_ptr<Module> Rig::build(const TestKernel& kernel) const {
  const KernelText text = print(kernel);
  try {
    auto module = backend->load(text, backend->compile(text));
    module->name = text.entry;
    return module;
  } catch (const CompilerLog& log) {
    throw CompileError(log.text);
  }
}

LaunchValue Rig::array(const std::vector<int>& values) {
  const int64_t bytes = values.size() * sizeof(int);
  arrays_.push_back({.address = {backend->allocate(bytes)}, .end = bytes});
  stream->upload(arrays_.back().address, values.data(), bytes);
  return arrays_.back();
}

std::vector<int> Rig::read(const LaunchValue& array) const {
  std::vector<int> values(array.end / sizeof(int));
  stream->download(values.data(), {array.address.memory}, array.end);
  return values;
}

void Rig::launch(Module& module, Grid grid, LaunchValue x, LaunchValue y) const {
  const LaunchValue values[] = {x, y, {.scalar = &grid.n}};
  stream->launch(module, grid.groups, grid.local_bytes, values);
}

std::vector<int> Rig::run(const TestKernel& kernel, Grid grid, size_t count) {
  const LaunchValue x = zeros(count);
  launch(*build(kernel), grid, x);
  return read(x);
}

ScopedVariable::ScopedVariable(const char* name, const char* value) : name_(name) {
  if (const char* previous = std::getenv(name)) previous_ = previous;
  set_variable(name, value);
}

ScopedVariable::~ScopedVariable() { set_variable(name_, previous_ ? previous_->c_str() : nullptr); }

std::vector<int> tabulate(int count, const std::function<int(int)>& f) {
  std::vector<int> values(count);
  for (int k = 0; k < count; ++k) values[k] = f(k);
  return values;
}

}  // namespace treadle::test

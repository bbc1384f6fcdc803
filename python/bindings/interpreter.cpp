// How the library lives with the interpreter: its signals, its packages and its exit.

#include "interpreter.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>

#include "convert.hpp"
#include "runtime/backends/cuda/nvrtc_library.hpp"
#include "runtime/compiling.hpp"
#include "runtime/interrupt.hpp"

namespace treadle::python {
namespace {

/// The only thread that runs signal handlers, and the only one that runs at all once Python shuts down.
std::atomic<unsigned long> main_thread = 0;

bool is_main_thread() { return PyThread_get_thread_ident() == main_thread; }

void run_signal_handlers() {
  if (!is_python_running()) {
    if (!is_main_thread()) throw std::runtime_error("Python is shutting down");
  } else if (is_main_thread()) {
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
}

void halt_if_left_behind() {
  while (!is_python_running() && !is_main_thread()) ::pause();
}

/// Older Pythons end a daemon thread that asks for the GIL too late by unwinding its stack. That reaches a `noexcept`
/// function or nanobind's handlers, where the thread now waits for the end of the process, as it does in 3.14.
void spare_daemon_threads() {
  static const std::terminate_handler previous = std::set_terminate([] {
    halt_if_left_behind();
    previous();
  });
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    if (!thrown) halt_if_left_behind();
    std::rethrow_exception(thrown);
  });
}

std::vector<std::string> package_directories() {
  std::vector<std::string> directories;
  const nb::gil_scoped_acquire locked;
  const nb::handle path = locked ? PySys_GetObject("path") : nullptr;
  if (!path) return directories;
  for (const nb::handle entry : path) {
    if (!nb::isinstance<nb::str>(entry)) continue;
    directories.emplace_back(nb::cast<nb::bytes>(imported<"os", "fsencode">()(entry)).c_str());
  }
  return directories;
}

}  // namespace

bool is_python_running() { return Py_IsInitialized() != 0; }

void bind_interpreter(nb::module_& /*module*/) {
  main_thread = nb::cast<unsigned long>(imported<"threading", "main_thread">()().attr("ident"));
  pthread_atfork(nullptr, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
  detail::set_interrupt_check(run_signal_handlers);
  detail::cuda::set_package_finder(package_directories);
  imported<"atexit", "register">()(nb::cpp_function(spare_daemon_threads));
  Py_AtExit(detail::wait_for_compilers);
}

}  // namespace treadle::python

// The linker sends this module's main ways into Python code through these. Being `noexcept`, they stop the unwinding of
// a daemon thread before any destructor can touch Python without the GIL.
// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker chooses the names
#define TREADLE_WRAP(function, parameters, arguments) \
  extern "C" PyObject* __real_##function parameters;  \
  extern "C" PyObject* __wrap_##function parameters noexcept { return __real_##function arguments; }

TREADLE_WRAP(PyImport_ImportModule, (const char* name), (name))
TREADLE_WRAP(PyObject_GetAttr, (PyObject * object, PyObject* name), (object, name))
TREADLE_WRAP(PyObject_VectorcallMethod, (PyObject * name, PyObject* const* values, size_t count, PyObject* keys),
             (name, values, count, keys))
#if PY_VERSION_HEX >= 0x030B0000  // It is inline before.
TREADLE_WRAP(PyObject_Vectorcall, (PyObject * callee, PyObject* const* values, size_t count, PyObject* keys),
             (callee, values, count, keys))
#endif
#undef TREADLE_WRAP
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

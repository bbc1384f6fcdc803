#include <csignal>

#include "run.hpp"
#include "runtime/interrupt.hpp"

namespace {

volatile std::sig_atomic_t caught_signal = 0;

struct Interrupted {};

/// A signal unwinds the stack, so that drafts of files are removed. A second one ends the process at once.
void unwind_on_signals() {
  struct sigaction action = {}, previous = {};
  action.sa_handler = [](int signal) { caught_signal = signal; };
  action.sa_flags = SA_RESETHAND;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (sigaction(signal, nullptr, &previous) == 0 && previous.sa_handler != SIG_IGN)
      sigaction(signal, &action, nullptr);
  }
  treadle::detail::set_interrupt_check([] {
    if (caught_signal != 0) throw Interrupted();
  });
}

}  // namespace

int main(int argc, char** argv) {
  unwind_on_signals();
  // Past a limit on the size of files, a write then fails like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = treadle::cli::run({argv + 1, argv + argc});
    if (caught_signal == 0) return status;
  } catch (const Interrupted&) {
  }
  return std::raise(caught_signal);
}

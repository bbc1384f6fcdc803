"""The `treadle` command, which pip installs, and `python -m treadle`."""

import signal
import sys

from . import _core


def main() -> int:
    """Runs the command on `sys.argv`, and returns its status."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # An exception unwinds the command, so that drafts of files are removed.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    return _core.run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())

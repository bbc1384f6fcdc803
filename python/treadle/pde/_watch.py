"""What happens on the host between batches of steps: warnings, progress and Ctrl-C."""

import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from typing import Any

from ._records import Run, run_from, snapshot_from


class Watch:
    """Within its `with`, the first Ctrl-C asks the run to stop, and a second one raises at once."""

    def __init__(self, progress: bool | Callable[[Run], object], duration: float) -> None:
        self.is_interrupted = False
        self._has_warned = self._holds_signal = False
        self._line = _ProgressLine(duration) if progress and not callable(progress) else None
        self._progress = progress if callable(progress) else None

    def __enter__(self) -> "Watch":
        is_main = threading.current_thread() is threading.main_thread()
        self._holds_signal = is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if self._holds_signal:
            signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, *_: object) -> None:
        if self._holds_signal:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self._line is not None:
            self._line.end()

    def __call__(self, entries: dict[str, Any]) -> bool:
        """Tells whether to stop."""
        if not self._has_warned:
            self._has_warned = True
            for message in entries["warnings"]:
                warnings.warn(message, RuntimeWarning, stacklevel=_levels_to_caller())
        if self._progress is not None:
            self._progress(snapshot_from(entries))
        if self._line is not None:
            self._line(run_from(entries))
        return self.is_interrupted

    def _interrupt(self, *_: object) -> None:
        if self.is_interrupted:
            raise KeyboardInterrupt
        self.is_interrupted = True


class _ProgressLine:
    """One line on a terminal, which is redrawn; in a log, a new line now and then."""

    def __init__(self, duration: float) -> None:
        self._duration = duration
        self._redraws = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._first: tuple[float, float] | None = None
        self._shown_at = -float("inf")

    def __call__(self, run: Run) -> None:
        now, share = time.monotonic(), (run.end - run.start) / self._duration if self._duration else 1.0
        began, resumed_share = self._first = self._first or (now, share)
        if now - self._shown_at < (0.2 if self._redraws else 30) and not run.is_complete:
            return
        self._shown_at = now
        text = f"evolve: {share:4.0%}, t = {run.end:.6g}, {run.steps} steps"
        if resumed_share < share < 1:
            text += f", {(now - began) * (1 - share) / (share - resumed_share):.0f} s to go"
        print(
            f"\r{text:<72}" if self._redraws else text, end="" if self._redraws else "\n", file=sys.stderr, flush=True
        )

    def end(self) -> None:
        if self._redraws and self._first is not None:
            print(file=sys.stderr)


def _levels_to_caller() -> int:
    levels = 1
    while sys._getframe(levels).f_globals.get("__package__") == __package__:
        levels += 1
    return levels

"""Child processes that stop together, and never outlive their parent."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# Sweeps are safe to kill, so a long one is not waited for.
_GRACE_SECONDS = 1


@contextmanager
def children(*commands: str) -> Iterator[dict[str, subprocess.Popen[bytes]]]:
    """Run each `stackviz COMMAND` for the length of the block."""
    running: dict[str, subprocess.Popen[bytes]] = {}
    # The children must import this very copy, wherever they are started from.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        for command in commands:
            running[command] = subprocess.Popen(
                [sys.executable, "-P", "-m", "stackviz", command, "--supervised"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,
            )
        yield running
    finally:
        _stop(list(running.values()))


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(deadline - time.monotonic())
        process.kill()
        process.communicate()


def stop_with_parent() -> None:
    """The parent holds our standard input open, so its end means that the parent is gone."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def interrupt_on_signals() -> None:
    """Make `kill` and a closed terminal act like Ctrl-C, and let nothing cut the clean-up short."""
    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # not under nohup
        signals.append(signal.SIGHUP)

    def interrupt(*_: object) -> None:
        for number in signals:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in signals:
        signal.signal(number, interrupt)

"""The process: signals, streams, and a quick start and finish."""

import gc
import os
import signal
import sys


def main() -> None:
    # Ctrl-C and a closed pipe end the process as they end any Unix tool: at once and silently.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # see validity/cholesky.py
    # Collecting garbage while importing, and tearing down, cost a sixth of a short call.
    gc.set_threshold(200_000)

    from treebound_cli.cli import app

    if sys.stdout is not None:
        # Buffered even under PYTHONUNBUFFERED, where a write cut short by a full disk is silent.
        sys.stdout = open(  # noqa: SIM115
            sys.stdout.fileno(), "w", encoding=sys.stdout.encoding, errors="backslashreplace"
        )
    os._exit(app.run_safely(sys.argv[1:]))


if __name__ == "__main__":
    main()

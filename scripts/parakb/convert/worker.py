"""A worker process: batches of jobs come in on standard input, and results go out one at a time."""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import os
import pickle
import queue
import sys
import threading
from pathlib import Path
from typing import NoReturn

from parakb.convert import Job, limits
from parakb.convert.dispatch import convert

Batch = list[tuple[str, str | None]]


def _listen(batches: queue.SimpleQueue[Batch]) -> None:
    """Standard input closes when the parent ends, however it ends. The worker then ends too."""
    try:
        jobs = os.fdopen(0, "rb")
        while True:
            batches.put(pickle.load(jobs))
    finally:
        os._exit(0)


def main() -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the results
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (limits.MEMORY_BYTES, limits.MEMORY_BYTES))
    gc.set_threshold(100_000)  # XML trees are many small objects without cycles
    batches: queue.SimpleQueue[Batch] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(batches,), daemon=True).start()
    seconds = limits.seconds()
    while True:
        for path, encoding in batches.get():
            # This watchdog needs no interpreter lock, so it also ends a hang in native code.
            faulthandler.dump_traceback_later(seconds, exit=True)
            result = convert(Job(Path(path), encoding))
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(result, results)
            results.flush()


def serve_as_copy(jobs: int, results: int) -> NoReturn:
    """Become a worker after a fork. Nothing of the parent's may stay open or be finished twice."""
    try:
        os.dup2(jobs, 0)
        os.dup2(results, 1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os.closerange(3, max(results + 1, 1024))  # the workspace's lock, and the other workers' pipes
        sys.stdout = sys.stderr = os.fdopen(2, "w", encoding="utf-8", errors="replace")
        if sys.path[0] in ("", os.getcwd()):  # never import from the user's folder
            del sys.path[0]
        main()
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()

"""Runs jobs in worker processes. A thread tends each worker, and replaces it if it dies."""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from parakb.convert import Converted, Job, formats, limits

BATCH_FILES, BATCH_BYTES = 64, 64 << 10  # small files travel together
AHEAD = 8  # batches for each worker that may be converted before they are asked for


class _Fork:
    """A worker that starts as a copy of this process, with the imports and the decoder's models that it has."""

    def __init__(self) -> None:
        from parakb.convert import worker

        (jobs, feed), (answers, results) = os.pipe(), os.pipe()
        gc.freeze()  # so that neither side's collector touches what they share
        self._pid = os.fork()
        if not self._pid:
            worker.serve_as_copy(jobs, results)
        os.close(jobs)
        os.close(results)
        self.stdin, self.stdout = os.fdopen(feed, "wb"), os.fdopen(answers, "rb")

    def kill(self) -> None:
        os.kill(self._pid, signal.SIGKILL)

    def wait(self) -> None:
        os.waitpid(self._pid, 0)


class _Pool:
    def __init__(self) -> None:
        self.seconds = limits.seconds()
        self.ready: list[_Fork] = []  # workers that no thread tends yet
        self._workers: dict[int, _Fork | subprocess.Popen[bytes]] = {}  # by the thread that tends it
        self._lock, self._stopped = threading.Lock(), False

    def _worker(self) -> _Fork | subprocess.Popen[bytes] | None:
        thread = threading.get_ident()
        with self._lock:
            if self._stopped:
                return None
            if thread not in self._workers and self.ready:
                self._workers[thread] = self.ready.pop()
            elif thread not in self._workers:
                self._workers[thread] = subprocess.Popen(
                    [sys.executable, "-m", "parakb.convert.worker"],
                    cwd=Path(__file__).resolve().parents[2],  # never import from the user's folder
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
            return self._workers[thread]

    def convert(self, batch: list[Job]) -> list[Converted]:
        results: list[Converted] = []
        while len(results) < len(batch) and (worker := self._worker()):
            assert worker.stdin and worker.stdout
            rest, started = batch[len(results) :], time.monotonic()
            try:
                pickle.dump([(os.path.abspath(job.path), job.encoding) for job in rest], worker.stdin)
                worker.stdin.flush()
                for _ in rest:
                    results.append(pickle.load(worker.stdout))
                    started = time.monotonic()
            except (OSError, EOFError, pickle.UnpicklingError):
                results.append(self._lost(batch[len(results)], time.monotonic() - started))
                with self._lock:
                    _end(self._workers.pop(threading.get_ident()))
        return results

    def _lost(self, job: Job, elapsed: float) -> Converted:
        reason = "The reader crashed on this file. Open it, save it again or as PDF, and import again."
        if elapsed > self.seconds * 0.9:
            reason = f"Reading took over {self.seconds:g} seconds. Split the file, or raise {limits.SECONDS_VARIABLE}."
        return Converted("", formats.label(formats.by_name(job.path.name)), reason=reason, retry=True)

    def stop(self, threads: ThreadPoolExecutor) -> None:
        with self._lock:
            self._stopped = True
            for worker in self._workers.values():
                worker.kill()
        threads.shutdown(cancel_futures=True)
        for worker in (*self._workers.values(), *self.ready):
            _end(worker)


def _end(worker: _Fork | subprocess.Popen[bytes]) -> None:
    assert worker.stdin and worker.stdout
    with contextlib.suppress(OSError), worker.stdin, worker.stdout:
        worker.kill()
        worker.wait()


def _batches(jobs: Sequence[Job], workers: int) -> Iterator[list[Job]]:
    most = min(BATCH_FILES, len(jobs) // (workers * AHEAD) + 1)
    batch, size = [], 0
    for job in jobs:
        batch.append(job)
        with contextlib.suppress(OSError):
            size += os.stat(job.path).st_size
        if len(batch) == most or size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run(jobs: Sequence[Job], workers: int | None, fork: bool) -> Generator[Converted, None, None]:
    workers = workers or _cores()
    pool, threads = _Pool(), ThreadPoolExecutor(workers)
    ahead: deque[Future[list[Converted]]] = deque()
    try:
        # A copy would wait for ever on a lock that another thread held, and macOS's libraries do not survive one.
        if fork and sys.platform == "linux" and threading.active_count() == 1:
            pool.ready.extend(_Fork() for _ in jobs[:workers])
        for batch in _batches(jobs, workers):
            ahead.append(threads.submit(pool.convert, batch))
            if len(ahead) > workers * AHEAD:
                yield from ahead.popleft().result()
        while ahead:
            yield from ahead.popleft().result()
    finally:
        pool.stop(threads)

"""Spreads the scanning of spans over the cores. Run as a module, this is one worker."""

import os
import sys
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

import msgspec

from mxbrowse.base.errors import ArchiveError
from mxbrowse.base.limits import MIB
from mxbrowse.index import processes
from mxbrowse.index.database import encode
from mxbrowse.index.scan import Scanned, Span, scan

# Below this, starting workers takes longer than the work.
WORTH_WORKERS = 6 * MIB
# One process writes the index, and it cannot keep up with more than this many.
_MOST_WORKERS = 8
_JOBS_AHEAD = 12
_decode = msgspec.msgpack.Decoder(Scanned | str).decode


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def scan_all(jobs: list[list[Span]]) -> Generator[tuple[list[Span], Scanned], None, None]:
    """Each job with its result, in order. The first is done here, since a worker takes a moment to start."""
    if sum(span.end - span.start for job in jobs for span in job) < WORTH_WORKERS or len(jobs) == 1:
        yield from ((job, scan(job)) for job in jobs)
        return
    first, *rest = jobs
    with ExitStack() as stack:
        workers = [processes.start(__name__) for _ in range(min(_cores(), _MOST_WORKERS, len(rest)))]
        for worker in workers:
            stack.callback(processes.stop, worker)
        yield first, scan(first)
        for at, worker in enumerate(workers):
            processes.send(worker.stdin, encode(rest[at :: len(workers)]))
        for at, job in enumerate(rest):
            answer = processes.receive(workers[at % len(workers)].stdout)
            result = _decode(answer) if answer else f"{job[0].source.name}: a process stopped while reading it"
            if isinstance(result, str):
                raise ArchiveError(result)
            yield job, result


def _work() -> None:
    """Results are sent from a thread, so that scanning goes on for a few jobs while the writer is busy."""
    waiting: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1) as sender:
        for job in msgspec.msgpack.decode(processes.begin(), type=list[list[Span]]):
            try:
                answer = encode(scan(job))
            except ArchiveError as error:
                answer = encode(str(error))
            waiting.append(sender.submit(processes.send, sys.stdout.buffer, answer))
            if len(waiting) > _JOBS_AHEAD:
                waiting.popleft().result()


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)  # the app and the writer go first
    _work()

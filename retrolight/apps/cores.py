"""Spread a long job over the machine's cores."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from retrolight.errors import RetrolightError

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_WORTH_IT = 3  # seconds of work left, below which starting the processes costs more than it saves
_SAMPLE = 0.5  # seconds of work from which to estimate the rest
_MOST = 32  # processes, each of which holds its own NumPy and SciPy


def one_thread_each() -> None:
    """Keep the matrix libraries of each process to one thread. Call it before NumPy is imported.

    The cores are used by processes instead. Threads also change the rounding of a product, so a
    bake's files would depend on whether it was spread.
    """
    for name in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS":
        os.environ[name] = "1"


def spread(
    work: Callable[[_Task], _Result], tasks: Iterable[_Task], count: int
) -> Iterator[_Result]:
    """`map` for `count` tasks. It starts here, and moves to a process a core if that would pay."""
    tasks, start = iter(tasks), time.perf_counter()
    for done, task in enumerate(tasks, 1):
        yield work(task)
        taken, left = time.perf_counter() - start, count - done
        long = taken > _SAMPLE and taken * left > _WORTH_IT * done
        if long and (processes := min(_cores(), left, _MOST)) > 1:
            yield from _in_processes(work, tasks, processes)


def _cores() -> int:
    """How many this process may spread its work over. A worker has only its own."""
    from multiprocessing import parent_process

    if parent_process():
        return 1
    allowed = getattr(os, "sched_getaffinity", None)  # only Linux has it
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def _in_processes(
    work: Callable[[_Task], _Result], tasks: Iterator[_Task], processes: int
) -> Iterator[_Result]:
    # Not ProcessPoolExecutor, which hangs under Wine.
    from multiprocessing import active_children, get_context

    one_thread_each()
    others = set(active_children())
    with get_context("spawn").Pool(processes, _follow_parent) as pool:
        workers = set(active_children()) - others
        # Only a few tasks are handed out ahead, which bounds the memory.
        waiting = deque(pool.apply_async(work, [task]) for task in islice(tasks, 4 * processes))
        while waiting:
            while not waiting[0].ready():  # a Pool would wait for ever for a killed worker's task
                if not all(worker.is_alive() for worker in workers):
                    raise RetrolightError(
                        "a worker process was killed, most likely for lack of memory; "
                        "bake fewer files at once"
                    )
                waiting[0].wait(0.2)
            yield waiting.popleft().get()
            waiting.extend(pool.apply_async(work, [task]) for task in islice(tasks, 1))


def _follow_parent() -> None:
    """In a worker: leave Ctrl+C to the parent, and end if the parent is killed."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()

"""How kernels are compiled, cached and run side by side."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Where the install folder is read-only, numba caches in the user's own cache folder. There is no
# fastmath, so that every processor rounds alike.
kernel: Callable[..., Any] = numba.njit(cache=True, nogil=True, error_model="numpy")
# For functions that only kernels call: they are compiled into their callers and need no Python entry.
helper: Callable[..., Any] = numba.njit(
    error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True
)

ROWS_PER_THREAD = 50_000  # fewer are done sooner than a thread starts


def thread_count() -> int:
    """The usable cores, or NUMBA_NUM_THREADS. No result depends on it."""
    return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(thread_count(), "antseg")


def in_parallel(work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """`map` on threads. The caller works too and waits for no idle thread, so calls may nest or overlap."""
    items = list(items)
    lanes = min(thread_count(), len(items))
    if lanes <= 1:
        return [work(item) for item in items]
    outcomes: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))

    def drain() -> None:
        for position in waiting:
            outcomes[position] = work(items[position])

    others = [_pool(os.getpid()).submit(drain) for _ in range(lanes - 1)]
    try:
        drain()
    finally:
        deque(waiting, maxlen=0)  # after an error or Ctrl-C, nothing more is begun
        for other in others:
            if not other.cancel():
                other.result()
    return outcomes


def over_rows(work: Callable[[slice], Outcome], count: int) -> list[Outcome]:
    """Share rows among threads. The shares vary with the machine, so only exact sums may join them."""
    shares = max(1, min(thread_count(), count // ROWS_PER_THREAD))
    return in_parallel(work, [slice(count * i // shares, count * (i + 1) // shares) for i in range(shares)])


def is_cached(function: Any) -> bool:
    """Whether a kernel is loaded, or has machine code on disk that is newer than its source."""
    if function.signatures:
        return True
    source = Path(function.py_func.__code__.co_filename)
    pattern = f"{source.stem}.{function.__name__}-*.py{sys.version_info.major}{sys.version_info.minor}.nbi"
    indexes = Path(function.stats.cache_path).glob(pattern)
    return any(index.stat().st_mtime >= source.stat().st_mtime for index in indexes)

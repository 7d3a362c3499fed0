"""How kernels are compiled, cached and run side by side."""

import hashlib
import os
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable
from platformdirs import user_cache_dir

ROWS_PER_THREAD = 50_000  # fewer are done sooner than a thread wakes
CACHE_BYTES = 4 * 2**20  # more than all the kernels take

_config: Any = numba.config
_configuring = threading.Lock()  # the dashboard's viewers may import kernels at the same moment


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, and cache. There is no fastmath, so that every processor rounds alike."""
    with _configuring:
        folder, usual = _cache_folder(), _config.CACHE_DIR
        _config.CACHE_DIR = folder  # numba reads it here, and other libraries' kernels keep their own place
        try:
            return numba.njit(nogil=True, error_model="numpy", cache=bool(folder))(function)
        finally:
            _config.CACHE_DIR = usual


def helper(function: Callable[..., Any]) -> Any:
    """A function that is compiled into the kernels that call it."""
    return register_jitable(error_model="numpy", forceinline=True)(function)


def is_cached(compiled: Any) -> bool:
    """Whether a kernel can run without being compiled first."""
    folder = compiled.stats.cache_path
    return bool(compiled.signatures or (folder and any(Path(folder).glob(f"*.{compiled.__name__}-*"))))


@cache
def _cache_folder() -> str:
    """A folder for this version of the sources, or "" if there is no room for one.

    numba watches only a kernel's own file, so after an upgrade it would run old helpers from other files.
    """
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    version = hashlib.sha256(sources + f"{numba.__version__} {sys.version}".encode()).hexdigest()[:16]
    folder = Path(_config.CACHE_DIR or user_cache_dir("antseg", appauthor=False), version)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as trial:  # numba would raise in the middle of a fit
            trial.write(bytes(CACHE_BYTES))
    except OSError:
        return ""
    return str(folder)


def thread_count() -> int:
    """The usable cores, or NUMBA_NUM_THREADS. No result depends on it."""
    return _config.NUMBA_NUM_THREADS


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(thread_count(), "antseg")


def in_parallel[Item, Outcome](work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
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


def over_rows[Outcome](work: Callable[[slice], Outcome], count: int) -> list[Outcome]:
    """Share rows among threads. The shares vary with the machine, so only exact sums may join them."""
    shares = max(1, min(thread_count(), count // ROWS_PER_THREAD))
    return in_parallel(work, [slice(count * i // shares, count * (i + 1) // shares) for i in range(shares)])

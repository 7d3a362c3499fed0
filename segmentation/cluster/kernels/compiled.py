"""How kernels are compiled, cached and run side by side."""

import hashlib
import inspect
import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.extending import is_jitted

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

ROWS_PER_THREAD = 50_000  # fewer are done sooner than a thread wakes


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, and cache. There is no fastmath, so that every processor rounds alike."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    # If the install folder is read-only, numba uses the user's cache folder. If that is too, it raises.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled


def helper(function: Callable[..., Any]) -> Any:
    """A function that only kernels call. It is compiled into them, and has no entry from Python."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return numba.njit(error_model="numpy", **options)(function)


def is_cached(compiled: Any) -> bool:
    """Whether a kernel can run without being compiled first."""
    return bool(compiled.signatures or (isinstance(compiled._cache, _Cache) and compiled._cache.is_filled()))


class _Cache(FunctionCache):
    """numba's disk cache, made to notice changes in other files, to load sooner and to bear a full disk."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba looks at the kernel's own file alone, so an upgrade would leave old helpers running in it.
        stamp = _source_stamp(inspect.getmodule(function))
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, stamp)

    def is_filled(self) -> bool:
        return bool(self._cache_file._load_index())

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, and SciPy: 0.25 s. Machine code needs only the runtime.
        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


@cache
def _source_stamp(module: Any) -> bytes:
    """A digest of this file, a module's source, and the sources of the compiled functions that it imports."""
    others = {inspect.getmodule(value.py_func) for value in vars(module).values() if is_jitted(value)} - {
        module
    }
    sources = [Path(file).read_bytes() for file in (__file__, module.__file__)]
    return hashlib.sha256(b"".join(sources + sorted(map(_source_stamp, others)))).digest()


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

"""Runs the real command in a process of its own, with a fault at a chosen point.

    python -m tests.etl.monthly.faults FAULT MODULE:FUNCTION ARGUMENTS...

The fault strikes as that function returns for the first time.
"""

import importlib
import os
import signal
import subprocess
import sys

from tests.places import ROOT


def start(fault, point, *arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "tests.etl.monthly.faults", fault, point, *map(str, arguments)],
        cwd=ROOT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def kill():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


def interrupt():
    signal.raise_signal(signal.SIGINT)


def pause():
    print("paused", flush=True)
    sys.stdin.readline()


def fill_disk():
    """From here on the system refuses to let any file grow past a few bytes."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


if __name__ == "__main__":
    from antseg.cli import main

    fault, (module_name, name) = globals()[sys.argv.pop(1)], sys.argv.pop(1).split(":")
    module = importlib.import_module(module_name)
    original = getattr(module, name)

    def then_fault(*arguments, **keywords):
        setattr(module, name, original)
        result = original(*arguments, **keywords)
        fault()
        return result

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
    setattr(module, name, then_fault)
    main()

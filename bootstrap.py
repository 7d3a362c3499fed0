"""Set up a private environment in .venv, then run the demo or the tests.

    python bootstrap.py demo [options of `antseg demo`]
    python bootstrap.py test [options of pytest]

It needs only Python itself. EXTRAS=spark adds that extra to the tests' environment.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {"demo": ([], ["antseg", "demo"]), "test": (["test"], ["pytest"])}


def is_of_another_python() -> bool:
    """Its compiled libraries would not load."""
    about = ENVIRONMENT / "pyvenv.cfg"
    return about.exists() and "version = {}.{}.".format(*sys.version_info) not in about.read_text("utf-8")


def install(extras: list[str]) -> None:
    """Only when something changed, so that a second start is quick and needs no network."""
    wanted = repr(
        [sorted(extras), *((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))]
    )
    receipt = ENVIRONMENT / f"installed-{'-'.join(extras)}.txt"
    if receipt.exists() and receipt.read_text() == wanted:
        return
    print("Installing into .venv; this takes a few minutes, once.", flush=True)
    venv.create(ENVIRONMENT, clear=is_of_another_python(), with_pip=True)
    project = f".[{','.join(extras)}]" if extras else "."
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "-c", "constraints.txt", "-e", project]
    if subprocess.call(pip, cwd=ROOT):
        sys.exit("The installation failed. For a PC without internet, see docs/install.md.")
    receipt.write_text(wanted)


def main() -> int:
    if sys.version_info < (3, 14):  # noqa: UP036
        sys.exit("antseg needs Python 3.14 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    extras, module = TASKS[sys.argv[1]]
    install(extras + os.environ.get("EXTRAS", "").split())
    try:
        return subprocess.call([str(PYTHON), "-m", *module, *sys.argv[2:]], cwd=ROOT)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())

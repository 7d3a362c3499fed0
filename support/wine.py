"""A Chinese Windows 10, as far as Debian's Wine 8 can play one."""

import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# Wheels built with Rust call one function that Windows 10 has and Wine 8 lacks.
PROCESS_PRNG = b"""
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return SystemFunction036(data, size);
}
"""


@dataclass
class Wine:
    drive: Path
    environment: dict

    @property
    def profile(self):
        return next(user for user in (self.drive / "users").iterdir() if user.name != "Public")

    def path(self, file):
        file = Path(file)
        letter, root = ("C:", self.drive) if file.is_relative_to(self.drive) else ("Z:", "/")
        return "\\".join([letter, *file.relative_to(root).parts])

    def start(self, *command, cwd=None, **variables):
        """Python under Wine cannot write to a redirected file, so the output is always a pipe."""
        return subprocess.Popen(
            ["wine", *(self.path(part) if isinstance(part, Path) else str(part) for part in command)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=cwd or self.profile,
            env=self.environment | variables,
            encoding="gbk",
            errors="replace",
        )

    def call(self, *command, **options):
        process = self.start(*command, **options)
        output, _ = process.communicate(timeout=300)
        assert process.returncode == 0, (command, output[-4000:])
        return output

    def stop(self):
        """End every program of this Windows, and of no other."""
        for signal in ("-k", "-w"):
            subprocess.run(["wineserver", signal], env=self.environment, check=False, timeout=60)

    def boot(self):
        # Started by a program of ours, Wine's services would inherit its pipe and keep it open.
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "timeout": 300}
        for command in (["wineserver", "-p"], ["wine", "winecfg", "-v", "win10"]):
            subprocess.run(command, env=self.environment, check=True, **quiet)


@contextmanager
def windows(folder):
    prefix, locales = folder / "wine", folder / "locales"
    environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ} | {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        # Wine's own C runtime lacks functions that numpy calls, and its WMI (wbemprox) one that `platform`
        # calls. The rest would open windows.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;"
        "wbemprox,mscoree,mshtml,winedbg.exe,winebrowser.exe,winemenubuilder.exe=",
        # From which Wine takes the code page, 936.
        "LOCPATH": str(locales),
        "LC_ALL": "zh_CN.UTF-8",
    }
    wine = Wine(prefix / "drive_c", environment)
    for made in (prefix, locales):
        made.mkdir(parents=True, exist_ok=True)
    subprocess.run(["localedef", "-i", "zh_CN", "-f", "UTF-8", locales / "zh_CN.UTF-8"], check=True)
    try:
        wine.boot()
        library = wine.drive / "windows/system32/bcryptprimitives.dll"
        compiling = ["x86_64-w64-mingw32-gcc", "-shared", "-x", "c", "-", "-ladvapi32", "-o", library]
        subprocess.run(compiling, input=PROCESS_PRNG, check=True)
        # A new PC has no C++ runtime. Without Wine's stand-ins, a zip that lacked it would fail here too.
        for name in ("msvcp140*", "vcruntime140*", "vcomp140", "concrt140"):
            for stand_in in library.parent.glob(f"{name}.dll"):
                stand_in.unlink()
        yield wine
    finally:
        wine.stop()

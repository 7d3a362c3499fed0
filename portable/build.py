"""Build the Windows zip: Python, antseg and its drivers in one folder that needs no installing.

    python portable/build.py [--out FOLDER]

It needs micromamba and the internet, and fetches the same Windows files on any system.
"""

import argparse
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from email import message_from_string
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
PYTHON = "3.14"  # no Windows build of 3.15 was to be had from conda-forge. This sets requires-python
EXTRAS = "postgresql,mysql,oracle,sqlserver"  # not methods: its kmedoids would put the zip under the GPL
SITE = "Lib/site-packages"

# What Python's own modules load. numba's C++ runtime is already beside python.exe.
LIBRARIES = (
    *("ffi-*", "libbz2", "libcrypto-*", "libexpat", "liblzma", "libmpdec-*", "libssl-*"),
    *("sqlite3", "zlib*", "zstd"),
)
UNUSED = (
    "DLLs/_t[ek]*.pyd",
    *(f"Lib/{name}" for name in ("ensurepip", "idlelib", "test", "tkinter", "turtledemo")),
    *(f"{SITE}/{name}/**/tests" for name in ("numba", "numpy", "pandas", "pyarrow", "scipy", "sklearn")),
    *(f"{SITE}/{name}" for name in ("bin", "etc", "include", "share", ".lock")),
    *(f"{SITE}/{name}" for name in ("pyarrow/include", "pydeck/nbextension", "plotly/labextension")),
    f"{SITE}/streamlit/.agents",  # its paths are too long for Explorer
    f"{SITE}/**/*.lib",
    f"{SITE}/antseg-*/direct_url.json",  # where it was built
    f"{SITE}/antseg-*/uv_*.json",
)


def run(*command: object) -> None:
    if subprocess.call(list(map(str, command)), cwd=ROOT):
        sys.exit(f"The build failed at: {' '.join(map(str, command))}")


def conda(prefix: Path, *wanted: str) -> Path:
    run("micromamba", "create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", *wanted)
    return prefix


def add_python(python: Path, source: Path) -> None:
    for name in ("Lib", "DLLs"):
        shutil.copytree(source / name, python / name, ignore=shutil.ignore_patterns("site-packages", "*.pyc"))
    libraries = [file for name in LIBRARIES for file in source.glob(f"Library/bin/{name}.dll")]
    for file in (source / "python.exe", *source.glob("*.dll"), *libraries):
        shutil.copy(file, python)
    # With this file Python ignores the PC's other Pythons, their packages and their variables.
    paths = python / f"python{PYTHON.replace('.', '')}._pth"
    paths.write_text("DLLs\nLib\nimport site\n")


def add_packages(python: Path, tools: Path, wheels: Path) -> None:
    programs = os.pathsep.join(str(tools / folder) for folder in ("", "bin", "Library/bin"))
    uv, own_python = (shutil.which(name, path=programs) for name in ("uv", "python"))
    run(uv, "build", "-q", "--python", own_python, "--wheel", "--out-dir", wheels)
    (wheel,) = wheels.glob("*.whl")
    target = "--python-platform", "x86_64-pc-windows-msvc", "--target", python / SITE, "--link-mode", "copy"
    wanted = "-c", "constraints.txt", f"{wheel}[{EXTRAS}]", "pip"  # pip, for a driver of the user's own
    run(uv, "pip", "install", "-q", "--python", own_python, *target, *wanted)
    for path in [path for pattern in UNUSED for path in python.glob(pattern)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    # Unzipping changes the files' times, so compiled files that were checked by time would all be stale.
    compiling = "-q", "-j", 0, "--invalidation-mode", "unchecked-hash", "-s", python.parent
    run(own_python, "-W", "ignore", "-m", "compileall", *compiling, python / "Lib")


def add_launchers(folder: Path, launcher: Path) -> None:
    """antseg.exe is made as pip makes commands, but finds Python beside itself wherever the folder is."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.write(HERE / "command.py", "__main__.py")
    first_line = rb"#!<launcher_dir>\python\python.exe" + b"\n"
    (folder / "antseg.exe").write_bytes(launcher.read_bytes() + first_line + script.getvalue())
    for file in (HERE / "folder").iterdir():
        # Notepad needs the mark to tell UTF-8 from GBK. cmd would take it for a command.
        encoding = "utf-8-sig" if file.suffix == ".txt" else "ascii"
        (folder / file.name).write_text(file.read_text("utf-8"), encoding, newline="\r\n")
    shutil.copytree(ROOT / "docs", folder / "docs")
    for page in ROOT.glob("*.md"):
        shutil.copy(page, folder)


def add_licences(folder: Path, conda_records: list[Path]) -> None:
    """Each part's own licence files, and a list of the parts."""
    licences, parts = folder / "licences", []

    def add(name: str, version: str, licence: str, files: list[Path]) -> None:
        parts.append(f"{name} {version}: {licence}\n")
        if files:
            text = b"\r\n\r\n".join(file.read_bytes() for file in sorted(files))
            (licences / f"{name}.txt").write_bytes(text)

    licences.mkdir()
    for file in conda_records:
        record = json.loads(file.read_text("utf-8"))
        texts = Path(record["extracted_package_dir"], "info", "licenses").rglob("*")
        add(record["name"], record["version"], record["license"], [text for text in texts if text.is_file()])
    for info in (folder / "python" / SITE).glob("*.dist-info"):
        about = message_from_string((info / "METADATA").read_text("utf-8"))
        classified = [c.split(" :: ")[-1] for c in about.get_all("Classifier", []) if c.startswith("License")]
        named = (
            about["License-Expression"]
            or ", ".join(classified)
            or about["License"]
            or "see its own file, if it has one"
        )
        words = ("LICEN", "COPYING", "NOTICE")
        texts = (f for f in info.rglob("*") if any(w in str(f.relative_to(info)).upper() for w in words))
        add(about["Name"], about["Version"], named.splitlines()[0], [f for f in texts if f.is_file()])
    (licences / "ALL PARTS.txt").write_text("".join(sorted(parts, key=str.lower)), "utf-8", newline="\r\n")


def build(out: Path, scratch: Path) -> Path:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    folder = scratch / f"antseg-{version}"
    print("Fetching Python...", flush=True)
    tools = conda(scratch / "tools", f"python={PYTHON}", "uv", "distlib")
    windows = conda(scratch / "windows", "--platform", "win-64", f"python={PYTHON}")
    add_python(folder / "python", windows)
    print("Adding antseg and its libraries...", flush=True)
    add_packages(folder / "python", tools, scratch / "wheels")
    add_launchers(folder, next(tools.glob("**/site-packages/distlib/t64.exe")))
    left_out = ("ca-certificates-", "packaging-", "pip-", "setuptools-", "tk-", "tzdata-", "wheel-")
    records = [file for file in windows.glob("conda-meta/*.json") if not file.name.startswith(left_out)]
    add_licences(folder, [*records, *tools.glob("conda-meta/distlib-*.json")])
    print("Zipping...", flush=True)
    made = shutil.make_archive(f"{folder}-windows", "zip", scratch, folder.name)
    out.mkdir(parents=True, exist_ok=True)
    return Path(shutil.move(made, out / Path(made).name))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build the Windows zip.")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist")
    out = parser.parse_args().out
    if not shutil.which("micromamba"):
        sys.exit("The build needs micromamba on the PATH: see docs/install.md.")
    with tempfile.TemporaryDirectory() as scratch:
        made = build(out, Path(scratch))
    print(f"Wrote {made} ({made.stat().st_size / 1e6:.0f} MB).")

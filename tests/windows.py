"""Unzip the Windows zip under Wine, use it as an analyst would, and run the tests with its Python.

    python -m tests.windows ZIP [--only use|tests] [-- options of pytest]

Wine is not Windows itself. The browser is this machine's own Chromium.
"""

import argparse
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
import zipfile
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pandas as pd
import sqlalchemy as sa

from portable.build import PYTHON
from support import browser
from support.servers import free_port, start_postgresql
from support.wine import windows
from tests.dashboards.app.pointer import downloaded
from tests.etl.ledger.branches import GOLDEN, golden_answer, golden_tables, load, written_answer
from tests.places import ROOT


def unzip(wine, file):
    with zipfile.ZipFile(file) as archive:
        # Explorer unzips no path beyond 260 characters, and the user's own folders need their share.
        assert max(map(len, archive.namelist())) < 160
        archive.extractall(wine.drive / "客户 分析 (新)")
    (folder,) = (wine.drive / "客户 分析 (新)").iterdir()
    return folder


@contextmanager
def double_click(wine, chromium, launcher):
    port, started = free_port(), time.monotonic()
    process = wine.start("cmd", "/c", "call", launcher, "--port", port, cwd=launcher.parent)
    url, said = f"http://127.0.0.1:{port}", ""
    try:
        while url not in said:
            line = process.stdout.readline()
            assert line, said
            said += line
        with browser.open_page(chromium, url, "zh-CN") as page:
            print(f"{launcher.name}: the first page after {time.monotonic() - started:.0f} s", flush=True)
            try:
                yield page
            except Exception:
                print(page.inner_text("body"))
                raise
            assert all(asked.startswith((url, "blob:", "data:")) for asked in page.requests)
    finally:
        wine.stop()
        said += process.communicate()[0]
        wine.boot()
    assert "Traceback" not in said, said


def upload_and_run(page, desk):
    page.get_by_role("button", name="导入数据").click()
    page.locator("input[type=file]").set_input_files(sorted((GOLDEN / "tables").iterdir()))
    page.get_by_role("button", name="读取").click()
    page.locator(".st-key-start button").click()
    page.get_by_role("button", name="查看总览").click(timeout=600_000)
    browser.settle(page, "总览")
    downloaded(page, "workbook").save_as(desk / "下载.xlsx")
    assert_commission_in(desk / "下载.xlsx")


def assert_commission_in(workbook):
    cells = {cell for sheet in openpyxl.load_workbook(workbook) for row in sheet.values for cell in row}
    assert round(pd.read_csv(GOLDEN / "khxfzl.csv")["jjgx"].sum(), 2) in cells


def read_databases(wine, antseg):
    share = wine.drive.parent / "dosdevices/unc/localhost/共享"  # Wine's way to make a folder a share
    share.mkdir(parents=True)
    load(golden_tables(), f"sqlite:///{share / '柜台.db'}")
    server, password = start_postgresql(), "p@ss/w%40rd&"
    reader = sa.make_url(server.reader(load(golden_tables(), server.new_database())))
    server.run(f"ALTER USER {reader.username} PASSWORD '{password}'")
    url = str(reader).replace("***", "${COUNTER_PASSWORD}")
    for number, source in enumerate([r"\\localhost\共享\柜台.db", url]):
        out = wine.profile / f"khxfzl{number}.csv"
        wine.call(antseg, "etl", source, "--out", out, COUNTER_PASSWORD=password)
        assert written_answer(out) == golden_answer()


def use(wine, folder):
    as_unzipped, desk = set(folder.rglob("*")), wine.profile
    with browser.chromium() as chromium:
        with double_click(wine, chromium, folder / "看板 Dashboard.cmd") as page:
            upload_and_run(page, desk)
        with double_click(wine, chromium, folder / "演示 Demo.cmd") as page:
            assert "小额散户" in page.inner_text("body")

    # A scheduled task starts in another folder, perhaps on a PC that has a Python of its own.
    elsewhere = {"cwd": wine.drive / "windows/system32", "PYTHONHOME": r"C:\Python27"}
    assert "已写入" in wine.call(folder / "antseg.exe", "report", "--out", desk / "月 报.xlsx", **elsewhere)
    assert_commission_in(desk / "月 报.xlsx")
    read_databases(wine, folder / "antseg.exe")
    compiled = ", ".join(file.stem for file in folder.glob("python/DLLs/*.pyd"))
    wine.call(folder / "python/python.exe", "-c", f"import oracledb, pymysql, pyodbc, {compiled}")
    assert set(folder.rglob("*")) == as_unzipped, "the program's folder was written to"
    print("The zip works under Wine.", flush=True)


def add_pytest(wine, folder):
    """Turn the zip's Python into one that runs the checkout's tests."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras, not_needed = project["optional-dependencies"], ("antseg", "import-linter", "mypy", "ruff")
    wanted = [name for name in extras["test"] if not name.startswith(not_needed)]
    testing = wine.drive / "testing"  # pytest's workers cannot start from a Chinese path
    pip = [sys.executable, "-m", "pip", "install", "-qq", "--no-compile", "-c", ROOT / "constraints.txt"]
    pip += ["--platform", "win_amd64", "--python-version", PYTHON, "--target", testing]
    subprocess.run([*pip, "--only-binary", ":all:", *wanted, "colorama"], check=True)
    subprocess.run([*pip, "--no-deps", *extras["methods"]], check=True)
    # Wine 8 lacks CopyFile2, without which shutil copies as it does elsewhere. Only the tests copy files.
    lines = f"{wine.path(testing)}\nimport _winapi; vars(_winapi).pop('CopyFile2', None)\n"
    (folder / "python/Lib/site-packages/testing.pth").write_text(lines)
    next(folder.glob("python/*._pth")).unlink()  # or the tests' subprocesses would ignore PYTHONPATH


def run_tests(wine, folder, options):
    # A copy, so that Windows's compiled files do not mix with this machine's.
    left_out = shutil.ignore_patterns(".*", "dist", "__pycache__", "antseg-home", "antseg-demo")
    checkout = shutil.copytree(ROOT, wine.drive.parents[1] / "checkout", ignore=left_out)
    command = folder / "python/python.exe", "-m", "pytest", "-q", "-m", "not server and not browser"
    where = {"cwd": checkout, "PYTHONPATH": wine.path(checkout)}
    side_by_side = "-n", "auto", "--dist", "worksteal"
    process = wine.start(*command, *side_by_side, "-p", "no:cacheprovider", *options, **where)
    for line in process.stdout:
        print(line, end="")
    return abs(process.wait())


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("zip", type=Path)
    parser.add_argument("--only", choices=["use", "tests"])
    parser.add_argument("pytest", nargs="*")
    options = parser.parse_intermixed_args()
    sys.stdout.reconfigure(line_buffering=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a timeout also stops Wine
    with tempfile.TemporaryDirectory() as scratch, windows(Path(scratch)) as wine:
        folder = unzip(wine, options.zip)
        if options.only != "tests":
            use(wine, folder)
        if options.only != "use":
            add_pytest(wine, folder)
            sys.exit(run_tests(wine, folder, options.pytest))

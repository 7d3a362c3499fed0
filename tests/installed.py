"""Install antseg away from the checkout, as docs/install.md says, and use it there.

    python -m tests.installed [--python EXECUTABLE] [--git]

The folder is read-only and has Chinese and a space in its name, and the console is GBK. For Linux.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from support import browser

ROOT = Path(__file__).parents[1]


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, **options)
    assert done.returncode == 0, (command, done.stdout[-2000:], done.stderr[-4000:].decode(errors="replace"))
    return done.stdout


def install(python, folder, from_git):
    call(python, "-m", "venv", folder)
    pip, wheels = (folder / "bin/python", "-m", "pip"), folder.parent / "wheels"
    if from_git:
        call(*pip, "install", f"git+{ROOT.as_uri()}")
    else:
        call(*pip, "wheel", "-c", ROOT / "constraints.txt", "--wheel-dir", wheels, ROOT)
        call(*pip, "install", "--no-index", "--find-links", wheels, "antseg")
    call("chmod", "-R", "a-w", folder)


def use(folder, desk):
    environment = {"PYTHONIOENCODING": "gbk", "XDG_CACHE_HOME": str(desk / "cache"), "PYTHONPATH": ""}
    # Root ignores permissions until it gives up its capabilities.
    plain_user = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []

    def antseg(*arguments):
        command = *plain_user, folder / "bin/antseg", *arguments
        return call(*command, cwd=desk, env=os.environ | environment).decode("gbk")

    home = "--home", desk / "演示 数据"
    assert "小额散户" in antseg("demo", "--customers", 1000, "--no-dashboard", "--lang", "zh", *home)
    assert "Small retail" in antseg("run", "simulated", "--refit", "--lang", "en", *home)
    antseg("report", "--lang", "en", "--out", "月 报.xlsx", *home)
    assert (desk / "月 报.xlsx").stat().st_size
    assert list(desk.glob("cache/**/*.nbi")), "the compiled kernels were not cached"
    assert not list(folder.glob("**/*.nbi")), "the install folder was written to"

    with browser.chromium() as chromium, mock.patch("sys.executable", str(folder / "bin/python")):  # noqa: SIM117
        with browser.serving(home[1], cwd=desk, env=environment) as server:
            for locale, words in (("zh-CN", "小额散户"), ("en-US", "Small retail")):
                with browser.open_page(chromium, server.url, locale) as page:
                    assert words in page.inner_text("body")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--git", action="store_true", help="from the last commit, with the newest libraries")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, desk = Path(scratch, "安装 目录"), Path(scratch, "我的 桌面")
        desk.mkdir()
        install(options.python, folder, options.git)
        use(folder, desk)
    print("The installed copy works.")

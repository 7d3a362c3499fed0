"""Settings past a stated limit. Files past one are in tests/etl/files."""

import subprocess
import sys

import pytest

from tests.books import book

CAPPED = """
import resource, sys
from antseg.cli import main

def cluster(*options):
    sys.argv[1:] = ["cluster", file, *options]
    try:
        main()
    except SystemExit as stop:
        return stop.code

file = sys.argv[1]
assert not cluster("--method", "gcbp") and not cluster("--method", "lf")
in_use = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (in_use + 300 * 2**20,) * 2)
assert cluster("--segments", "1000000000")
for method in ("gcbp", "lf"):
    assert cluster("--method", method, "--param", "grid_side=1000000")
"""


@pytest.mark.large
@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_too_many_segments_or_too_large_a_grid_is_refused_under_a_memory_cap(tmp_path):
    book().iloc[::5].to_csv(tmp_path / "book.csv", index=False)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, tmp_path / "book.csv"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    segments, *grids = done.stderr.splitlines()[-3:]
    assert "from 2 to 100" in segments
    assert all("grid" in line and "2000" in line.replace(",", "") for line in grids), grids

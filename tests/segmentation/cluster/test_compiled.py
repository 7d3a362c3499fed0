import os
import shutil
import subprocess
import sys

import numba
import pytest

from segmentation.cluster.combined import cluster, needs_compiling
from segmentation.cluster.kernels import compiled
from segmentation.cluster.kernels.compiled import in_parallel

INNER = """
from compiled import helper
@helper
def answer():
    return {}
"""
OUTER = """
from inner import answer
from compiled import kernel
@kernel
def ask():
    return answer()
"""
ASK = """
from outer import ask
from compiled import is_cached
print(is_cached(ask), ask())
"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"


def python(code, folder=None, **variables):
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A package in a Chinese path that takes no cache, with a kernel whose helper is in another file."""
    package = tmp_path / "程序 文件" / "package"
    package.mkdir(parents=True)
    shutil.copy(compiled.__file__, package)
    (package / "inner.py").write_text(INNER.format(1))
    (package / "outer.py").write_text(OUTER)
    (package / "__pycache__").touch()  # a file in the folder's place stops even an administrator
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "缓存"))
    return package


@pytest.mark.large
def test_a_kernel_is_cached_until_a_helper_in_another_file_changes(installed):
    assert [python(ASK, installed), python(ASK, installed)] == ["False 1", "True 1"]
    (installed / "inner.py").write_text(INNER.format(2))
    assert python(ASK, installed) == "False 2"


@pytest.mark.large
@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME moves the user's cache only on Linux")
def test_the_users_cache_folder_is_the_default_and_may_be_full_or_closed(installed, tmp_path):
    home = {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(tmp_path / "用户")}
    assert python(FULL_DISK + ASK, installed, **home) == "False 1"
    assert [python(ASK, installed, **home), python(ASK, installed, **home)] == ["False 1", "True 1"]
    assert list(tmp_path.glob("用户/antseg/**/*.nbi"))
    assert python(ASK, installed, NUMBA_CACHE_DIR=str(installed / "__pycache__")) == "False 1"


def test_other_libraries_kernels_keep_their_own_cache_folder():
    assert os.environ.get("NUMBA_CACHE_DIR", "") == numba.config.CACHE_DIR


@pytest.mark.large
def test_a_warm_fit_compiles_nothing_and_imports_no_scikit_learn():
    cluster([[i, i % 7] for i in range(2_000)])
    assert not needs_compiling()
    code = """
import sys
from segmentation.cluster.combined import cluster, needs_compiling
print(needs_compiling(), len(cluster([[i, i % 7] for i in range(2_000)]).centres), "sklearn" in sys.modules)
"""
    assert python(code) == "False 5 False"


def test_in_parallel_keeps_order_when_nested_and_passes_errors_on():
    products = in_parallel(lambda i: in_parallel(lambda j: i * j, range(4)), range(6))
    assert products == [[i * j for j in range(4)] for i in range(6)]
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda i: 1 / i, [3, 2, 1, 0])

import os
import subprocess
import sys

import pytest

from segmentation.cluster.combined import cluster, needs_compiling
from segmentation.cluster.kernels.compiled import in_parallel

INNER = """
from segmentation.cluster.kernels.compiled import helper
@helper
def answer():
    return {}
"""
OUTER = """
from inner import answer
from segmentation.cluster.kernels.compiled import kernel
@kernel
def ask():
    return answer()
"""
ASK = """
from outer import ask
from segmentation.cluster.kernels.compiled import is_cached
print(is_cached(ask), ask())
"""


def python(code, folder=None, **variables):
    inherited = {
        name: value for name, value in os.environ.items() if not (folder and name == "NUMBA_CACHE_DIR")
    }
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(command, cwd=folder, env=inherited | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture
def installed(tmp_path):
    (tmp_path / "inner.py").write_text(INNER.format(1))
    (tmp_path / "outer.py").write_text(OUTER)
    return tmp_path


def test_a_kernel_is_cached_until_a_helper_in_another_file_changes(installed):
    assert [python(ASK, installed), python(ASK, installed)] == ["False 1", "True 1"]
    (installed / "inner.py").write_text(INNER.format(2))
    assert python(ASK, installed) == "False 2"


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME moves the user's cache only on Linux")
def test_an_install_folder_that_takes_no_cache(installed):
    (installed / "__pycache__").touch()  # a file in the folder's place stops even an administrator
    home = {"XDG_CACHE_HOME": str(installed / "home")}
    assert [python(ASK, installed, **home), python(ASK, installed, **home)] == ["False 1", "True 1"]
    assert python(ASK, installed, XDG_CACHE_HOME=str(installed / "__pycache__")) == "False 1"


def test_a_warm_fit_imports_neither_scikit_learn_nor_scipys_linear_algebra():
    cluster([[i, i % 7] for i in range(2_000)])
    assert not needs_compiling()
    code = """
import sys
from segmentation.cluster.combined import cluster, needs_compiling
print(needs_compiling(), len(cluster([[i, i % 7] for i in range(2_000)]).centres))
print({"sklearn", "scipy.linalg"} & set(sys.modules))
"""
    assert python(code).splitlines() == ["False 5", "set()"]


def test_in_parallel_keeps_order_when_nested_and_passes_errors_on():
    products = in_parallel(lambda i: in_parallel(lambda j: i * j, range(4)), range(6))
    assert products == [[i * j for j in range(4)] for i in range(6)]
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda i: 1 / i, [3, 2, 1, 0])

import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

import bootstrap


@pytest.mark.large
def test_the_environment_finds_a_checkout_with_a_chinese_path(tmp_path, monkeypatch):
    root = tmp_path.resolve() / "客户 细分表"
    environment = root / ".venv"
    python = environment / bootstrap.PYTHON.relative_to(bootstrap.ENVIRONMENT)
    venv.create(environment)
    (root / "checked_out.py").touch()
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
    link = packages / "_editable_impl_antseg.pth"
    link.write_text(str(root), "utf-8")
    monkeypatch.setattr(bootstrap, "ROOT", root)
    monkeypatch.setattr(bootstrap, "ENVIRONMENT", environment)

    bootstrap.link_by_relative_path()

    assert link.read_bytes().isascii()
    subprocess.run([python, "-I", "-c", "import checked_out"], check=True)

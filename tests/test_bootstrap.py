import venv

import bootstrap


def test_an_environment_of_another_python_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(bootstrap, "ENVIRONMENT", tmp_path)
    assert not bootstrap.is_of_another_python()
    venv.create(tmp_path)
    assert not bootstrap.is_of_another_python()
    (tmp_path / "pyvenv.cfg").write_text("home = /usr/bin\nversion = 3.11.7\n")
    assert bootstrap.is_of_another_python()

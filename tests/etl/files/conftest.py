import pytest

from etl.files.frames import read_table


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def read(saved):
    return lambda *arguments, **options: read_table(saved(*arguments, **options))

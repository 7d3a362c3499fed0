"""Every file of a source is listed, whatever it is packed in."""

import gzip
import io
import sys

import pandas as pd
import pytest

from etl.files import folder
from etl.files.folder import list_files
from etl.files.formats import open_sheets, tab_names
from segmentation.text import UserError
from tests.etl.files.samples import CLEAN, FEES, HEADER, csv, dbf, fees_in, html, xlsx, xml, zipped

TABLE = [HEADER, *FEES]


def test_what_is_listed(saved, tmp_path):
    passed_over = [".git/a.csv", "~$a.xlsx", "_SUCCESS", "Thumbs.db", "a.CDX", "a.cpg"]
    for name in ["a.dbf", "沈阳/旧/b.csv.gz", "c.rar", "d.20041231", "e.pdf", "f.cpg", *passed_over]:
        saved("", name)
    members = zipped({"x/": "", "x/NNNN.csv": "", "__MACOSX/x/._NNNN.csv": ""})
    saved(members.replace(b"NNNN", "持仓".encode("gbk")), "g.zip")
    assert [(file.name, file.stem, file.is_table) for file in list_files(tmp_path)] == [
        ("a.dbf", "a", True),
        ("c.rar", "c", True),
        ("d.20041231", "d.20041231", True),
        ("e.pdf", "e", False),
        ("f.cpg", "f.cpg", True),
        ("g.zip/x/持仓.csv", "g.zip/x/持仓", True),
        ("沈阳/旧/b.csv.gz", "沈阳/旧/b", True),
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs an administrator there")
def test_links_do_not_loop(saved, tmp_path):
    saved("", "source/sub/a.csv")
    saved("", "beside.csv")
    (tmp_path / "source/sub/up").symlink_to(tmp_path)
    (tmp_path / "source/again").symlink_to(tmp_path / "source/sub")
    assert [file.name for file in list_files(tmp_path / "source")] == ["sub/a.csv"]


def parquet(rows):
    pd.DataFrame(rows[1:], columns=rows[0]).to_parquet(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("write", [csv, html, xml, xlsx, dbf, parquet])
def test_any_format_may_be_packed(saved, tmp_path, write):
    content, name = write(TABLE), f"fees.{write.__name__}"
    content = content if isinstance(content, bytes) else content.encode()
    saved(content, name)
    saved(gzip.compress(content), f"{name}.GZ")
    saved(zipped({name: content, f"{name}.gz": gzip.compress(content)}), "all.zip")
    files = list_files(tmp_path)
    assert [fees_in(file) for file in files] == [CLEAN] * 4
    assert [tab_names(file) for file in files] == [["Sheet1"] * (write in (xml, xlsx))] * 4
    assert len({file.digest() for file in files}) == 1
    assert len(list(tmp_path.iterdir())) == 3


def test_a_change_shows_in_the_digest(saved, tmp_path):
    def marks(content):
        saved(dbf(TABLE), "a.dbf")
        saved(content, "a.cpg")
        saved(zipped({"a.csv": content}), "b.zip")
        return [file.digest() for file in list_files(tmp_path)]

    assert not set(marks("GBK")) & set(marks("UTF-8"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.rar", b"Rar!\x1a\x07", "Unpack it"),
        ("a.csv", b"7z\xbc\xaf\x27\x1c", "Unpack it"),
        ("a.zip", zipped({"b.zip": zipped({"c.csv": "a,b"})}), "b.zip.*Unpack it"),
        ("a.zip", zipped({"b.csv": "a,b"})[:-9], "Unpack it"),
        ("a.csv.gz", gzip.compress(csv(TABLE).encode())[:-9], "damaged"),
        ("a.csv.gz", b"a,b\n", "damaged"),
    ],
    ids=range(6),
)
def test_an_archive_that_cannot_be_read_says_what_to_do(saved, name, content, message):
    (file,) = list_files(saved(content, name))
    with pytest.raises(UserError, match=message):
        open_sheets(file)


def test_limits_apply_to_what_is_unpacked(saved, monkeypatch):
    monkeypatch.setattr(folder, "MAX_WHOLE_BYTES", 10**6)
    with pytest.raises(UserError, match="limit of 1 MB"):
        open_sheets(saved(gzip.compress(b"PK\x03\x04" + bytes(10**6)), "a.xlsx.gz"))

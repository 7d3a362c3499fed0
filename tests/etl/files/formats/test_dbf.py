import struct

import pytest

from segmentation.text import UserError
from tests.etl.files.samples import CLEAN, FEES, HEADER, dbf, fees_in


def test_only_a_record_marked_as_deleted_is_left_out(saved):
    content = dbf([HEADER, FEES[5], *FEES], flags=b"*\0 \0")
    assert fees_in(saved(content, "t.DBF")) == CLEAN
    assert fees_in(saved(content[:4] + bytes(4) + content[8:], "t.DBF")) == CLEAN  # its count was never set
    for damaged in (content[:-40], content.replace(b"*", b"7"), content.replace(b"*", b"\x1a")):
        with pytest.raises(UserError, match="damaged"):
            fees_in(saved(damaged, "t.DBF"))


@pytest.mark.parametrize(("encoding", "cut"), [("gbk", "A沈阳第一"), ("utf-8", "A沈阳第")])
def test_words_need_no_setting_and_may_be_cut_by_their_field(read, encoding, cut):
    rows = [["号", "名"], ["1", "A沈阳第一营业部"], ["2", "张三"]]
    assert read(dbf(rows, encoding=encoding, size=10 + (encoding != "gbk")), "t.dbf").名.tolist() == [
        cut,
        "张三",
    ]


def test_a_cpg_file_names_the_encoding(read, saved):
    saved("936", "t.cpg")
    assert read(dbf([["a", "b"], ["1", "郑伟"]]), "t.dbf").b.tolist() == ["郑伟"]


def test_types(read):
    row = ["*" * 10, struct.pack("<i", -7), struct.pack("<q", 12345), struct.pack("<ii", 2453007, 9), b"T"]
    frame = read(dbf([list("nictl"), row], kinds=b"NIYTL"), "t.dbf")
    assert frame.values.tolist() == [["*" * 10, "-7", "1.2345", "2004-01-02", "T"]]


def test_memos(read, saved):
    content = dbf([["a", "m"], ["1", "8"], ["2", ""]], kinds=b"CM")
    with pytest.raises(UserError, match=r"\.fpt"):
        read(content, "t.dbf")
    saved(struct.pack(">6xH504xII", 64, 1, 8) + "银行转存".encode("gbk"), "t.FPT")
    assert read(content, "t.dbf").m.tolist() == ["银行转存", ""]

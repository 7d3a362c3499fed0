"""Text comes out right, or the message names the setting."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.files.encoding import encoding_of
from etl.files.frames import read_table
from segmentation.text import UserError
from tests.etl.files.samples import CLEAN, FEES, HEADER, csv, dbf, fees_in, html, xml

NAMES = st.text("郑谢鲁卢陆钱石史叶王张伟强平英萍小学一女", min_size=1, max_size=3)


@given(st.lists(NAMES, min_size=1, max_size=3), st.sampled_from(["gbk", "utf-8", "utf-8-sig", "utf-16"]))
def test_a_few_names_are_never_misread(names, encoding):
    text = "khh,khxm\n" + "".join(f"1,{name}\n" for name in names)
    try:
        assert text.encode(encoding).decode(encoding_of([text.encode(encoding)], "t", None)).endswith(text)
    except UserError as error:
        assert encoding == "gbk"
        assert 'encoding = "gb18030"' in str(error)


@pytest.mark.parametrize("write", [csv, html, xml, dbf])
def test_the_setting_settles_a_doubt(saved, write):
    path = saved(write([["khh", "khxm"], ["1", "郑伟"]]), f"t.{write.__name__}", "gbk")
    with pytest.raises(UserError, match=r"郑伟.*encoding ="):
        read_table(path)
    assert read_table(path, encoding="gbk").khxm.tolist() == ["郑伟"]


@pytest.mark.parametrize(
    "word", ["Café", "Émile", "Łódź", "¥1,234", "£5", "20°C", "Москва", "买入 卖出", "\xa0x"]
)
def test_utf8_needs_no_setting(read, word):
    assert read(f'a,b\n1,"{word}"\n').b.tolist() == [word.strip()]


@pytest.mark.parametrize(
    ("encoding", "word"), [("big5", "許功蓋"), ("cp1252", "Café"), ("utf-16-le", "张三")]
)
def test_other_encodings_by_the_setting(saved, encoding, word):
    assert read_table(saved(f"a,b\n1,{word}\n", encoding=encoding), encoding=encoding).b.tolist() == [word]


@pytest.mark.parametrize(
    ("written", "setting", "message"),
    [
        ("gbk", "utf-8", "row 2, is not text in UTF-8"),
        ("utf-8-sig", "gbk", "marked as UTF-8"),
        ("utf-16-le", None, "encoding ="),
    ],
)
def test_nothing_overrides_the_setting(saved, written, setting, message):
    with pytest.raises(UserError, match=message):
        read_table(saved("a,b\n1,张三\n", encoding=written), encoding=setting)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_character_cut_in_half_matters_only_where_it_is_read(saved, encoding):
    rows = [[*HEADER, "证券名称"], *([*row, f"测试股份{n}号"] for n, row in enumerate(FEES))]
    content = csv(rows).encode(encoding)
    path = saved(content.replace("12号".encode(encoding), "12号".encode(encoding)[:-1]))
    assert fees_in(path) == CLEAN
    with pytest.raises(UserError, match=r"row 14.*cut in half"):
        read_table(path)


def test_damaged_utf8_is_not_taken_for_gbk(read):
    with pytest.raises(UserError, match=r"row 4.*UTF-8"):
        read("a,b\n1,张三\n2,李四\n3,王".encode() + "五".encode()[:1] + b"\n")

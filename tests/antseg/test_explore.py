import re

import numpy as np
import pandas as pd
import pytest

from segmentation.cluster import measures
from segmentation.methods import METHODS
from segmentation.metrics import adjusted_rand
from tests.etl.files.samples import xlsx
from tests.places import ROOT
from tests.segmentation.methods.samples import answers


@pytest.fixture
def shoppers():
    """A few big spenders, many small ones, and some who only borrow."""
    rng = np.random.default_rng(0)
    kind = np.repeat([0, 1, 2], [30, 180, 90])
    spread = rng.lognormal(0, 0.15, (3, 300))
    return pd.DataFrame(
        {
            "card": [f"{number:06}" for number in rng.permutation(300)],
            "spend": (np.array([9000, 300, 0])[kind] * spread[0]).round(2),
            "visits": (np.array([120, 20, 0])[kind] * spread[1]).round().astype(int),
            "loans": (np.array([0, 0, 2000])[kind] * spread[2]).round(2),
            "town": rng.choice(["上海", "=1+1"], 300),
            "label": kind,
        }
    )


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="table.csv", **options):
        frame.to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return save


def read(path):
    return pd.read_csv(path, dtype={"card": str, "khh": str}, encoding="utf-8-sig")


def test_segments_are_described_in_the_tables_units(antseg, saved, shoppers, tmp_path):
    out = tmp_path / "out.csv"
    result = antseg("cluster", saved(shoppers), "--value", "SPEND", "--segments", 3, "--out", out)
    written = read(out)
    assert list(written) == [*shoppers, "segment"]
    assert written["card"].tolist() == shoppers["card"].tolist()
    assert written["segment"].tolist() == (shoppers["label"] + 1).tolist()  # the most valuable first

    big = shoppers[shoppers["label"] == 0]["spend"]
    assert f"Segment 1: 30 rows (10.0%), {big.sum() / shoppers['spend'].sum():.1%} of spend" in result.out
    assert f"very high spend ({big.median():,.0f})" in result.out
    assert "no spend (100% of them)" in result.out
    assert "Columns used: spend, visits, loans." in result.out
    assert "card (identifiers); town (text); label (existing labels)" in result.out
    assert "no empty cells" in result.out


def test_empty_cells_are_accounted_for_and_stay_empty(antseg, saved, shoppers, tmp_path):
    shoppers = shoppers.astype({"spend": object, "visits": object, "loans": object})
    shoppers.loc[[40, 41], "spend"] = ["", "NA"]
    shoppers.loc[50, ["spend", "visits", "loans"]] = ""
    result = antseg("cluster", saved(shoppers), "--out", tmp_path / "out.csv")
    median = shoppers["spend"].drop([40, 41, 50]).astype(float).median()
    assert f"count as their column's median: 2 in spend (as {median:.0f})" in result.out
    assert "get no segment: 1." in result.out
    written = read(tmp_path / "out.csv")
    assert written.index[written["segment"].isna()].tolist() == [50]
    assert written.index[written["spend"].isna()].tolist() == [40, 41, 50]


@pytest.mark.parametrize("method", ["gcbp-pcbp", "ward"])
def test_order_encoding_and_separator_change_nothing(antseg, saved, shoppers, method):
    plain = antseg("cluster", saved(shoppers), "--method", method)
    other = saved(shoppers.sample(frac=1, random_state=1), sep=";", decimal=",", encoding="gbk")
    assert plain.code == 0
    assert antseg("cluster", other, "--method", method).out == plain.out


def test_typed_formats_get_numbers_and_keep_identifiers(antseg, saved, shoppers, tmp_path):
    result = antseg("cluster", saved(shoppers.assign(segment="old")), "--out", tmp_path / "out.parquet")
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert written["spend"].tolist() == shoppers["spend"].tolist()
    assert written["card"].tolist() == shoppers["card"].tolist()
    assert set(written["segment_1"]) == {"old"}
    assert "segment_1" in result.out


def test_a_khxfzl_table_gets_the_segments_of_a_run(antseg, golden, tmp_path):
    source, options = golden / "khxfzl.csv", ["--segments", 3, "--out"]
    result = antseg("cluster", source, *options, tmp_path / "a.csv")
    assert antseg("run", source, "--home", tmp_path / "home", *options, tmp_path / "b.csv").code == 0
    both = read(tmp_path / "a.csv").merge(read(tmp_path / "b.csv"), on="khh")
    assert adjusted_rand(both["segment_x"], both["segment_y"]) == 1
    assert "of commission" in result.out


@pytest.mark.parametrize("options", [["rock"], ["cobweb"], ["k-medoids", "--metric", "mixed"]])
def test_a_table_of_categories(antseg, saved, tmp_path, options):
    words, truth = answers()
    result = antseg(
        "cluster", saved(words), "--segments", 3, "--out", tmp_path / "o.csv", "--method", *options
    )
    assert adjusted_rand(truth, read(tmp_path / "o.csv")["segment"]) > 0.95
    assert re.search(r"q\d is 甲 \(9\d% of them\)", result.out)
    assert "passed over" in result.out


def test_ranks_and_flags(antseg, saved, tmp_path):
    frame = pd.DataFrame({"grade": ["a", "b", "y", "z"] * 10, "vip": ["", "", "Y", "Y"] * 10})
    options = ["--method", "average", "--metric", "mixed", "--segments", 2, "--out", tmp_path / "o.csv"]
    antseg("cluster", saved(frame), *options, "--columns", "grade", "--ordinal", "grade=a,z,m,n,b,y")
    assert adjusted_rand([0, 1, 1, 0] * 10, read(tmp_path / "o.csv")["segment"]) == 1
    flagged = antseg("cluster", saved(frame), *options, "--flag", "vip=Y", "--segments", 3)
    assert "Segment 1: 20 rows (50.0%)\n    vip (100% of them)" in flagged.out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--columns", "spend,vists"], ["no column 'vists'", "visits"]),
        (["--columns", "spend，town"], ["town", "mixed", "k-medoids"]),
        (["--columns", "spend", "--method", "rock"], ["spend", "different values", "gcbp-pcbp"]),
        (["--value", "town"], ["town", "上海"]),
        (["--columns", "label"], ["only 3 distinct rows"]),
        (["--segments", "1"], ["from 2 to 100"]),
        (["--method", "ants"], ["ants", "km-antclust"]),
        (["--method", "lf", "--param", "speed=3"], ["speed", "max_speed"]),
        (["--method", "average", "--metric", "mixed", "--ordinal", "town=上海,北京"], ["row", "=1+1"]),
        (["--flag", "town"], ["COLUMN=VALUE"]),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(antseg, saved, shoppers, tmp_path, options, words):
    result = antseg("cluster", saved(shoppers), "--out", tmp_path / "out.csv", *options)
    assert result.code == 1
    assert all(word in result.err for word in words), result.err
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


@pytest.mark.parametrize("cell", ["12O.5", "1e300"])
def test_a_bad_amount_is_never_a_zero_or_a_gap(antseg, saved, shoppers, cell):
    shoppers["spend"] = shoppers["spend"].astype(str).mask(shoppers.index == 6, cell)
    result = antseg("cluster", saved(shoppers))
    assert result.code == 1
    assert all(word in result.err for word in ("table.csv", "spend", "row 8", cell))


def test_percentages_and_dashes(antseg, saved, shoppers, tmp_path):
    written = shoppers.assign(
        spend=[f"{value}%" for value in shoppers["spend"]],
        loans=shoppers["loans"].astype(object).replace(0, "-"),
    )
    written["visits"] = written["visits"].astype(object).mask(written.index == 6, "--")
    result = antseg("cluster", saved(written), "--out", tmp_path / "out.parquet")
    back = pd.read_parquet(tmp_path / "out.parquet")
    assert np.allclose(back["spend"].astype(float) * 100, shoppers["spend"])
    assert back["loans"].tolist() == shoppers["loans"].tolist()
    assert "A dash counts as 0 in loans" in result.out
    assert "median: 1 in visits" in result.out


def test_every_sheet_is_read_and_held_to_its_total(antseg, shoppers, tmp_path):
    header, rows = list(shoppers)[:4], shoppers.values[:, :4].tolist()
    total = ["合计", shoppers["spend"].sum(), shoppers["visits"].mean(), shoppers["loans"].sum()]
    path, out = tmp_path / "t.xlsx", tmp_path / "out.csv"
    path.write_bytes(xlsx([header, *rows[:100]], [header, *rows[100:], total], [["code", "word"], [1, "x"]]))
    assert (
        "Not read, because its columns differ: t.xlsx [Sheet3]" in antseg("cluster", path, "--out", out).out
    )
    assert read(out)["card"].tolist() == shoppers["card"].tolist()
    path.write_bytes(xlsx([header, *rows[1:], total]))
    assert "Rows may be lost" in antseg("cluster", path).err


def test_the_encoding_can_be_named(antseg, saved, shoppers, tmp_path):
    path, out = saved(shoppers.assign(town="郑伟"), encoding="gbk"), tmp_path / "out.csv"
    assert "--encoding" in antseg("cluster", path).err
    assert "no encoding 'gb'" in antseg("compare", path, "--encoding", "gb").err
    antseg("cluster", path, "--encoding", "gbk", "--out", out)
    assert set(read(out)["town"]) == {"郑伟"}


def test_the_input_is_not_written_over(antseg, saved, shoppers):
    path = saved(shoppers)
    before = path.read_bytes()
    assert antseg("cluster", path, "--out", path).code == 1
    assert path.read_bytes() == before


def test_a_table_without_rows_or_usable_columns(antseg, saved, shoppers):
    assert "no rows" in antseg("cluster", saved(shoppers[:0])).err
    assert "--method rock" in antseg("cluster", saved(shoppers[["card", "town"]])).err


def test_chinese(antseg, saved, shoppers):
    out = antseg("cluster", saved(shoppers), "--lang", "zh").out
    assert "第 1 群" in out
    assert "Segment" not in out
    out.encode("gbk")  # the console of a Chinese Windows can show all of it


def test_compare_scores_against_labels_and_outlives_a_failure(antseg, saved, shoppers, tmp_path):
    names = "gcbp-pcbp,rock,ward"
    result = antseg(
        "compare", saved(shoppers), "--labels", "label", "--methods", names, "--out", tmp_path / "o.csv"
    )
    figures = read(tmp_path / "o.csv").set_index("method")
    assert (
        figures.loc[["gcbp-pcbp", "ward"], ["segments", "ari", "f_measure"]].values.tolist()
        == [[3, 1, 1]] * 2
    )
    assert figures.loc["rock"].isna().all()
    assert result.code == 0
    assert "rock works on category" in result.out
    assert "spend, visits" in result.out.partition("say much the same")[0].splitlines()[-1]


def test_compare_chooses_methods_that_suit_the_columns(antseg, saved):
    words, truth = answers()
    result = antseg("compare", saved(words.assign(party=truth)), "--labels", "party")
    assert {"k-medoids", "rock", "cobweb"} <= {line.split(" ")[0] for line in result.out.splitlines()}
    assert "party (existing labels)" in result.out


def test_compare_fails_when_nothing_could_run(antseg, saved, shoppers):
    assert antseg("compare", saved(shoppers), "--methods", "k-means", "--metric", "cosine").code == 1
    assert (
        "cannot also take part"
        in antseg("compare", saved(shoppers), "--labels", "label", "--columns", "label").err
    )


def test_every_method_and_metric_is_listed_and_documented(antseg):
    listing = antseg("methods").out
    manual = (ROOT / "docs" / "methods.md").read_text(encoding="utf-8")
    for name in (*METHODS, *measures.NAMES):
        assert name in listing
        assert f"`{name}`" in manual
    assert "min_samples" in antseg("methods", "dbscan").out

"""Small changes that make a branch's tables look like a real export, and the forms that it may come in."""

import shutil

import pandas as pd

from tests.etl.ledger.branches import answer, golden_answer, load

SHENYANG = ("000006", "000007", "000008", "000011", "000015")  # the golden branch's second office
FORMS = ("folder", "zip", "workbook", "sqlite")


def named(tables, start):
    return [name for name in tables if name.startswith(start)]


def each(start, change):
    """A step that changes every table whose name starts so. All steps take the tables, and change them."""

    def step(tables):
        assert named(tables, start)
        tables.update({name: change(tables[name]) for name in named(tables, start)})

    return step


def headed(start, **headers):
    return each(start, lambda table: table.rename(columns=headers))


def given(start, **columns):
    return each(start, lambda table: table.assign(**columns))


def without(start, *columns):
    return each(start, lambda table: table.drop(columns=list(columns), errors="ignore"))


def only(start, condition):
    return each(start, lambda table: table[condition(table)])


def coded(start, column, codes):
    return given(start, **{column: lambda table: table[column].replace(codes)})


def added(name, *rows):
    return each(name, lambda t: pd.concat([t, pd.DataFrame([r.split(",") for r in rows], columns=t.columns)]))


def renamed(**names):
    return lambda tables: tables.update({new: tables.pop(old) for old, new in names.items()})


def dropped(*starts):
    return lambda tables: [tables.pop(name) for name in named(tables, starts)]


def copied(name, new, change=lambda table: table):
    return lambda tables: tables.update({new: change(tables[name].copy())})


def beside(name, header, *rows):
    return lambda tables: tables.update(
        {name: pd.DataFrame([r.split(",") for r in rows], columns=header.split(","))}
    )


def split(name, first, second, goes=lambda table: table.khh.isin(SHENYANG)):
    def step(tables):
        table = tables.pop(name)
        tables.update({first: table[~goes(table)], second: table[goes(table)]})

    return step


def where(column, value, then, otherwise=""):
    return lambda table: (table[column] == value).map({True: then, False: otherwise})


def worded(tables):
    """The journal has wordings for its codes, and there is no table of codes."""
    coded("zjbd", "zydm", dict(tables.pop("zydm").values))(tables)
    headed("zjbd", zydm="zymc")(tables)


def exported(tables, steps, place, form="folder"):
    for step in steps:
        step(tables)
    place.mkdir(exist_ok=True)
    if form == "sqlite":
        return load(tables, f"sqlite:///{place / 'counter.db'}", "text")
    if form == "workbook":
        with pd.ExcelWriter(place / "counter.xlsx") as workbook:
            for name, table in tables.items():
                table.to_excel(workbook, sheet_name=name, index=False)
        return place / "counter.xlsx"
    for name, table in tables.items():
        path = place / "tables" / f"{name}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(path, index=False)
    return (
        shutil.make_archive(place / "counter", "zip", place / "tables") if form == "zip" else place / "tables"
    )


def assert_golden(khxfzl):
    customers = khxfzl.customers
    assert answer(khxfzl) == golden_answer()
    assert list(customers.khh[customers.mdr]) == ["000004"]
    assert list(customers.khh[customers.closed]) == ["000007"]

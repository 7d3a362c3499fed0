"""The golden branch's fees, and the ways in which programs save a table."""

import io
import struct
import zipfile

import openpyxl

from etl.files import cells
from etl.files.formats import open_sheets
from etl.files.problems import Problems
from etl.files.sheet import header_key
from tests.places import ROOT

_LINES = (ROOT / "tests/data/golden/tables/khqsfy2004.csv").read_text(encoding="utf-8-sig").splitlines()
HEADER, *FEES = [line.split(",") for line in _LINES]
WANTED = ["khh", "rq", "yj"]
CLEAN = [[row[HEADER.index(name)] for name in WANTED] for row in FEES]


def total(rows, label="合计", at=0, decimals=2):
    row = [""] * len(HEADER)
    row[at], row[4] = label, f"{sum(float(row[4]) for row in rows):.{decimals}f}"
    return row


def fees_in(file, encoding=None):
    """What a ledger would get of three columns, from every sheet."""
    problems, rows = Problems(), []
    for sheet in open_sheets(file, known=frozenset(HEADER), encoding=encoding):
        positions = [list(map(header_key, sheet.headers)).index(name) for name in WANTED]
        for batch in sheet.batches(positions, problems, summed=positions[2:], money=positions[2:]):
            rows += map(
                list, zip(*(cells.as_text(column).to_pylist() for column in batch.columns), strict=True)
            )
    problems.stop_if_any()
    return rows


def csv(*tables):
    return "".join(",".join(row) + "\n" for rows in tables for row in rows)


def html(*tables):
    def table(rows):
        return "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)

    return "<html><body>" + "".join(f"<table>{table(rows)}</table>" for rows in tables)


def xml(*tables):
    def sheet(rows):
        return "".join(
            "<Row>" + "".join(f"<Cell><Data>{c}</Data></Cell>" for c in row) + "</Row>" for row in rows
        )

    space = "urn:schemas-microsoft-com:office:spreadsheet"
    sheets = "".join(
        f'<Worksheet ss:Name="Sheet{number}"><Table>{sheet(rows)}</Table></Worksheet>'
        for number, rows in enumerate(tables, start=1)
    )
    return f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">{sheets}</Workbook>'


def xlsx(*tables, tabs=(), hidden=()):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for at, rows in enumerate(tables):
        sheet = book.create_sheet(tabs[at] if tabs else f"Sheet{at + 1}")
        sheet.sheet_state = "hidden" if at in hidden else "visible"
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    book.save(content)
    return content.getvalue()


def dbf(rows, flags=b"", encoding="gb18030", kinds=b"", size=10):
    """Text is cut to the field's size, and bytes are stored as they are."""
    header, *records = rows
    sizes = [len(cell) if isinstance(cell, bytes) else size for cell in records[0]]
    fields = zip(header, kinds.ljust(len(header), b"C"), sizes, strict=True)
    described = b"".join(struct.pack("<11sB4xB15x", name.encode(encoding), *rest) for name, *rest in fields)
    body = b"".join(
        bytes([flag])
        + b"".join(c if isinstance(c, bytes) else c.encode(encoding).ljust(size)[:size] for c in row)
        for flag, row in zip(flags.ljust(len(records)), records, strict=True)
    )
    start = struct.pack("<B3BIHH20x", 3, 104, 1, 2, len(records), 33 + len(described), 1 + sum(sizes))
    return start + described + b"\r" + body + b"\x1a"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()

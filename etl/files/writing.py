"""Writing a data frame as CSV, xlsx or Parquet. Cells are formatted a column at a time, for speed."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl.files import cells
from etl.files.atomic import check_output, replacing

SHEET_ROWS = 1_048_576
CHUNK_ROWS = 50_000

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_CONTENT = "application/vnd.openxmlformats-officedocument.spreadsheetml"
# Cell styles 1 to 3: text, money and the header.
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">'
    '<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="4">'
    '<xf/><xf numFmtId="49" applyNumberFormat="1"/><xf numFmtId="4" applyNumberFormat="1"/>'
    '<xf numFmtId="49" fontId="1" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write the columns, not the index, in the format that the ending names. All of it or nothing."""
    path = Path(path)
    check_output(path)
    mixed = {name: "str" for name, kind in frame.dtypes.items() if pd.api.types.is_object_dtype(kind)}
    table = pa.Table.from_pandas(frame.astype(mixed), preserve_index=False).replace_schema_metadata()
    writer = {".csv": _csv, ".xlsx": _xlsx, ".parquet": _parquet}[path.suffix.lower()]
    with replacing(path) as temporary:
        writer(table, temporary)


def _parquet(table: pa.Table, path: Path) -> None:
    import pyarrow.parquet

    with path.open("wb") as file:
        pyarrow.parquet.write_table(table, file)


def _csv(table: pa.Table, path: Path) -> None:
    money = [_is_money(column) for column in table]
    with path.open("wb") as file:
        file.write("\ufeff".encode())  # without it Excel takes UTF-8 for GBK
        file.write(
            ",".join(_csv_text(pa.array(table.column_names, pa.string())).to_pylist()).encode() + b"\n"
        )
        for columns in _chunks(table):
            texts = [
                _figures(column, is_money) if _is_number(column) else _csv_text(cells.as_text(column))
                for column, is_money in zip(columns, money, strict=True)
            ]
            file.write(cells.byte_view(_joined(pc.binary_join_element_wise(*texts, ","), "\n")).data)


def _csv_text(text: pa.Array) -> pa.Array:
    """Quoted where it must be, with an apostrophe before whatever Excel would take for a formula."""
    if not np.isin(cells.byte_view(text), list(b"=+-@'\",\r\n")).any():
        return text
    risky = cells.matches(text, r"^\s*[-=+@]|^'[-=+@'\d]") & ~cells.matches(
        text, r"^[-+]?[\d.,]+([eE][-+]?\d+)?$"
    )
    text = pc.if_else(pa.array(risky), _joined("'", text), text)
    quoted = _joined('"', pc.replace_substring(text, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(text, '[",\r\n]'), quoted, text)


def _xlsx(table: pa.Table, path: Path) -> None:
    """openpyxl takes minutes over a million rows, and a plain sheet is little XML."""
    starts = range(0, max(len(table), 1), SHEET_ROWS - 1)
    numbers = range(1, len(starts) + 1)
    parts = {f"worksheets/sheet{number}.xml": "worksheet" for number in numbers} | {"styles.xml": "styles"}
    overrides = "".join(
        f'<Override PartName="/xl/{part}" ContentType="{_CONTENT}.{kind}+xml"/>'
        for part, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    tabs = "".join(f'<sheet name="Sheet{n}" sheetId="{n}" r:id="rId{n}"/>' for n in numbers)
    money = [_is_money(column) for column in table]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in {
            "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default '
            f'Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f"{overrides}</Types>",
            "_rels/.rels": _relationships({"xl/workbook.xml": "officeDocument"}),
            "xl/_rels/workbook.xml.rels": _relationships(parts),
            "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}"><sheets>{tabs}</sheets></workbook>',
            "xl/styles.xml": _STYLES,
        }.items():
            archive.writestr(name, _XML + content)
        for number, start in zip(numbers, starts, strict=True):
            with archive.open(f"xl/worksheets/sheet{number}.xml", "w") as sheet:
                for piece in _sheet(table.slice(start, SHEET_ROWS - 1), money):
                    sheet.write(piece)


def _relationships(parts: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATION}/{kind}" Target="{part}"/>'
        for number, (part, kind) in enumerate(parts.items(), start=1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def _sheet(table: pa.Table, money: list[bool]) -> Iterator[bytes | memoryview]:
    header = "".join(text_cells(pa.array(table.column_names, pa.string()), style=3).to_pylist())
    yield (
        f'{_XML}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0"><pane ySplit="1" '
        'topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>'
        f'<col min="1" max="{table.num_columns}" width="18" customWidth="1"/></cols>'
        f"<sheetData><row>{header}</row>"
    ).encode()
    for columns in _chunks(table):
        row = [
            _number_cells(column, is_money)
            if _is_number(column)
            else text_cells(cells.as_text(column), style=1)
            for column, is_money in zip(columns, money, strict=True)
        ]
        yield cells.byte_view(_joined("<row>", *row, "</row>")).data
    yield b"</sheetData></worksheet>"


def _number_cells(column: pa.Array, money: bool) -> pa.Array:
    figures = _figures(column, money)
    written = _joined('<c s="2"><v>' if money else "<c><v>", figures, "</v></c>")
    # Excel keeps 15 digits of a number and has no infinity.
    beyond = pc.greater_equal(pc.abs(column.cast(pa.float64(), safe=False)), 1e15).fill_null(False)
    if pc.any(beyond).as_py():
        written = pc.if_else(beyond, text_cells(figures, style=1), written)
    return pc.if_else(pc.equal(figures, ""), "<c/>", written)


def text_cells(text: pa.Array, style: int) -> pa.Array:
    if np.isin(cells.byte_view(text), [*range(32), *b"&<>_\xef"]).any():
        text = pc.replace_substring_regex(text, r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]", "")
        text = pc.replace_substring_regex(text, "_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1")
        for old, new in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\r", "&#13;")):
            text = pc.replace_substring(text, old, new)
    return _joined(f'<c t="inlineStr" s="{style}"><is><t>', text, "</t></is></c>")


def _chunks(table: pa.Table) -> Iterator[list[pa.Array]]:
    return (batch.columns for batch in table.to_batches(CHUNK_ROWS) if len(batch))


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _is_number(column: pa.Array) -> bool:
    return any(test(column.type) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean))


def _is_money(column: pa.ChunkedArray) -> bool:
    """Floats that are all whole fen. Other floats keep every digit."""
    if not pa.types.is_floating(column.type):
        return False
    values = column.drop_null().to_numpy()
    return bool((np.abs(values) < 1e13).all() and np.allclose(values.round(2), values, rtol=1e-13, atol=0))


def _figures(column: pa.Array, money: bool) -> pa.Array:
    if pa.types.is_boolean(column.type):
        column = column.cast(pa.int8())
    if money:
        fen = pc.round(pc.multiply(column.cast(pa.float64()), 100)).cast(pa.int64())
        column = fen.view(pa.decimal64(18, 2))
    return cells.as_text(column)

"""Where a simulated branch goes: a folder, a SQLite file or a database. Each gets all of it or none."""

import codecs
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import sqlalchemy as sa

from etl.connections import connect, reason_of
from etl.locations import BAD_URL, fit_to_show, kind_of, sqlite_file
from etl.simulation.exports import Batches
from segmentation.text import Text, UserError

PARAMETERS_A_STATEMENT = 999  # the most that every database accepts

OCCUPIED = Text(
    "{target} 已有内容。模拟数据不会覆盖或混入已有数据，请指定一个新的文件夹、文件或空数据库。",
    "{target} is already in use. Simulated tables never replace or join other data: "
    "name a new folder, a new file or an empty database.",
)
CURRENT_FOLDER = Text(
    "不能写入当前文件夹，请指定一个新的文件夹，如 branch。",
    "The current folder cannot be the target. Name a new one, such as branch.",
)
UNWRITABLE = Text("无法写入 {target}：{reason}。", "Cannot write to {target}: {reason}.")
PARQUET_NEEDS_FOLDER = Text(
    "Parquet 文件只能写入文件夹，不能写入数据库。", "Parquet files go into a folder, not into a database."
)


def write_tables(target: str, batches: Batches, parquet: bool) -> str:
    """Return the target as it may be shown: never with a password."""
    kind, shown = kind_of(target), fit_to_show(target)
    if kind == "spark":
        raise UserError(BAD_URL)
    if kind == "path":
        with _staged(Path(target)) as folder:
            _fill_folder(folder, batches, parquet)
    elif parquet:
        raise UserError(PARQUET_NEEDS_FOLDER)
    elif path := sqlite_file(target):
        with _staged(path) as file:
            _fill_database(str(file), batches, shown)
    else:
        _fill_database(target, batches, shown)
    return shown


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    """Yield a path beside `target`, and give it that name once it is whole."""
    path = target.expanduser().resolve()

    def refuse_if_in_use() -> None:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise UserError(OCCUPIED.format(target=target))

    try:
        refuse_if_in_use()
        if path == Path.cwd():  # it could not be swapped for the finished folder
            raise UserError(CURRENT_FOLDER)
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".simulating-", dir=path.parent) as staging:
            yield Path(staging, "branch")
            refuse_if_in_use()
            if path.is_dir():
                path.rmdir()
            Path(staging, "branch").rename(path)
    except OSError as error:
        raise UserError(UNWRITABLE.format(target=target, reason=error.strerror or error)) from None


def _by_table(batches: Batches) -> Iterator[tuple[str, pa.Schema, Iterator[pa.Table]]]:
    for name, group in groupby(batches, key=lambda batch: batch[0]):
        pieces = (rows for _, rows in group)
        first = next(pieces)
        yield name, first.schema, chain([first], pieces)


def _fill_folder(folder: Path, batches: Batches, parquet: bool) -> None:
    folder.mkdir()
    plain = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    for name, schema, pieces in _by_table(batches):
        with (folder / f"{name}.{'parquet' if parquet else 'csv'}").open("wb") as file:
            if parquet:
                writer = pyarrow.parquet.ParquetWriter(file, schema, store_decimal_as_integer=True)
            else:
                file.write(codecs.BOM_UTF8)  # without it Excel shows Chinese text garbled
                writer = pyarrow.csv.CSVWriter(file, schema, write_options=plain)
            with writer:
                for rows in pieces:
                    writer.write_table(rows)


def _fill_database(location: str, batches: Batches, shown: str) -> None:
    with connect(location) as connection:
        inspector = sa.inspect(connection)
        if inspector.get_table_names() or inspector.get_view_names():
            raise UserError(OCCUPIED.format(target=shown))
        try:
            _create_tables(connection, batches)
        except (sa.exc.SQLAlchemyError, connection.dialect.loaded_dbapi.Error) as error:
            reason = reason_of(error, connection.engine.url)
            raise UserError(UNWRITABLE.format(target=shown, reason=reason)) from None


def _create_tables(connection: sa.Connection, batches: Batches) -> None:
    created: list[sa.Table] = []
    try:
        for name, schema, pieces in _by_table(batches):
            columns = (sa.Column(field.name, _sql_type(field.type)) for field in schema)
            table = sa.Table(
                name, sa.MetaData(), *columns, mysql_charset="utf8mb4", mariadb_charset="utf8mb4"
            )
            table.create(connection)
            created.append(table)
            for rows in pieces:
                _insert(connection, name, rows)
        connection.commit()
    except BaseException:
        connection.invalidate()  # it may have stopped in the middle of a statement
        # MySQL and Oracle commit at each CREATE TABLE, so closing has not removed these.
        for table in created:
            table.drop(connection.engine, checkfirst=True)
        raise


def _sql_type(kind: pa.DataType) -> sa.types.TypeEngine:
    if pa.types.is_decimal(kind):
        return sa.Numeric(kind.precision, kind.scale)
    if pa.types.is_date(kind):
        return sa.Date()
    return sa.BigInteger() if pa.types.is_integer(kind) else sa.Unicode(20)


def _insert(connection: sa.Connection, name: str, rows: pa.Table) -> None:
    """PostgreSQL and SQLite have ways that are many times as fast as a row at a time."""
    if connection.dialect.driver == "psycopg":
        text = pa.BufferOutputStream()
        pyarrow.csv.write_csv(rows, text)
        with connection.connection.cursor().copy(f"COPY {name} FROM STDIN (FORMAT csv, HEADER)") as copy:
            copy.write(memoryview(text.getvalue()))
    elif connection.dialect.name == "sqlite":
        _insert_into_sqlite(connection, name, rows)
    elif len(rows):
        table = sa.table(name, *map(sa.column, rows.column_names))
        connection.execute(table.insert(), rows.to_pylist())


def _insert_into_sqlite(connection: sa.Connection, name: str, rows: pa.Table) -> None:
    width = rows.num_columns
    cells: list[object] = [None] * (len(rows) * width)
    for position, column in enumerate(rows.columns):
        if pa.types.is_decimal(column.type):
            values = column.cast(pa.float64()).to_numpy().round(column.type.scale)  # the cast is a bit off
        else:
            values = (column.cast(pa.string()) if pa.types.is_date(column.type) else column).to_numpy()
        cells[position::width] = values.tolist()
    step = PARAMETERS_A_STATEMENT // width * width
    row = f"({','.join('?' * width)})"
    for start in range(0, len(cells), step):
        some = tuple(cells[start : start + step])
        placeholders = ",".join([row] * (len(some) // width))
        connection.exec_driver_sql(f"INSERT INTO {name} VALUES {placeholders}", some)

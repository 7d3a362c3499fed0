"""Spark, through a master's URL or Spark Connect, over catalog tables or a folder of Parquet tables.

spark://master:7077?parquet=hdfs:///counter      sc://gateway:15002?database=counter
"""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

import numpy as np
import pyarrow as pa

from etl.files.problems import Problems, SourceFailed
from etl.files.sheet import BATCH_ROWS, Batch, Sheet
from etl.ledger.queries import Dialect
from etl.ledger.sources.inventory import SourceItem, database_items
from etl.ledger.sources.server import Server, Stored
from etl.locations import fit_to_show, without_secrets_of
from etl.settings import Settings
from segmentation.text import Text, UserError

NOT_INSTALLED = Text(
    "没有安装 Spark 支持。请安装 antseg[spark]。", "Spark support is not installed. Install antseg[spark]."
)
BAD_OPTION = Text(
    "Spark 地址的 ? 之后只能写 database=库名、parquet=文件夹或以 spark. 开头的配置项。",
    "After the ? of a Spark URL come only database=NAME, parquet=FOLDER, or settings that start with spark.",
)
FAILED = Text(
    "Spark（{name}）报错：{reason}。没有写入任何内容。请检查地址、Java 和集群的状态后重试。",
    "Spark at {name} failed: {reason}. Nothing was written. Check the address, Java and the cluster, "
    "and try again.",
)
CONFIGURATION = {
    "spark.sql.ansi.enabled": "false",  # a cell that cannot be cast becomes null, and is then reported
    "spark.sql.caseSensitive": "false",
}
_STORED: dict[str, Stored] = {
    **dict.fromkeys(["byte", "short", "integer", "long"], "integer"),
    **dict.fromkeys(["decimal", "double", "float"], "number"),
    **dict.fromkeys(["date", "timestamp", "timestamp_ntz"], "date"),
}


@contextmanager
def connect_to_spark(location: str, settings: Settings) -> Iterator[tuple[str, list[SourceItem], Server]]:
    address, _, query = location.partition("?")
    options = dict(parse_qsl(query))
    tables = {key: options.pop(key) for key in ("database", "parquet") if key in options}
    if not all(key.startswith("spark.") for key in options):
        raise UserError(BAD_OPTION)
    name = fit_to_show(location)
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # only Arrow is used here
    try:
        from pyspark.sql import SparkSession
    except ImportError:
        raise UserError(NOT_INSTALLED) from None

    with _explained(location):
        if address.startswith("sc://"):
            session = SparkSession.builder.remote(address).create()
            session.client.set_retry_policies([])  # by default it knocks on a closed port for ten minutes
        else:
            master = address.removeprefix("spark://") if address.startswith("spark://local[") else address
            quiet = {
                "spark.ui.enabled": "false",
                "spark.ui.showConsoleProgress": "false",
                "spark.log.level": "ERROR",
            }
            builder = SparkSession.builder.master(master.rstrip("/")).appName("antseg")
            session = builder.config(map={**quiet, **options}).getOrCreate()
    try:
        with _explained(location):
            for key, value in (CONFIGURATION | (options if address.startswith("sc://") else {})).items():
                session.conf.set(key, value)
            spark = Spark(session, location, settings, **tables)
        found = [
            database_items(table, partial(spark.sheets, table), settings) for table in sorted(spark.tables)
        ]
        yield name, [item for items in found for item in items], spark
    finally:
        with suppress(Exception):
            session.stop()


@contextmanager
def _explained(location: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # PySpark, Py4J and gRPC share no base class
        reason = " ".join(str(error).strip().splitlines()[:2]).rstrip(".")
        reason = without_secrets_of(location, reason)[:300]
        raise SourceFailed(FAILED.format(name=fit_to_show(location), reason=reason)) from None


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


class Spark(Server):
    dialect = Dialect(
        # In hex, because Spark reads both backslashes and ${...} inside quotes.
        text=lambda text: f"CAST(X'{text.encode().hex()}' AS STRING)",
        no_serial="CAST(NULL AS STRING)",
    )
    as_text = "CAST({} AS STRING)"
    without_padding = f"RTRIM({as_text})"
    matches = "{} RLIKE {pattern}"
    checksum = "CAST(HASH({}) AS BIGINT)"
    text_as_date = (
        "CAST(REGEXP_REPLACE(REPLACE({}, '/', '-'), '^([0-9]{{4}})([0-9][0-9])', '$1-$2-') AS DATE)"
    )

    def __init__(
        self,
        session: Any,
        location: str,
        settings: Settings,
        database: str = "",
        parquet: str = "",
    ) -> None:
        super().__init__(settings)
        self.session, self.location = session, location
        self._described: dict[str, tuple[str, list[Any]]] = {}
        if parquet:
            self.tables = self._parquet_tables(parquet)
        else:
            database = database or settings.ledger.database_schema or session.catalog.currentDatabase()
            prefix = ".".join(map(_quoted, database.split(".")))
            listed = session.sql(f"SHOW TABLES IN {prefix}").collect()
            self.tables = {row[1]: f"{prefix}.{_quoted(row[1])}" for row in listed if not row.isTemporary}
        self._is_parquet = bool(parquet)

    def _parquet_tables(self, folder: str) -> dict[str, str]:
        """Each file or subfolder is a table. Spark lists them, since it may be the only one that can."""
        reader = self.session.read.format("binaryFile").option("recursiveFileLookup", "true")
        inside = re.sub(r"^\w+:(//[^/]*)?", "", folder).strip("/")
        tables = {}
        for (path,) in reader.option("pathGlobFilter", "*.parquet").load(folder).select("path").collect():
            child = path.partition(f"/{inside}/".replace("//", "/"))[2].lstrip("/").partition("/")[0]
            tables[child.removesuffix(".parquet")] = f"{folder.rstrip('/')}/{child}"
        return tables

    def _fields(self, name: str) -> tuple[str, list[Any]]:
        if name not in self._described:
            with _explained(self.location):
                source = self.tables[name]
                frame = self.session.read.parquet(source) if self._is_parquet else self.session.table(source)
                # A view fixes the list of files, so every query sees the same ones.
                view = f"antseg_source_{len(self._described)}"
                frame.createOrReplaceTempView(view)
                self._described[name] = view, frame.schema.fields
        return self._described[name]

    def describe(self, name: str) -> tuple[str, list[tuple[str, Stored]]]:
        view, fields = self._fields(name)
        return view, [
            (_quoted(field.name), _STORED.get(field.dataType.typeName(), "text")) for field in fields
        ]

    def fetch(self, sql: str) -> pa.Table:
        with _explained(self.location):
            return self.session.sql(sql).toArrow()

    def sheets(self, name: str) -> list[Sheet]:
        def read(positions: Sequence[int], _: Problems) -> Iterator[Batch]:
            view, columns = self.describe(name)
            chosen = ", ".join(f"{columns[at][0]} AS c{at}" for at in positions)
            row = 1
            for batch in self.fetch(f"SELECT {chosen} FROM {view}").to_batches(BATCH_ROWS):
                yield Batch(np.arange(row, row + len(batch)), batch.columns)
                row += len(batch)

        return [Sheet(name, [field.name for field in self._fields(name)[1]], read)]

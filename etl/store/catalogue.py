"""The catalogue's tables, and opening it at the current format version."""

from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from segmentation.text import Text, UserError

# Oldest first. Each is the revision of one file in migrations/versions.
FORMATS = ("1", "2")

metadata = sa.MetaData()
models = sa.Table(
    "models",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("model", sa.Text, nullable=False),
)
runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("created", sa.Text, nullable=False),
    sa.Column("model_id", sa.Integer, sa.ForeignKey("models.id"), nullable=False),
    sa.Column("file", sa.Text, nullable=False),
    sa.Column("facts", sa.Text, nullable=False),
    sa.Column("checks", sa.Text, nullable=False),
    sa.Column("withdrawn", sa.Text),  # when, if it was
)
book = sa.Table(
    "book",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("facts", sa.Text, nullable=False),
    sa.Column("files", sa.Text, nullable=False),
)
# Only ever appended to, so that a past report can show the names of its day.
edits = sa.Table(
    "edits",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("after_run", sa.Integer, sa.ForeignKey("runs.id"), nullable=False),
    sa.Column("segment", sa.Integer, nullable=False),
    sa.Column("edit", sa.Text, nullable=False),
)
contacts = sa.Table(
    "contacts",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    *(
        sa.Column(name, sa.Text, nullable=False)
        for name in ("period", "khh", "result", "note", "author", "recorded")
    ),
    sa.Column("day", sa.Text),
)


def open_catalogue(path: Path) -> sa.Engine:
    if not path.exists():
        path.touch(0o600)  # its reconciliations name customers
    # Without a pool no handle outlives a query, so Windows lets the user move or restore the folder.
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        poolclass=sa.NullPool,
        connect_args={"timeout": 30, "isolation_level": None},
    )
    # The sqlite3 module would leave CREATE TABLE outside the transaction, and a killed migration half done.
    sa.event.listen(engine, "begin", _begin)
    with engine.connect() as connection:
        version = _version(connection)
    if version is not None and version not in FORMATS:
        raise UserError(
            Text(
                f"{path} 由更新版本的 antseg 写入（格式 {version}）。请升级 antseg；其中的内容未被改动。",
                f"{path} was written by a newer antseg (format {version}). "
                "Upgrade antseg; nothing was changed.",
            )
        )
    if version != FORMATS[-1]:
        _migrate(engine)
    return engine


def writer(engine: sa.Engine) -> sa.Engine:
    """The same catalogue, with transactions that wait for the write lock before they read."""
    return engine.execution_options(writes=True)


def _begin(connection: sa.Connection) -> None:
    if connection.get_execution_options().get("writes"):
        # A write-ahead log is unsafe on a network drive. Without one, readers wait only for the commit.
        with suppress(sa.exc.OperationalError):  # format 1 had one, which stays while another has it open
            connection.exec_driver_sql("PRAGMA journal_mode = DELETE")
        connection.exec_driver_sql("PRAGMA cache_spill = OFF")
        connection.exec_driver_sql("BEGIN IMMEDIATE")


def _version(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _migrate(engine: sa.Engine) -> None:
    from alembic.command import upgrade
    from alembic.config import Config

    with writer(engine).begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option(
            "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
        )
        upgrade(config, "head")

"""Which tables a database offers: those of one schema, and those that the settings name with another."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import sqlalchemy as sa

from etl.ledger.sources.names import tables_named
from etl.settings import IGNORE, Settings
from segmentation.text import Text, UserError

NOT_THERE = Text(
    "设置中 [tables] 的 {table} 写了“{name}”，但该用户看不到这样的表。请检查模式名、表名和该用户的权限。",
    'The settings give "{name}" for {table} under [tables], but this user sees no such table. '
    "Check the schema's name, the table's name and the user's rights.",
)

PARTITIONS = """SELECT relname FROM pg_class
JOIN pg_inherits ON inhrelid = pg_class.oid JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE nspname = :owner"""

# Each synonym, and whether it is seen to stand for a table or a view.
ORACLE_SYNONYMS = """SELECT synonym_name, CASE WHEN EXISTS (
    SELECT 1 FROM all_objects o
    WHERE o.owner = s.table_owner AND o.object_name = s.table_name AND o.object_type IN ('TABLE', 'VIEW')
) THEN 1 ELSE 0 END
FROM all_synonyms s WHERE s.owner = :owner"""
SQL_SERVER_SYNONYMS = """SELECT y.name,
    CASE WHEN CAST(OBJECTPROPERTYEX(y.object_id, 'BaseType') AS CHAR(2)) IN ('U', 'V') THEN 1 ELSE 0 END
FROM {database}sys.synonyms y JOIN {database}sys.schemas s ON s.schema_id = y.schema_id
WHERE s.name = :owner"""


class Place(NamedTuple):
    schema: str | None  # None for a public synonym, which Oracle finds only by its bare name
    table: str


def named_schemas(settings: Settings) -> set[str]:
    return {name.rpartition(".")[0] for _, name in _dotted_names(settings)}


def _dotted_names(settings: Settings) -> list[tuple[str, str]]:
    """Each of our tables with each name under [tables] that has a schema."""
    return [
        (table, name)
        for table, names in settings.tables.items()
        for name in ([names] if isinstance(names, str) else names)
        if "." in name.strip(".")
    ]


def find_tables(connection: sa.Connection, schema: str, settings: Settings) -> dict[str, Place]:
    """By the name that the settings and the reports use: SCHEMA.TABLE only where the settings say so."""

    def is_ours(name: str) -> bool:
        return bool(tables_named(name, settings, loosely=False))

    inspector = sa.inspect(connection)
    found = {}
    for other in _existing(inspector, named_schemas(settings)):
        for place in _places(inspector, connection, other, lambda _: True):
            if is_ours(name := f"{other}.{place.table}"):
                found[name] = place
    named = {(str(place.schema).casefold(), place.table) for place in found.values()}
    is_users_own = schema == inspector.default_schema_name
    for place in _places(inspector, connection, schema, is_ours, with_public=is_users_own):
        if (schema.casefold(), place.table) not in named:
            found[place.table] = place
    for table, name in _dotted_names(settings):
        alone = settings.model_copy(update={"tables": {table: name}})
        if table != IGNORE and not any(table in tables_named(own, alone, loosely=False) for own in found):
            raise UserError(NOT_THERE.format(table=table, name=name))
    return dict(sorted(found.items()))


def _existing(inspector: sa.Inspector, schemas: set[str]) -> list[str]:
    """As the database spells them. What is no schema may be part of a table's name, as in zjbd.2004."""
    if not schemas:
        return []
    wanted = {schema.casefold(): schema for schema in sorted(schemas)}
    found = [schema for schema in inspector.get_schema_names() if schema.casefold() in wanted]
    if inspector.dialect.name == "mssql":  # DATABASE.SCHEMA
        found += [schema for schema in wanted.values() if "." in schema]
    return found


def _places(
    inspector: sa.Inspector,
    connection: sa.Connection,
    schema: str,
    is_wanted: Callable[[str], bool],
    with_public: bool = False,
) -> list[Place]:
    """A synonym may stand for anything, or nothing, so a doubtful one is listed only if it `is_wanted`."""
    dialect = connection.dialect
    names = {*inspector.get_table_names(schema), *inspector.get_view_names(schema)}
    with suppress(NotImplementedError):
        names.update(inspector.get_materialized_view_names(schema))
    if dialect.name == "postgresql":  # a partition's rows are in its parent table already
        names -= set(connection.scalars(sa.text(PARTITIONS), {"owner": schema}))
    names.update(name for name, is_table in _synonyms(connection, schema) if is_table or is_wanted(name))
    places = [Place(schema, name) for name in names]
    if with_public and dialect.name == "oracle":
        public = {name for name, _ in _synonyms(connection, "PUBLIC") if is_wanted(name)}
        places += [Place(None, name) for name in public - names]
    return places


def _synonyms(connection: sa.Connection, schema: str) -> list[tuple[str, int]]:
    dialect = connection.dialect
    if dialect.name == "oracle":
        rows = connection.execute(sa.text(ORACLE_SYNONYMS), {"owner": dialect.denormalize_name(schema)})
        return [(dialect.normalize_name(name), is_table) for name, is_table in rows]
    if dialect.name == "mssql":
        database, _, owner = schema.rpartition(".")
        prefix = database and dialect.identifier_preparer.quote_identifier(database) + "."
        query = sa.text(SQL_SERVER_SYNONYMS.format(database=prefix.replace(":", r"\:")))
        return [(name, is_table) for name, is_table in connection.execute(query, {"owner": owner})]
    return []

"""Making a table's rows fit to be summed: customers' zeros, signs, units, and rows that files repeat."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from etl.files.problems import EXAMPLES, Problems
from etl.files.sheet import header_key
from etl.ledger import glossary
from etl.ledger.months.records import Tally
from etl.ledger.queries import Dialect, statement
from etl.ledger.schema import COLUMNS, SNAPSHOTS, TABLES, usual_headers
from etl.ledger.sources.engines import BOOKKEEPING, SEEN, Days, Engines
from etl.ledger.sources.parsing import place_of
from etl.ledger.sources.parts import TablePart
from etl.ledger.vocabulary import Vocabulary
from segmentation.text import Text

LISTED = 1_000  # rows of a long list that are kept
BONDS = "01 02 10 11 12 13 14 17 18 19 21 22 23 24 150 151 152 155 156 157 204"  # their codes begin so

RIVAL_SNAPSHOT = Text(
    "在同一天的另一个快照文件中数字不同。请只保留正确的文件；若这是信用账户的文件，请在文件名中写上“信用”。",
    "has other figures in another file for the same day. Keep only the right file. "
    "If this one is of margin accounts, put 信用 or margin in its name.",
)
RIVAL_ROW = Text(
    "的同一个{key}在另一个文件中内容不同。请只保留正确的文件；若这是信用账户的文件，请在文件名中写上“信用”。",
    "has a row with the same {key} and other contents in another file. Keep only the right file. "
    "If this one is of margin accounts, put 信用 or margin in its name.",
)


@dataclass
class StagedRows:
    """Some months of one table, few enough for one query."""

    table: str
    parts: list[TablePart]
    keys: list[str]
    days: Days
    relation: str = ""
    tallies: list[Tally] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return sum(tally.row_count for tally in self.tallies)

    @property
    def tables(self) -> dict[str, str]:
        """The name under which each of its entries may be kept here."""
        return {
            entry: f"{entry}_{self.keys[0].replace('-', '')}" for entry in TABLES[self.table].entries.split()
        }


@dataclass
class Stager:
    engines: Engines
    vocabulary: Vocabulary
    digits: int | None  # shorter customer numbers get their zeros back
    problems: Problems
    unsigned: dict[int, set[str]] = field(default_factory=dict)  # by part, the codes that lack a minus

    def stage(self, batches: Sequence[StagedRows], signed: Collection[str]) -> None:
        """Give each its relation and tallies. In the stored months, the `signed` codes have a minus."""
        for batch in batches:
            batch.relation = self.engines.relation(batch.table, batch.parts, batch.days)
        self._survey(batches)
        self._find_unsigned([t for batch in batches if batch.table == "zjbd" for t in batch.tallies], signed)
        changed = []
        for batch in batches:
            plain = padded(batch.table, batch.relation, self.digits)
            batch.relation = self._mended(batch)
            if self._repeats_may_exist(batch) and not any(part.problems for part in batch.parts):
                batch.relation = self._once_each(batch)
            if batch.relation != plain:
                changed.append(batch)
        self._survey(changed)

    def sql(self, batch: StagedRows, model: str, values: Mapping[str, object], **names: str) -> str:
        dialect = self.engines.engine.dialect
        return statement(model, dialect, {batch.table: batch.relation}, {"most": LISTED, **values}, **names)

    def ask(self, batch: StagedRows, model: str, values: Mapping[str, object], **names: str) -> list[dict]:
        return self.engines.engine.query(self.sql(batch, model, values, **names)).to_pylist()

    def _survey(self, batches: Sequence[StagedRows]) -> None:
        queries = [self.sql(batch, f"survey_{batch.table}", {"nothing": ""}) for batch in batches]
        for batch, found in zip(batches, self.engines.engine.query_each(queries), strict=True):
            columns = [
                found[name].to_pylist()
                if name in found.column_names
                else [Tally._field_defaults[name]] * len(found)
                for name in Tally._fields
            ]
            batch.tallies = [tally for tally in map(Tally._make, zip(*columns, strict=True)) if tally.rq]
            doubtful = {
                part for part, bad in zip(columns[-1], found["unreadable"].to_pylist(), strict=True) if bad
            }
            for part in batch.parts:
                if part.number in doubtful:
                    self.engines.explain(part)

    def _find_unsigned(self, tallies: Sequence[Tally], signed_before: Collection[str]) -> None:
        """Withdrawals need a minus, and in a journal without any minus so do payments."""
        rows: Counter[tuple[int, str, int]] = Counter()
        for tally in tallies:
            rows[tally.part, tally.code, tally.direction] += 0 if tally.reversal else tally.row_count
        negative = [
            (part, code) for (part, code, direction), count in rows.items() if direction < 0 and count
        ]
        signed_parts, signed_codes = (
            {part for part, _ in negative},
            {*signed_before, *(c for _, c in negative)},
        )
        for (part, code, direction), count in rows.items():
            # One or two rows against the habit of the other files may be reversals.
            if direction <= 0 or not count or rows[part, code, -1] or (code in signed_codes and count < 3):
                continue
            if self.vocabulary.summary(code) == "withdrawal" or (
                self.vocabulary.is_payment(code) and part not in signed_parts
            ):
                self.unsigned.setdefault(part, set()).add(code)

    def _mended(self, batch: StagedRows) -> str:
        literal = self.engines.engine.dialect.literal
        relation = batch.relation
        signs = [
            f"WHEN part = {part.number} AND zydm IN {literal(codes)} AND czlsh IS NULL THEN -fsje"
            for part in batch.parts
            if (codes := self.unsigned.get(part.number))
        ]
        if signs:
            relation = _with(batch.table, relation, fsje=f"CASE {' '.join(signs)} ELSE fsje END")
        sizes = {t.code: self.vocabulary.unit(t.code) for t in batch.tallies if batch.table == "tgk"}
        lot = _lot_size(self.engines.engine.dialect)
        units = [
            f"WHEN jydw = {literal(code)} THEN {lot if size == glossary.LOT else size}"
            for code, size in sizes.items()
            if size not in (1, None)
        ]
        if units:
            relation = _with(
                "tgk", relation, zqsl=f"CAST(zqsl * CASE {' '.join(units)} ELSE 1 END AS DECIMAL(18, 4))"
            )
        return padded(batch.table, relation, self.digits)

    def _repeats_may_exist(self, batch: StagedRows) -> bool:
        """Files of different branches share days but no customers, and need no more looking into."""
        days = _days_with_several_parts(batch)
        return bool(days and self.ask(batch, "shared_days", {"days": days}, table=batch.table))

    def _once_each(self, batch: StagedRows) -> str:
        """Rows are repeats only if all of their columns agree, so now the other columns are read too."""
        table, dialect, days = batch.table, self.engines.engine.dialect, _days_with_several_parts(batch)
        sharing = {tally.part for tally in batch.tallies if tally.rq in days}
        parts = [part for part in batch.parts if part.number in sharing]
        has_accounts = _compare_other_columns(parts)
        batch.relation = self.engines.relation(table, batch.parts, batch.days)
        relation = self._mended(batch)
        spellings = {t.bz: t.bz and self.vocabulary.currency(t.bz) for t in batch.tallies}
        cases = " ".join(
            f"WHEN bz = {dialect.literal(bz)} THEN {dialect.literal(c)}" for bz, c in spellings.items()
        )
        changes = {"bz": f"CASE {cases} ELSE bz END"}
        margin = [part.number for part in parts if re.search(glossary.MARGIN_NAME, part.item.name.casefold())]
        if margin and not has_accounts:
            marked = f"CONCAT(item, {dialect.literal('|margin')})"
            changes["item"] = f"CASE WHEN part IN {dialect.literal(margin)} THEN {marked} ELSE item END"
        batch.relation = _with(table, relation, **changes)

        common = [c for c in SEEN[table] if c in ("rq", "fsje") or all(c in p.positions for p in parts)]
        own_key, is_snapshot = TABLES[table].key, table in SNAPSHOTS
        key = [c for c in ("khh", "rq", own_key, "zjzh", *(["bz"] if is_snapshot else [])) if c in common]
        names = {
            "table": table,
            "columns": ", ".join([*BOOKKEEPING, *SEEN[table]]),
            "same": ", ".join([*common, "item", "rest"]),
            "any_of_others": "".join(f", MAX({c}) AS {c}" for c in SEEN[table] if c not in common),
            "key": ", ".join([*dict.fromkeys(key), "item"]),
        }
        once = statement("once_each", dialect, {table: batch.relation}, {"days": days}, **names)
        counted = self.engines.engine.query(f"SELECT COUNT(*) AS row_count FROM ({once}) AS counted")
        are_copies = counted[0][0].as_py() < batch.rows
        has_key = own_key in common and not is_snapshot
        # Without a key, only copies of one export must agree about all of a customer's day.
        if is_snapshot or has_key or are_copies or not own_key:
            # An order's fills may fall on both sides of where a table was split, but not in two copies of it.
            is_split = table == "wtsbk" and not are_copies
            outcome = "CONCAT(wtlb, wtfs, CASE WHEN cjsl <> 0 THEN 'filled' ELSE '' END)"
            rivals = self.ask(
                batch,
                "rival_rows",
                {"days": days, "may_be_split": is_split},
                keyed=f"{own_key} IS NOT NULL" if has_key else "1 = 1",
                outcome=outcome if is_split else "0",
                **names,
            )
            advice = (
                RIVAL_SNAPSHOT
                if is_snapshot
                else RIVAL_ROW.format(key=COLUMNS[own_key if has_key else "rq"].meaning)
            )
            report(self.problems, batch.parts, rivals, "khh", advice)
        return once


def _lot_size(dialect: Dialect) -> str:
    """Ten bonds or a hundred shares. A code may have its market in front, or have lost its zeros."""
    code = "LPAD(SUBSTRING(CASE WHEN zqdm >= 'A' THEN SUBSTRING(zqdm, 3) ELSE zqdm END, 1, 6), 6, '0')"
    bonds = dialect.literal(BONDS.split())
    is_bond = f"zqdm = '' OR SUBSTRING({code}, 1, 2) IN {bonds} OR SUBSTRING({code}, 1, 3) IN {bonds}"
    return f"CASE WHEN {is_bond} THEN 10 ELSE 100 END"


def _days_with_several_parts(batch: StagedRows) -> list[date]:
    pairs = {(tally.rq, tally.part) for tally in batch.tallies}
    return [day for day, parts in Counter(day for day, _ in pairs).items() if parts > 1]


def _compare_other_columns(parts: Sequence[TablePart]) -> bool:
    """Have the parts read the other columns that they all have. True if one of theirs names the account."""
    groups = {
        "account": {*map(header_key, glossary.ACCOUNT_HEADERS.split())},
        "market": {*map(header_key, glossary.MARKET_HEADERS.split())},
        **{column: set(usual_headers(column)) for column in ("zjzh", "zqdm")},
    }
    exported = {"", *map(header_key, glossary.EXPORT_HEADERS.split())}

    def others(part: TablePart) -> dict[str, int]:
        keys = {
            at: header_key(h) for at, h in enumerate(part.sheet.headers) if at not in part.positions.values()
        }
        named = {at: next((g for g in groups if key in groups[g]), f" {key}") for at, key in keys.items()}
        return {name: at for at, name in reversed(named.items()) if keys[at] not in exported}

    found = {part: others(part) for part in parts}
    common = sorted(set.intersection(*map(set, found.values())))
    for part, positions in found.items():
        part.compared = {
            "item": [positions[name] for name in common if name in groups],
            "rest": [positions[name] for name in common if name not in groups],
        }
    return bool({"account", "zjzh"} & set(common)) or all("zjzh" in part.positions for part in parts)


def _with(table: str, relation: str, **changes: str) -> str:
    columns = [f"{changes.get(c, c)} AS {c}" for c in [*BOOKKEEPING, *SEEN[table]]]
    return f"SELECT {', '.join(columns)} FROM ({relation}) AS unchanged"


def with_zeros(digits: int) -> str:
    is_short = f"LENGTH(khh) < {digits} AND khh >= '0' AND khh < ':'"
    return f"CASE WHEN {is_short} THEN LPAD(khh, {digits}, '0') ELSE khh END"


def padded(table: str, relation: str, digits: int | None) -> str:
    return _with(table, relation, khh=with_zeros(digits)) if digits else relation


def report(
    problems: Problems, parts: Sequence[TablePart], offending: Sequence[dict], column: str, advice: Text
) -> None:
    """Add the rows that a check returned to the report."""
    by_number = defaultdict(list)
    for row in offending:
        by_number[row["part"]].append(row)
    for part in parts:
        if rows := by_number.get(part.number):
            found = [
                (
                    place_of(r["place"], r["khh"], r["rq"]),
                    r["shown"] if column == "khh" else f"{r['shown']:.2f}",
                )
                for r in rows[:EXAMPLES]
            ]
            problems.add_cells(part.sheet.name, part.header(column), advice, found, rows[0]["row_count"])

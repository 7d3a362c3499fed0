"""What the surveys show must be done before summing: signs, overlaps, classes and rates."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

import pyarrow as pa

from etl.files import cells
from etl.files.problems import EXAMPLES, Problems
from etl.khxfzl import RECENT_DAYS
from etl.ledger.queries import statement
from etl.ledger.rates import rates_of
from etl.ledger.schema import JOURNALS, SEEN, SNAPSHOTS
from etl.ledger.sources.parsing import place_of
from etl.ledger.survey import OpenedTables, Tally
from segmentation.text import Text

LISTED = 1_000  # rows of a long list that are kept
SURVEYED = (*SNAPSHOTS, *JOURNALS)
TRANSFERS = ("deposit", "withdrawal", "transfer")


@dataclass
class StagedTables:
    """`relations` holds each table as the SQL is to see it, and `tallies` their rows in the window."""

    reading: OpenedTables
    digits: int | None  # shorter customer numbers get their zeros back
    relations: dict[str, str] = field(default_factory=dict)
    as_read: dict[str, list[Tally]] = field(default_factory=dict)  # every row, before any change
    tallies: dict[str, list[Tally]] = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)  # models that the engine holds as tables
    unsigned: dict[int, set[str]] = field(default_factory=dict)  # by piece, the codes that lack a minus

    def __post_init__(self) -> None:
        reading, surveyor = self.reading, self.reading.surveyor
        self.dialect = surveyor.engine.dialect
        # Cash is reconciled by account only if balances and movements both name one.
        cash = [*reading.usable("khzj"), *reading.usable("zjbd")]
        without = [] if all("zjzh" in piece.positions for piece in cash) else ["zjzh"]
        self.relations["khjbzl"] = self._padded(
            "khjbzl", surveyor.relation("khjbzl", reading.usable("khjbzl"))
        )
        for table in SURVEYED:
            pieces = reading.usable(table)
            plain = surveyor.relation(table, pieces, without if table == "zjbd" else [])
            self.as_read[table] = surveyor.survey(table, plain, pieces, reading.wordings)
            relation = self._signed(plain) if table == "zjbd" else plain
            changed = relation != plain
            relation = self._padded(table, relation)
            if days := self.overlap(table):
                relation = self._once_each(table, relation, days)
            tallies = self.as_read[table]
            if changed or days:
                tallies = surveyor.survey(table, relation, pieces, reading.wordings)
            self.relations[table], self.tallies[table] = relation, reading.inside(table, tallies)
        if without:
            self.relations["khzj"] = self._with("khzj", self.relations["khzj"], zjzh=self.dialect.literal(""))

    def overlap(self, table: str) -> list[date]:
        """The window's days on which several pieces have rows."""
        pairs = {(tally.rq, tally.piece) for tally in self.reading.inside(table, self.as_read[table])}
        return [day for day, pieces in Counter(day for day, _ in pairs).items() if day and pieces > 1]

    def _with(self, table: str, relation: str, **changes: str) -> str:
        columns = [f"{changes.get(c, c)} AS {c}" for c in ["piece", "place", "unreadable", *SEEN[table]]]
        return f"SELECT {', '.join(columns)} FROM ({relation}) AS unchanged"

    def _padded(self, table: str, relation: str) -> str:
        if not self.digits:
            return relation
        short = f"LENGTH(khh) < {self.digits} AND khh >= '0' AND khh < ':'"
        return self._with(
            table, relation, khh=f"CASE WHEN {short} THEN LPAD(khh, {self.digits}, '0') ELSE khh END"
        )

    def _signed(self, relation: str) -> str:
        """Give a minus to withdrawals, and in a journal without any minus to payments too."""
        wordings = self.reading.wordings
        rows: Counter[tuple[int, str, int]] = Counter()
        for tally in self.as_read["zjbd"]:
            rows[tally.piece, tally.code, tally.direction] += 0 if tally.reversal else tally.row_count
        negative = [
            (piece, code) for (piece, code, direction), count in rows.items() if direction < 0 and count
        ]
        signed_pieces, signed_codes = {piece for piece, _ in negative}, {code for _, code in negative}
        for (piece, code, direction), count in rows.items():
            # One or two rows against the habit of the other files may be reversals.
            if direction <= 0 or not count or rows[piece, code, -1] or (code in signed_codes and count < 3):
                continue
            if wordings.summary(code) == "withdrawal" or (
                wordings.is_payment(code) and piece not in signed_pieces
            ):
                self.unsigned.setdefault(piece, set()).add(code)
        cases = [
            f"WHEN piece = {piece} AND zydm IN {self.dialect.literal(codes)} AND czlsh IS NULL THEN -fsje"
            for piece, codes in sorted(self.unsigned.items())
        ]
        return (
            self._with("zjbd", relation, fsje=f"CASE {' '.join(cases)} ELSE fsje END") if cases else relation
        )

    def _once_each(self, table: str, relation: str, days: list[date]) -> str:
        pieces = self.reading.usable(table)
        same = [c for c in SEEN[table] if c in ("rq", "fsje") or all(c in p.positions for p in pieces)]
        others = [column for column in SEEN[table] if column not in same]
        return statement(
            "once_each",
            self.dialect,
            {table: relation},
            {"days": days},
            table=table,
            same=", ".join(same),
            others="".join(f", {column}" for column in others),
            any_of_others="".join(f", MAX({column})" for column in others),
        )

    @cached_property
    def summaries(self) -> dict[str, str | None]:
        """The class of each summary code. A reversal's original may lie before the window."""
        return {code: self.reading.wordings.summary(code) for code in {t.code for t in self.as_read["zjbd"]}}

    @cached_property
    def order_kinds(self) -> dict[str, str | None]:
        return {
            code: self.reading.wordings.order_kind(code) for code in {t.code for t in self.tallies["wtsbk"]}
        }

    @cached_property
    def currencies(self) -> dict[str, str]:
        """Each currency as written, and its usual name."""
        written = {t.bz for table in SURVEYED if table != "wtsbk" for t in self.tallies[table]}
        return {bz: self.reading.wordings.currency(bz) for bz in sorted(written)}

    @cached_property
    def rates(self) -> dict[str, Decimal]:
        return rates_of(self.reading, set(self.currencies.values()))

    @cached_property
    def channels(self) -> dict[str, str]:
        written = sorted({tally.channel for tally in self.tallies["wtsbk"]})
        tidy = cells.without_point_zero(cells.as_words(pa.array(written, pa.string()))).to_pylist()
        return {
            raw: name
            for raw, code in zip(written, tidy, strict=True)
            if (name := self.reading.wordings.channel(code))
        }

    @cached_property
    def channel_names(self) -> list[str]:
        return sorted(set(self.channels.values()))

    @cached_property
    def values(self) -> dict[str, object]:
        window = self.reading.window
        assert window
        codes = defaultdict(list)
        for code, name in self.summaries.items():
            codes[name].append(code)
        return {
            "opening": window.opening,
            "closing": window.closing,
            "recent": max(window.opening, window.closing - timedelta(RECENT_DAYS)),
            "deposits": codes["deposit"],
            "withdrawals": codes["withdrawal"],
            "either_way": codes["transfer"],
            "transfers": [code for name in TRANSFERS for code in codes[name]],
            "trade_kinds": [code for code, name in self.order_kinds.items() if name == "trade"],
            "has_list": bool(self.reading.usable("khjbzl")),
            "has_reversals": any(tally.reversal for tally in self.tallies["zjbd"]),
            "most": LISTED,
        }

    def sql(self, model: str, values: Mapping[str, object] | None = None, **names: str) -> str:
        """A query over the ledgers, for the engine that holds them."""
        rates = [(bz, name, self.rates[name]) for bz, name in self.currencies.items() if name in self.rates]
        numbers = {name: number for number, name in enumerate(self.channel_names)}
        channels = [(code, numbers[name]) for code, name in self.channels.items()]
        lookups = {
            "rates": self.dialect.rows(["bz", "currency", "rate"], rates, ("", "", Decimal(1))),
            "channels": self.dialect.rows(["wtfs", "channel"], channels, ("", 0)),
        }
        return statement(
            model,
            self.dialect,
            self.relations | lookups,
            {**self.values, **(values or {})},
            self.kept,
            **names,
        )

    def ask(self, model: str, values: Mapping[str, object] | None = None, **names: str) -> list[dict]:
        return self.reading.surveyor.engine.query(self.sql(model, values, **names)).to_pylist()

    def report(self, problems: Problems, offending: Sequence[dict], column: str, advice: Text) -> None:
        """Add the rows that a check returned to the report."""
        by_piece = defaultdict(list)
        for row in offending:
            by_piece[row["piece"]].append(row)
        for number, rows in by_piece.items():
            piece = self.reading.piece(number)
            found = [
                (
                    place_of(r["place"], r["khh"], r["rq"]),
                    r["shown"] if column == "khh" else f"{r['shown']:.2f}",
                )
                for r in rows[:EXAMPLES]
            ]
            problems.add_cells(piece.sheet.name, piece.header(column), advice, found, rows[0]["row_count"])

"""Bringing the book up to date for a window: reading the months that are new or changed, and no others."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from etl.files.problems import Problems, shown
from etl.khxfzl import Window
from etl.ledger.months import records
from etl.ledger.months.changes import Revision, Supplied, revise
from etl.ledger.months.entries import ADDITIVE, added_up, entry_query, narrowed, no_entries, typed
from etl.ledger.months.records import Layout, Month, key_of, merged, treatment
from etl.ledger.months.shelf import Shelf
from etl.ledger.months.staging import StagedRows, Stager
from etl.ledger.months.supply import Supply
from etl.ledger.schema import DATING, JOURNALS, REQUIRED, SNAPSHOTS, SUMMED
from etl.ledger.sources.engines import PARTS_A_QUERY, Mark
from etl.ledger.sources.inventory import SourceItem
from etl.ledger.sources.local import BYTES_A_ROW, DUCKDB
from etl.ledger.sources.names import LAST_DAY, Span, month_span
from etl.ledger.sources.parts import TablePart
from etl.ledger.vocabulary import Vocabulary
from etl.periods import month_ranges
from etl.settings import bytes_of
from segmentation.text import Text

DAY = timedelta(1)
REVERSIBLE = timedelta(92)  # how far before a window a reversal's row or a purchase is looked for
SNAPSHOTS_A_MONTH = 4  # of more than these, only the month's last is kept
ROWS_HERE = 500_000  # months are summed together up to this many rows, whose groups fit a processor's cache

SUPPLY_AGAIN = Text(
    "{why}请重新提供 {table} 在 {months} 的文件；其他月份不受影响。",
    "{why} Supply {table} for {months} again. The other months are not affected.",
)
OTHER_MAPPING = Text(
    "列的对应关系或 [ledger] 设置已改变，而已保存的月份是按原来的设置读入的。",
    "The column mapping or a [ledger] setting has changed since the stored months were read.",
)
OTHER_CLASS = Text(
    "{code} 的归类已改变，而已保存的月份是按原来的归类汇总的。",
    "The class of {code} has changed since the stored months were summed.",
)
OTHER_BASIS = Text(
    "已保存的月份没有所选口径的佣金。", "The stored months lack commission on the chosen basis."
)
DAMAGED = Text(
    "book 文件夹中有文件丢失或损坏，也可以从备份恢复。",
    "A file in the folder book is missing or damaged. A backup would restore it.",
)
UNSIGNED = Text("写作正数的 {codes} 已按付出处理", "{codes} lacked a minus sign and was taken as money out")
PADDED = Text("客户号已补回前导零（{digits} 位）", "customer numbers got their zeros back ({digits} digits)")


@dataclass
class Request:
    """What to load, and how. A build may learn that it needs `digits` or `looks_back`, and begin again."""

    window: Window
    ends: Collection[date] = ()  # snapshots that are needed besides, when `window` spans several
    journals: Collection[str] | None = None  # the names that the user chose
    digits: int | None = None
    padded: Collection[str] = ()  # the parts that lost their zeros
    looks_back: bool = False

    @property
    def earliest(self) -> date:
        """The first day whose cash movements can matter."""
        return (self.window.opening - REVERSIBLE).replace(day=1)


@dataclass
class Loading:
    """One pass. `prepare` finds all that is wrong with the rows, and `finish` sums them into the book."""

    request: Request
    supply: Supply
    shelf: Shelf
    summary_names: Mapping[str, str]
    supplied: dict[str, Supplied] = field(default_factory=dict)
    revisions: dict[tuple[str, str], Revision] = field(default_factory=dict)
    revised: set[tuple[str, date]] = field(default_factory=set)  # days whose figures may now differ
    corrected: set[tuple[str, date]] = field(default_factory=set)  # those of them that were stored
    batches: list[StagedRows] = field(default_factory=list)
    is_whole: bool = False  # the source holds the whole window, so the book only saves time

    def prepare(self, problems: Problems) -> None:
        supply, window = self.supply, self.request.window
        self.mapping = records.Mapping.of(supply.settings, supply.codes_known)
        self._items = {table: self._items_of(table) for table in SUMMED}
        supply.read_ahead([item for items in self._items.values() for item in items])
        self.supplied = {t: supply.supplied(t, self._items[t], self._wanted(t)) for t in SUMMED}
        self.is_whole = all(window.opening in self.supplied[table].marks for table in DATING) and all(
            self._items[table] and self.supplied[table].by_key.keys() >= set(self.shelf.keys(table, window))
            for table in JOURNALS
            if table in REQUIRED
        )
        self.vocabulary = self._vocabulary()
        for table in SUMMED:
            with problems.gathering():
                self._revise(table, problems)
        # Files of every table together, as in `read_ahead`, which passes over those that it has seen before.
        named = {
            name for revision in self.revisions.values() for day in revision.read.values() for name in day
        }
        files = (item for items in self._items.values() for item in items if item.file and item.name in named)
        supply.engines.load(supply.parts(files))
        for table in SUMMED:
            self.batches += self._batches(table)
        self.vocabulary = self._vocabulary()  # more headers are known now
        self.stager = Stager(supply.engines, self.vocabulary, self.request.digits, problems)
        stored = self.shelf.months("zjbd", window).values()
        signed = {
            t.code
            for month in stored
            for t in month.tallies
            if t.direction < 0 and t.code not in month.unsigned
        }
        self.stager.stage(self.batches, signed)
        drafts = {place: self._draft(*place) for place in self.revisions}
        for place, month in drafts.items():
            self.shelf.draft(*place, month)

    def _wanted(self, table: str) -> list[Span]:
        window = self.request.window
        days = sorted({day for days in self.supply.snapshot_days["khzj"].values() for day in days})
        if table in JOURNALS:
            since = self.request.earliest if table == "zjbd" and self.request.looks_back else window.first_day
            # Rows after the newest snapshot belong to the next window, whose files will not have them.
            is_newest = self.shelf.book.writable and not any(day > window.closing for day in days)
            return [Span(since.replace(day=1), LAST_DAY if is_newest else month_span(window.closing).last)]
        inside = [day for day in days if window.holds(day) and self.shelf.book.writable]
        counts = Counter(f"{day:%Y-%m}" for day in inside)
        last = {f"{day:%Y-%m}": day for day in inside}.values()
        kept = [day for day in inside if day in last or counts[f"{day:%Y-%m}"] <= SNAPSHOTS_A_MONTH]
        return [Span(day, day) for day in sorted({window.opening, *kept, *self.request.ends, window.closing})]

    def _items_of(self, table: str) -> list[SourceItem]:
        wanted = self._wanted(table)
        if table in JOURNALS:
            since = self.request.window.opening
            if table == "zjbd" and self.request.looks_back:
                since = wanted[0].first
            return self.supply.journal_items(table, since, self.request.journals)
        days = {span.first for span in wanted}
        return [item for item, own in self.supply.snapshot_days[table].items() if days.intersection(own)]

    def _vocabulary(self) -> Vocabulary:
        months = [m for table in SUMMED for m in self.shelf.months(table, self.request.window).values()]
        headers = {pair for month in months for layout in month.layouts for pair in layout.columns.items()}
        headers |= {(column, part.header(column)) for part in self.supply.opened for column in part.positions}
        return Vocabulary(self.supply.settings, self.summary_names, sorted(headers))

    def _revise(self, table: str, problems: Problems) -> None:
        window, supplied, wanted = self.request.window, self.supplied[table], self._wanted(table)
        whole = Span(window.opening if table in SNAPSHOTS else window.first_day, window.closing)
        # An optional table that the source lacks stays, unless the settings drop it or this is another book.
        is_dropped = table in self.supply.settings.tables or ("khzj", window.opening) in self.corrected
        is_whole = self.is_whole and (bool(self._items[table]) or is_dropped)
        stale: dict[Text, list[str]] = {}
        for key in sorted({*supplied.by_key, *self.shelf.keys(table)}):
            if not any(key_of(table, span.first) <= key <= key_of(table, span.last) for span in wanted):
                continue
            stored = self.shelf.month(table, key)
            why = stored and self.why_stale(table, key, stored)
            revision = revise(key, supplied, stored, whole if is_whole else None, usable=not why)
            if stored and why:
                if any(map(whole.holds, revision.kept if revision else stored.marks)):
                    stale.setdefault(why, []).append(key)
                    continue
                revision = revision and Revision(revision.read, frozenset())
            if revision:
                self.revisions[table, key] = revision
                old = {} if why or not stored else stored.marks
                days = {*revision.read, *(stored.marks if stored else ())} - revision.kept
                differing = [d for d in days if _content(revision.read.get(d)) != _content(old.get(d))]
                self.revised |= {(table, day) for day in differing}
                self.corrected |= {(table, day) for day in differing if day in old}
        for why, keys in stale.items():
            months = ", ".join(keys) if table in SNAPSHOTS else month_ranges(keys)
            problems.add(SUPPLY_AGAIN.format(why=why, table=table, months=months))

    def why_stale(self, table: str, key: str, month: Month) -> Text | None:
        page = self.shelf.book.pages.get(f"{table}/{key}")
        if not page or not self.shelf.seems_intact(page.files.values()):
            return DAMAGED
        if not month.mapping.reads_alike(self.mapping, table, month.layouts):
            return OTHER_MAPPING
        for code, then in month.treatments.items():
            if treatment(table, code, self.vocabulary) != then:
                return OTHER_CLASS.format(code=shown(code))
        is_net = self.supply.settings.ledger.commission == "net"
        if table == "khqsfy" and any((t.net if is_net else t.amount) is None for t in month.tallies):
            return OTHER_BASIS
        return None

    def _batches(self, table: str) -> Iterator[StagedRows]:
        is_here = self.supply.engines.engine is self.shelf.local
        # A server may scan a whole table for each query, so it gets as many rows as memory allows.
        most_rows = ROWS_HERE if is_here else bytes_of(self.supply.settings.memory) // BYTES_A_ROW
        reads = {key: r.read for (own, key), r in self.revisions.items() if own == table and r.read}
        groups: list[list[str]] = []
        names: set[str] = set()
        rows = 0
        for key, marks in reads.items():
            own = {name for day in marks.values() for name in day}
            own_rows = sum(mark.rows for day in marks.values() for mark in day.values())
            if not groups or len(names | own) > PARTS_A_QUERY or rows + own_rows > most_rows:
                groups.append([])
                names, rows = set(), 0
            groups[-1].append(key)
            names, rows = names | own, rows + own_rows

        def parts(keys: Sequence[str]) -> list[TablePart]:
            named = {name for key in keys for day in reads[key].values() for name in day}
            return self.supply.parts(item for item in self._items[table] if item.name in named)

        def spans(keys: Sequence[str]) -> list[Span]:
            """A journal's months that follow each other make one, which is quicker to test for."""
            found: list[Span] = []
            for key in keys:
                first, last = min(reads[key]), max(reads[key])
                if (
                    table in JOURNALS
                    and found
                    and first.replace(day=1) == month_span(found[-1].last).last + DAY
                ):
                    first = found.pop().first
                found.append(Span(first, last))
            return found

        self.supply.engines.load(parts(list(reads)), spans(list(reads)))
        return (StagedRows(table, parts(keys), keys, spans(keys)) for keys in groups)

    def _draft(self, table: str, key: str) -> Month | None:
        revision, stored = self.revisions[table, key], self.shelf.month(table, key)
        batches = [batch for batch in self.batches if batch.table == table and key in batch.keys]
        tallies = [t for batch in batches for t in batch.tallies if t.rq in revision.read]
        names = {name for day in revision.read.values() for name in day}
        parts = [part for batch in batches for part in batch.parts if part.item.name in names]
        unsigned = {part.sheet.name: self.stager.unsigned.get(part.number, set()) for part in parts}
        month = Month(
            marks=revision.read,
            series={item.name: item.series for item in self._items[table] if item.name in names},
            fringes=self.supplied[table].fringes(key),
            tallies=[],
            layouts=[],
            mapping=self.mapping,
            treatments={},
            unsigned=sorted(set().union(*unsigned.values())),
            repairs=[
                (name, UNSIGNED.format(codes=", ".join(sorted(own)))) for name, own in unsigned.items() if own
            ]
            + [
                (name, PADDED.format(digits=self.request.digits))
                for name in unsigned
                if name in self.request.padded
            ],
        )
        layouts = list(map(Layout.of, parts))
        if stored and revision.kept:
            month.marks = dict(
                sorted((month.marks | {day: stored.marks[day] for day in revision.kept}).items())
            )
            month.series |= stored.series
            month.fringes += stored.fringes
            month.unsigned += stored.unsigned
            month.repairs += stored.repairs
            tallies += [tally for tally in stored.tallies if tally.rq in revision.kept]
            layouts += stored.layouts
        month.tallies = merged(tallies)
        month.layouts = list({layout.model_dump_json(): layout for layout in layouts}.values())
        month.treatments = {
            code: treatment(table, code, self.vocabulary) for code in {t.code for t in tallies}
        }
        return month if month.marks else None

    def finish(self) -> None:
        engine, local = self.supply.engines.engine, self.shelf.local
        self._reversing_days = self._days_with_reversals()  # before the threads change the shelf
        batches = sorted(self.batches, key=lambda batch: -batch.rows)
        if engine is local:
            local.side_by_side(self._fill, batches, batches[0].rows if batches else 0)
        else:
            results = engine.query_each([self._entry_query(b, entry) for b in batches for entry in b.tables])
            for batch in batches:
                for table in batch.tables.values():
                    local.keep(table, typed(local, local.fetched(narrowed(next(results))), batch.parts))
                self._fill(batch)
            next(results, None)  # which lets a server's further connections go
        for place, revision in self.revisions.items():
            if not revision.read:
                self.shelf.fill(*place, {}, revision.kept)
        self.supply.note_files()

    def _fill(self, batch: StagedRows) -> None:
        """A server's entries are in the batch's tables already."""
        local, is_stored, entries = self.shelf.local, self.shelf.book.writable, {}
        for entry, table in batch.tables.items():
            entries[entry] = f"FROM {table}"
            if self.supply.engines.engine is local:
                sql = typed(local, self._entry_query(batch, entry), batch.parts)
                if is_stored and len(batch.keys) == 1:  # it is read only once, and may be large
                    entries[entry] = sql
                else:
                    local.keep(table, sql)
        for key in batch.keys:
            revision = self.revisions[batch.table, key]
            days = DUCKDB.within("rq", [(min(revision.read), max(revision.read))])
            own = {entry: f"SELECT * FROM ({sql}) WHERE {days}" for entry, sql in entries.items()}
            self.shelf.fill(batch.table, key, own, revision.kept)
        for table in batch.tables.values() if is_stored else ():
            local.run(f"DROP TABLE IF EXISTS {table}")

    def _days_with_reversals(self) -> set[date]:
        months = self.shelf.months("zjbd", self.request.window).values()
        tallies = [tally for month in months for tally in month.tallies]
        worded = {code for code in {t.code for t in tallies} if self.vocabulary.summary(code) == "reversal"}
        return {tally.rq for tally in tallies if tally.reversal or tally.code in worded}

    def _entry_query(self, batch: StagedRows, entry: str) -> str:
        engine, local, window = self.supply.engines.engine, self.shelf.local, self.request.window
        is_stored = self.shelf.book.writable
        sql = entry_query(
            entry,
            batch.relation,
            engine.dialect,
            {tally.code for tally in batch.tallies},
            self.vocabulary,
            has_reversals=any(tally.reversal or tally.rq in self._reversing_days for tally in batch.tallies),
            keeps_transfers=is_stored or bool(self._reversing_days),
        )
        # Here, adding up a day's rows would cost more than writing them. From a server, fewer rows travel.
        if entry not in ADDITIVE or (is_stored and engine is local):
            return sql
        # What is not stored serves this window alone, and need be apart only where that cuts it.
        days = sorted(day for key in batch.keys for day in self.revisions[batch.table, key].read)
        cuts = {window.opening, window.recent, window.closing, *(month_span(day).last for day in days)}
        ends = None if is_stored else sorted(cut for cut in cuts if days[0] <= cut < days[-1])
        return added_up(sql, local.columns(no_entries(local, entry, self.vocabulary)), engine.dialect, ends)


def _content(marks: Mapping[str, Mark] | None) -> tuple[int, int] | None:
    """The same for the same rows, however they are shared among files."""
    return (sum(m.rows for m in marks.values()), sum(m.checksum for m in marks.values())) if marks else None

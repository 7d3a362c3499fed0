"""A window's sums by customer, and khxfzl, as tables on this machine. They come from the book's entries."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import cached_property
from typing import Any

import pyarrow as pa

from etl.khxfzl import COLUMNS, COUNTS, DAYS, DETAILS, MONEY, RECENT
from etl.ledger.months.entries import TABLE_OF, no_entries
from etl.ledger.months.roll import KEYS, Roll
from etl.ledger.months.staging import LISTED, with_zeros
from etl.ledger.months.window_rows import WindowRows
from etl.ledger.queries import models, statement
from etl.ledger.schema import SNAPSHOTS
from etl.ledger.sources.local import DUCKDB
from etl.ledger.vocabulary import TRANSFERS
from segmentation.revenue import BY_KIND

SUMS = ("cash", "trades", "snapshots", "fees", "earnings", "moves", "placements")  # the slowest first
MARTS = ("reversals", "other_revenue", "cash_breaks", "lent", "products", "khxfzl", "activity")


class WindowSums:
    def __init__(self, rows: WindowRows, roll: Roll) -> None:
        self.rows, self.roll, self.window, self.local = rows, roll, rows.window, rows.shelf.local

    def entries(self, entry: str, keys: list[str] | None = None) -> str:
        """Those of the window, or of these months."""
        rows, window, table = self.rows, self.window, TABLE_OF[entry]
        back_to = rows.loading.request.earliest if entry == "cash_events" else None
        cuts = [] if table in SNAPSHOTS else [window.opening, window.closing]
        if table not in (*SNAPSHOTS, "khqsfy", "qtsr"):  # revenue has no recent figure
            cuts.append(window.recent)
        sql = rows.shelf.entries(
            entry, rows.shelf.keys(table, window, back_to) if keys is None else keys, cuts
        )
        if sql and (digits := rows.loading.request.digits):
            return f"SELECT * REPLACE ({with_zeros(digits)} AS khh) FROM ({sql})"
        return sql or no_entries(self.local, entry, rows.vocabulary)

    @cached_property
    def _relations(self) -> dict[str, str]:
        rows = self.rows
        # An order without turnover needs no rate, and counts whatever its currency.
        written = {t.bz: rows.vocabulary.currency(t.bz) for t in rows.tallies["wtsbk"]} | rows.currencies
        rates = [(bz, name, rows.rates.get(name, Decimal(1))) for bz, name in written.items()]
        numbers = {name: number for number, name in enumerate(sorted(set(rows.channels.values())))}
        types = self.local.query("SELECT DISTINCT khzl FROM customer_list")["khzl"].to_pylist()
        return {entry: self.entries(entry) for entry in TABLE_OF} | {
            "product_holdings": self.entries("product_holdings", list(rows.products.snapshots)),
            "product_events": self.entries("cash_events", list(rows.products.journal)),
            "kinds": DUCKDB.rows(["lb", "kind"], list(rows.kinds.items()), ("", "")),
            "rates": DUCKDB.rows(["bz", "currency", "rate"], rates, ("", "", Decimal(1))),
            "channels": DUCKDB.rows(
                ["wtfs", "channel"], [(c, numbers[n]) for c, n in rows.channels.items()], ("", 0)
            ),
            "channel_names": DUCKDB.rows(["jyfs", "channel"], list(numbers.items()), ("", 0)),
            "customer_types": self.local.lookup(
                "customer_types", {"khzl": types, "shown": list(map(rows.vocabulary.customer_type, types))}
            ),
        }

    @cached_property
    def _values(self) -> dict[str, object]:
        rows, window = self.rows, self.window
        cash = [*rows.layouts("khzj"), *rows.layouts("zjbd")]
        return {
            "opening": window.opening,
            "closing": window.closing,
            "recent": window.recent,
            "transfers": rows.codes(*TRANSFERS),
            "reversals": rows.codes("reversal"),
            "undoing_transfers": list(filter(rows.vocabulary.undoes_transfer, rows.codes("reversal"))),
            "repos": rows.codes("repo"),
            "products": rows.products.codes,
            "valued_for_opening": rows.products.valued_on.get(window.opening, window.opening),
            "valued_for_closing": rows.products.valued_on.get(window.closing, window.closing),
            # Cash is reconciled by account only if balances and movements both name one.
            "by_account": all("zjzh" in layout.columns for layout in cash),
            "journal_has_trades": bool(rows.trading_days["zjbd"]),
            "most": LISTED,
        }

    def sql(
        self,
        model: str,
        values: Mapping[str, object] | None = None,
        relations: Mapping[str, str] | None = None,
        **names: str,
    ) -> str:
        own = {**self._relations, **(relations or {})}
        kept = [name for name in ("customer_list", *MARTS) if name not in own]
        basis = self.rows.settings.ledger.commission
        return statement(model, DUCKDB, own, {**self._values, **(values or {})}, kept, basis=basis, **names)

    def keep(self, *marts: str) -> None:
        """Side by side, so none may need another."""
        rows = self.rows
        needs_events = {
            "reversals": any(
                t.reversal or rows.summaries[t.code] == "reversal" for t in rows.tallies["zjbd"]
            ),
            "lent": bool(rows.codes("repo")),
        }
        no_events = {"cash_events": no_entries(self.local, "cash_events", rows.vocabulary)}
        files = {"products": "products_valued" if rows.products.valued_on else "products_at_cost"}
        queries = {
            mart: self.sql(files.get(mart, mart), None, None if needs_events.get(mart, True) else no_events)
            for mart in marts
        }
        self.local.side_by_side(lambda mart: self.local.keep(mart, queries[mart]), marts, rows.balances)

    def by_customer(
        self,
        mart: str,
        values: Mapping[str, object] | None = None,
        relations: Mapping[str, str] | None = None,
    ) -> tuple[str, dict[str, Decimal]]:
        """A query for a mart over `customer_sums`, and the totals of the amounts there, before rounding.

        Only the columns that the mart names are added up.
        """
        named, queries = {*KEYS, *re.findall(r"\w+", models()[mart])}, []
        for name in SUMS:
            sql = self.sql(f"sum_{name}", None, relations)
            queries.append(f"SELECT COLUMNS(lambda c: c IN {DUCKDB.literal(named)}) FROM ({sql})")
        sums = self.roll.add_up(queries)
        added = self.local.fetched(pa.table(sums.columns))
        return self.sql(mart, values, {"customer_sums": added}), sums.totals

    def make(self) -> dict[str, Any]:
        """Make khxfzl and the tables that its checks read. Return their totals."""
        self.keep("reversals", "other_revenue")
        self.keep("cash_breaks", "lent", "products")
        self.roll.call(["FROM customer_list"])
        khxfzl, totals = self.by_customer("khxfzl")
        self.local.keep("khxfzl", khxfzl)
        return totals | self.ask("totals")[0]

    def forget(self) -> None:
        """Free the memory for what comes next."""
        self.local.forget_fetched()
        for table in MARTS:
            self.local.run(f"DROP TABLE IF EXISTS {table}")

    def ask(self, model: str, values: Mapping[str, object] | None = None, **names: str) -> list[dict]:
        return self.local.query(self.sql(model, values, None, **names)).to_pylist()

    def customers(self, has_products: bool) -> pa.Table:
        """khxfzl, with those of the further figures that the source gives."""
        rows, yuan = self.rows, "::DECIMAL(18, 2)::DOUBLE"
        casts = dict.fromkeys(MONEY, yuan) | dict.fromkeys(COUNTS, "::BIGINT")
        columns = {name: name + casts.get(name, "") for name in (*COLUMNS, *DETAILS, *RECENT, *DAYS)}
        opening, closing = map(DUCKDB.literal, (self.window.opening, self.window.closing))
        columns["recency"] = f"{closing} - COALESCE(last_trade, GREATEST(khrq, {opening}))"
        if rows.has_turnover:
            columns["turnover"] = f"turnover{yuan}"
        if has_products:
            columns["products"] = f"closing_products{yuan}"
        source = "khxfzl"
        if kinds := sorted(set(rows.kinds.values())):
            sums = (
                f"SUM(earned) FILTER (kind = {DUCKDB.literal(k)}) AS kind_{n}" for n, k in enumerate(kinds)
            )
            source += (
                f" LEFT JOIN (SELECT khh, {', '.join(sums)} FROM other_revenue GROUP BY khh) USING (khh)"
            )
            columns |= {BY_KIND + kind: f"COALESCE(kind_{n}, 0){yuan}" for n, kind in enumerate(kinds)}
        found = self.local.query(f"SELECT {', '.join(columns.values())} FROM {source} ORDER BY khh")
        return found.rename_columns(list(columns))

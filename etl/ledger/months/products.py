"""What a window's products are valued from: cpcc's snapshots, and the cash that went into them."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from etl.khxfzl import Window
from etl.ledger.months.loading import Loading
from etl.ledger.months.records import Month


@dataclass
class Products:
    window: Window
    loading: Loading
    until: date  # the run's own closing. Nothing later is used

    @cached_property
    def valued_on(self) -> dict[date, date]:
        """For each end of the window, the day of the cpcc that values it: the last by then, or else the
        first after it. Empty without cpcc.
        """
        shelf, is_stale = self.loading.shelf, self.loading.why_stale
        days = [
            day
            for key in shelf.keys("cpcc")
            if (day := date.fromisoformat(key)) <= self.until
            and (month := shelf.month("cpcc", key))
            and (("cpcc", key) in self.loading.revisions or not is_stale("cpcc", key, month))
        ]
        ends = (self.window.opening, self.window.closing) if days else ()
        return {end: max((day for day in days if day <= end), default=days[0]) for end in ends}

    @cached_property
    def snapshots(self) -> dict[str, Month]:
        keys = map(date.isoformat, self.valued_on.values())
        return {key: month for key in keys if (month := self.loading.shelf.month("cpcc", key))}

    @cached_property
    def journal(self) -> dict[str, Month]:
        """The months of zjbd whose purchases count, and that have any. A product is held for longer than a
        window, so they reach back as far as the book is unbroken.
        """
        if self.valued_on and all(end == day for end, day in self.valued_on.items()):
            return {}
        found, day = {}, max([self.window.closing, *self.valued_on.values()])
        while (month := self.loading.shelf.month("zjbd", key := f"{day:%Y-%m}")) or day > self.window.opening:
            if month and "product" in month.treatments.values():
                is_new = ("zjbd", key) in self.loading.revisions
                if not is_new and self.loading.why_stale("zjbd", key, month):
                    break
                found[key] = month
            day = day.replace(day=1) - timedelta(1)
        return dict(reversed(found.items()))

    @property
    def could_reach_further(self) -> bool:
        """Whether a first reading at cost has passed over earlier purchases that the source may hold."""
        request, supply = self.loading.request, self.loading.supply
        first = request.window.first_day.replace(day=1)
        return (
            not (request.looks_back or request.journals or self.valued_on)
            and bool(self.journal)
            and any(
                ("zjbd", key) in self.loading.revisions
                for key in self.loading.shelf.keys("zjbd", request.window)[:1]
            )
            and any(not item.span or item.span.first < first for item in supply.items_of("zjbd"))
        )

    @property
    def codes(self) -> set[str]:
        months = self.journal.values()
        return {code for month in months for code, kind in month.treatments.items() if kind == "product"}

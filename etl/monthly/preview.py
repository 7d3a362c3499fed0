"""khxfzl without a run: the source is read beside a home's stored months, and nothing is stored."""

from pathlib import Path

from etl.book import Book
from etl.khxfzl import Khxfzl
from etl.ledger import open_source
from etl.monthly.extras import extended, extras_before
from etl.periods import parse_period
from etl.settings import load_settings


def book_in(home: Path) -> Book:
    if not (home / "book").is_dir():
        return Book()
    from etl.store import Store  # only now, since its libraries take a while to load

    return Store(home).book()


def preview(source: Path | str, home: Path, period: str | None = None) -> Khxfzl:
    settings, earlier = load_settings(home), None
    with open_source(str(source), settings, book_in(home)) as opened:
        khxfzl = opened.build(period and parse_period(period))
        if settings.extra:
            from etl.store import Store

            earlier = extras_before(Store(home), khxfzl.window.period if khxfzl.window else None)
        return extended(khxfzl, opened, settings, earlier)

"""Customers with their segments, as they leave in a file or a database table."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from etl.khxfzl import COLUMNS, with_flags
from etl.ledger import open_source
from etl.monthly.extras import extended, extras_before
from etl.monthly.results import as_in_run, measured
from etl.report.filters import masked
from etl.report.report import NO_RUNS
from etl.settings import load_settings
from etl.store import Edit, Store
from etl.store.edits import edited
from etl.store.records import Facts, years
from segmentation.describe.naming import APART, Identity
from segmentation.revenue import revenue
from segmentation.service.calls import FORECAST_COLUMNS
from segmentation.status import status
from segmentation.text import Language, UserError


def segment_names(segments: pd.Series, identities: Mapping[int, Identity], lang: Language) -> pd.Series:
    return segments.astype("category").map(lambda number: identities[number].name(lang)).astype(str)


def segmented_table(
    customers: pd.DataFrame, facts: Facts, edits: Mapping[int, Edit], lang: Language
) -> pd.DataFrame:
    """khxfzl, segment, segment_name, status, revenue, the forecast, and the firm's own columns, masked.

    A ready file's branch and manager go out as they came in.
    """
    carried = [] if facts.window else [column for column in ("yyb", "khjl") if customers[column].ne("").any()]
    names = segment_names(customers["segment"], edited(facts.month.identities, edits), lang)
    table = customers[[*COLUMNS, *carried, "segment"]].assign(segment_name=names, status=status(customers))
    own = masked(customers[facts.month.own.columns], facts.month.own.personal)
    return table.assign(revenue=revenue(customers), **customers[list(FORECAST_COLUMNS)]).assign(**own)


def score_customers(
    customers: pd.DataFrame, store: Store, lang: Language, window_years: float = 1, details: bool = False
) -> pd.DataFrame:
    """khxfzl rows with their segment under the current model, and how clearly each belongs.

    `details` keeps names, branches, managers and securities moved in, where there are any.
    """
    model = store.model()
    if model is None:
        raise UserError(NO_RUNS.format(home=store.home))
    latest = store.runs()[-1]
    identities = edited(APART | latest.month.identities, store.edits())
    placed = model.score(as_in_run(customers, store, latest, window_years), window_years)
    given = customers.filter(("khxm", "yyb", "khjl", "zqce") if details else ())
    carried = [column for column, values in given.items() if values.astype(bool).any()]
    scored = customers.filter([*COLUMNS, *carried]).assign(
        segment=placed["segment"],
        segment_name=segment_names(placed["segment"], identities, lang),
        clarity=placed["clarity"].astype(float).round(2),
        runner_up=placed["runner_up"],
        unusual=placed["unusual"].astype(int),
    )
    return with_flags(scored, customers)


def score_file(path: Path | str, store: Store, lang: Language, details: bool = False) -> pd.DataFrame:
    settings, model = load_settings(store.home), store.model()
    needed = {name: extra for name, extra in settings.extra.items() if model and name in model.further}
    settings = settings.model_copy(
        update={"extra": needed, "segments": model.settings if model else settings.segments}
    )
    with open_source(str(path), settings) as source:
        khxfzl = measured(extended(source.build(), source, settings, extras_before(store, None)))
    return score_customers(khxfzl.customers, store, lang, years(khxfzl.window), details)

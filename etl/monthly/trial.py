"""Trying other settings on a stored month, to compare and then adopt or discard."""

from dataclasses import dataclass

import pandas as pd

from etl.monthly.redrawing import stored_khxfzl
from etl.monthly.results import measured
from etl.monthly.run import draft_month, refitted
from etl.settings import load_settings, update_settings
from etl.store import Draft, Run, Store
from segmentation.describe.movement import MOVEMENT_COLUMNS, flows
from segmentation.settings import SegmentSettings
from segmentation.text import Text, UserError


@dataclass(frozen=True)
class Trial:
    draft: Draft  # its facts.month has the table and the names; its model has the quality and lineage
    flows: pd.DataFrame  # from the current segments to the trial's
    newest_run: int


def try_settings(store: Store, run: Run, settings: SegmentSettings) -> Trial:
    """Refit on a stored month. Nothing is stored."""
    newest_run = store.runs()[-1].id
    khxfzl = measured(stored_khxfzl(store, run))
    model = refitted(khxfzl, run.period, settings, store.model(), lambda step: None)
    draft = draft_month(khxfzl, run.period, model, store, load_settings(store.home))
    moves = flows(store.customers(run, ["khh", *MOVEMENT_COLUMNS]), draft.customers)
    return Trial(draft, moves[moves["customers"] > 0], newest_run)


def adopt(store: Store, trial: Trial) -> None:
    """Store the trial as its month's run, and its model as the one that scores later months."""
    with store.changing() as change:
        if store.runs()[-1].id != trial.newest_run:
            raise UserError(
                Text(
                    "试算之后又有了新的运行，请重新试算。", "A run was stored after this trial. Try it again."
                )
            )
        change.add(trial.draft)
    # Left as they were, the file's old values would contradict the model at the next run.
    written, adopted = (
        load_settings(store.home).segments.model_dump(exclude_unset=True),
        trial.draft.model.settings,
    )
    outdated = {
        key: value for key, value in adopted.model_dump(include=set(written)).items() if value != written[key]
    }
    if outdated:
        update_settings(store.home, {"segments": outdated})

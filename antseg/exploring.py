"""What `cluster`, `compare` and `methods` run and print."""

from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len

from antseg import console
from etl.any_table import open_table
from segmentation.cluster import measures
from segmentation.explore.portraits import Portraits, portray
from segmentation.explore.preparation import NothingToUse, PreparedTable, Request
from segmentation.methods import (
    METHODS,
    Comparison,
    Method,
    cluster_rows,
    compare_methods,
    group_attributes,
    usual_methods,
)
from segmentation.methods.checks import find_method
from segmentation.methods.judging import yardstick
from segmentation.methods.registry import DEFAULT
from segmentation.settings import MAX_SEGMENTS, SegmentSettings
from segmentation.text import Text, UserError, joined, same

SEARCH = (2, 12)  # for "auto"
WIDE_SEARCH = (2, 60)  # for a method that searches by itself, which costs it little
COLUMN_GAP = 3

HEADING = Text("第 {number} 群：{shares}", "Segment {number}: {shares}")
SIZE = Text("{size:,} 行（{share:.1%}）", "{size:,} {rows} ({share:.1%})")
VALUE = Text("占{column}的 {share:.1%}", "{share:.1%} of {column}")
SEARCHED = Text(
    "比较了 {low} 至 {high} 个分群，其中 {chosen} 个最合适。",
    "Of {low} to {high} segments, {chosen} fit best.",
)
MEDIANS = Text(
    "各群的典型值（数值为中位数，类别为最常见的取值）：",
    "What is typical of each segment (medians, or the commonest category):",
)
ONLY_CATEGORIES = Text(
    "表中没有数值列，因此使用 mixed 度量。", "The table has no quantities, so the metric is mixed."
)
AS_MANY_AS_CLASSES = Text(
    "需要给定群数的方法按 {column} 的类别数 {count} 运行；其余方法自行确定群数。",
    "Methods that must be told the number of segments were given {count}, as in {column}; "
    "the rest found their own.",
)


def segment(table: PreparedTable, settings: SegmentSettings) -> tuple[Portraits, list[Text]]:
    search = WIDE_SEARCH if METHODS[settings.method].searches else SEARCH
    _announce_compiling([settings.method])
    with console.progress():
        clustering = cluster_rows(table.X, settings, table.weights, table.categories, search)
    notes = list(clustering.notes)
    if tried := [entry["k"] for entry in clustering.evidence]:
        notes.append(
            SEARCHED.format(low=min(tried), high=max(tried), chosen=clustering.classifier.n_clusters)
        )
    return portray(table, clustering.labels), notes


def show_segments(table: PreparedTable, portraits: Portraits, notes: Sequence[Text]) -> None:
    console.say(*table.notes, "")
    for number, size in portraits.sizes.items():
        shares = [
            SIZE.format(size=size, rows="row" if size == 1 else "rows", share=size / portraits.sizes.sum())
        ]
        shares += [
            VALUE.format(column=table.title(n), share=s)
            for n, s in portraits.value_shares.loc[number].items()
        ]
        heading = HEADING.format(number=number, shares=joined(shares, Text("，", ", ")))
        console.say(heading, same("    ") + portraits.descriptions[number])
    console.say("", MEDIANS)
    _show_in_pieces(
        ["", Text("全部", "All"), *map(str, portraits.sizes.index)],
        [[table.title(name), *cells] for name, cells in portraits.typical.items()],
        repeated=2,
    )
    console.say(*notes)


def compare(
    file: Path, request: Request, names: list[str], settings: SegmentSettings, encoding: str | None
) -> tuple[Comparison, list[Text]]:
    chosen = [] if names == ["all"] else names
    if chosen and all(find_method(name).categorical for name in chosen):
        settings = settings.model_copy(update={"method": chosen[0]})  # so that categories are chosen
    try:
        cells, table = open_table(file, request, settings, encoding)
    except NothingToUse:
        if chosen or "metric" in settings.model_fields_set:
            raise
        comparison, notes = compare(
            file, request, names, settings.model_copy(update={"metric": "mixed"}), encoding
        )
        return comparison, [ONLY_CATEGORIES, *notes]
    has_categories, notes = table.categories is not None, list(table.notes)
    names = chosen or usual_methods(settings.metric, has_categories, every=bool(names))

    truth = None
    if column := request.matched(list(cells), file.name).labels:
        truth = cells.loc[table.numbers.index, column]
        count = truth[truth != ""].nunique()
        if "segments" not in settings.model_fields_set and 2 <= count <= MAX_SEGMENTS:
            # Only the default changes, so methods that find their own number still do.
            settings = SegmentSettings.model_construct(
                settings.model_fields_set, **dict(settings, segments=count)
            )
            notes.append(AS_MANY_AS_CLASSES.format(count=count, column=column))
    if table.X.shape[1] > 1:
        notes += group_attributes(yardstick(table.X, None), [table.title(n) for n in table.numbers]).sentences
    _announce_compiling(names)
    with console.progress() as step:
        comparison = compare_methods(
            table.X, names, settings, table.weights, table.categories, truth, SEARCH, step
        )
    if not any(outcome.scores for outcome in comparison.outcomes):
        raise UserError(*dict.fromkeys(comparison.notes))
    return comparison, notes


def show_comparison(comparison: Comparison, notes: Sequence[Text]) -> None:
    console.say(*notes, "")
    _show_in_pieces(comparison.headers, comparison.rows, repeated=1)
    console.say(*comparison.legend, "", *comparison.notes)


def show_methods() -> None:
    headers = [
        Text("方法", "Method"),
        Text("说明", "What it is"),
        Text("群数", "Segments"),
        Text("度量", "Metrics"),
    ]
    rows: list[list[Text | str]] = [
        [name, method.title, _number(method), _metrics(method)] for name, method in METHODS.items()
    ]
    console.show_table(headers, rows, left=4)
    console.say(
        "",
        Text("度量：{names}。", "Metrics: {names}.").format(names=joined(map(same, measures.NAMES))),
        Text(
            "运行 antseg methods 方法名 可查看它的参数。",
            "`antseg methods NAME` shows a method's parameters.",
        ),
    )


def show_method(name: str) -> None:
    method = find_method(name)
    rows = Text(
        "最多 {count:,} 行的样本，其余归入最近的分群",
        "a sample of up to {count:,}; the rest join the nearest segment",
    )
    facts = {
        Text("群数", "Segments"): _number(method),
        Text("度量", "Metrics"): joined(map(same, method.metrics)),
        Text("所用的行", "Rows"): rows.format(count=method.max_rows)
        if method.max_rows
        else Text("全部", "all"),
    }
    line = Text("{key}：{value}", "{key}: {value}")
    console.say(
        line.format(key=name, value=method.title), *(line.format(key=k, value=v) for k, v in facts.items())
    )
    if parameters := method.parameters():
        derived = Text("由数据确定", "from the data")
        console.say("")
        console.show_table(
            ["--param", Text("默认值", "Default")],
            [[key, derived if p.default is None else str(p.default)] for key, p in parameters.items()],
            left=2,
        )


def _show_in_pieces(
    headers: Sequence[Text | str], rows: Sequence[Sequence[Text | str]], repeated: int
) -> None:
    """A table too wide for the terminal goes on below, led by its first columns, so that no figure folds."""
    widths = [
        max(cell_len(console.worded(cell)) for cell in column) + COLUMN_GAP
        for column in zip(headers, *rows, strict=True)
    ]
    pieces: list[list[int]] = []
    for column in range(repeated, len(headers)):
        if not pieces or sum(widths[c] for c in (*pieces[-1], column)) - COLUMN_GAP > console.out.width:
            pieces.append(list(range(repeated)))
        pieces[-1].append(column)
    for piece in pieces:
        console.show_table([headers[c] for c in piece], [[row[c] for c in piece] for row in rows])
        console.say("")


def _announce_compiling(names: Sequence[str]) -> None:
    if DEFAULT in names:
        from segmentation.cluster.combined import needs_compiling

        if needs_compiling():
            from etl.monthly.run import COMPILING

            console.err.print(console.worded(COMPILING))


def _number(method: Method) -> Text:
    return Text("自行确定", "finds its own") if method.finds_number else Text("需给定", "given")


def _metrics(method: Method) -> Text:
    if method.categorical:
        return Text("仅类别列", "categories only")
    if method.metrics == measures.DISTANCES:
        return Text("各种距离", "any distance")
    return Text("任意", "any") if method.metrics == measures.NAMES else joined(map(same, method.metrics))

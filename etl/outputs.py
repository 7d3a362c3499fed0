"""The check, before any work, that what a command will write can be written and destroys nothing."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from itertools import combinations
from pathlib import Path

from etl.files.atomic import ENDINGS, check_output
from etl.files.ours import written_by_antseg
from etl.locations import HIDDEN, fit_to_show, kind_of, local_path, sqlite_file
from etl.settings import Settings
from segmentation.text import Text, UserError

HOMES_OWN = ("catalogue.db*", "settings.toml", "*.lock", "runs", "book", "uploads")

OVER_THE_SOURCE = Text(
    "{out} 会覆盖数据源，或被当作其中的一张表。请换一个文件名。",
    "{out} would replace the source, or be taken for one of its tables. Choose another name.",
)
SOMEONE_ELSES = Text(
    "{out} 在数据源文件夹 {source} 中，且不是 antseg 写的，因此不会覆盖它。请换一个文件名。",
    "{out} is in the source's folder, {source}, and antseg did not write it, so it is not replaced. "
    "Choose another name.",
)
IN_THE_HOME = Text(
    "{out} 是 antseg 保存设置和运行的地方。请另选位置。",
    "{out} is where antseg keeps its settings and runs. Choose another place.",
)
SAME_FILE = Text(
    "{first} 和 {second} 是同一个文件 {out}，后写的会覆盖先写的。请各用一个文件名。",
    "{first} and {second} are the same file, {out}, so one would replace the other. Give each its own name.",
)
NOT_A_DATABASE = Text(
    "无法发布到 {name}：它不是数据库地址，不是 .db 文件，也不是设置中 [sources] 下某个数据库的名称。",
    "Cannot publish to {name}: it is not a database URL, a .db file, or the name of a database under "
    "[sources] in the settings.",
)


def check_outputs(
    source: Path | str,
    settings: Settings,
    home: Path | None = None,
    *,
    out: Path | None = None,
    report: Path | None = None,
    publish: str | None = None,
    publish_table: str = "",
) -> None:
    """Refuse outputs that would harm `source`, the sources in the settings, a home or each other."""
    location = settings.locate(str(source).strip())
    for given in (location, out, report):
        kind_of(str(given or ""))  # a URL given for a file is not to be repeated in a message
    database = _published_file(publish, publish_table, location, settings) if publish is not None else None
    given_files = {"--out": (out, ENDINGS), "--report": (report, [".xlsx"]), "--publish": (database, [])}
    files = {option: path for option, (path, _) in given_files.items() if path}

    for (first, one), (second, other) in combinations(files.items(), 2):
        if _same(one, other):
            raise UserError(SAME_FILE.format(first=first, second=second, out=other))
    for option, path in files.items():
        if _is_a_homes(path, home):
            raise UserError(IN_THE_HOME.format(out=path))
        if own := local_path(location):
            _check_apart(path, own, settings, adding=option == "--publish")
        for named in filter(None, map(local_path, settings.sources.values())):
            # The CRM's file may be named there, and so may the khxfzl that an earlier command wrote.
            if named.is_dir() or (named.exists() and option != "--publish" and not written_by_antseg(named)):
                _check_apart(path, named, settings, adding=option == "--publish")
        check_output(path, given_files[option][1])


def database_to_publish(target: str, settings: Settings) -> str:
    location = settings.locate(target)
    if kind_of(location) != "database":
        raise UserError(NOT_A_DATABASE.format(name=target if re.fullmatch(r"[\w.-]+", target) else HIDDEN))
    return location


def _published_file(target: str, table: str, source: str, settings: Settings) -> Path | None:
    """The file that publishing will write to, if the database is SQLite."""
    location = database_to_publish(target, settings)
    if file := sqlite_file(location):
        return file
    # One server has many names, and the user who publishes is seldom the one who reads.
    if len({fit_to_show(url).rpartition("/")[2] for url in (source, location)}) == 1:
        from etl.ledger.sources.names import tables_named

        if tables_named(table.rpartition(".")[2], settings, loosely=False):
            raise UserError(OVER_THE_SOURCE.format(out=table))
    return None


def _check_apart(path: Path, source: Path, settings: Settings, adding: bool) -> None:
    """`adding` is for a database, which gains a table and is not replaced."""
    if _same(path, source):
        raise UserError(OVER_THE_SOURCE.format(out=path))
    for name in _names_within(source, path):
        from etl.ledger.sources.names import tables_named

        if tables_named(name.with_suffix("").as_posix(), settings, loosely=True):
            raise UserError(OVER_THE_SOURCE.format(out=path))
        # A table need not be named like one: a workbook's sheets may be, or its columns may tell.
        if not adding and path.is_file() and path.stat().st_size and not written_by_antseg(path):
            raise UserError(SOMEONE_ELSES.format(out=path, source=source))


def _names_within(source: Path, path: Path) -> Iterator[Path]:
    """Each name under which a reader of the folder would come upon the file, through links too."""
    places = [path, Path(os.path.realpath(path))]
    seen: set[str] = set()
    for top, folders, files in os.walk(source, followlinks=True):
        folder = Path(top)
        within = folder.relative_to(source)
        yield from (within / place.name for place in places if _same(place.parent, folder))
        yield from (within / name for name in files if _leads_to(folder / name, path))
        if (real := os.path.realpath(folder)) in seen:  # links may form a loop
            folders.clear()
        seen.add(real)


def _leads_to(file: Path, path: Path) -> bool:
    return (os.path.exists(path) or file.is_symlink()) and _same(file, path)  # noqa: PTH110


def _is_a_homes(path: Path, home: Path | None) -> bool:
    real = Path(os.path.realpath(path))
    return any(
        any(fnmatch(place.name.lower(), own) for own in HOMES_OWN)
        and ((home and _same(place.parent, home)) or os.path.exists(place.parent / "catalogue.db"))  # noqa: PTH110
        for place in (real, *real.parents)
    )


def _same(one: Path, other: Path) -> bool:
    """The system knows whether two files are one. Of files yet to be made, case is taken not to count."""
    try:
        return one.samefile(other)
    except OSError:
        names = {os.path.realpath(path).casefold() for path in (one, other)}
        return len(names) == 1 and not any(map(os.path.exists, (one, other)))

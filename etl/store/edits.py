"""Segments' wording with the user's edits applied."""

from collections.abc import Mapping
from contextlib import nullcontext

from filelock import FileLock

from etl.store import Edit, Store
from segmentation.describe.naming import Identity
from segmentation.text import Language, Text, UserError, same

LONGEST = {"name": 40, "strategy": 1000}
OVERTAKEN = Text(
    "您编辑期间，有人把它改成了“{words}”。您的修改尚未保存；再保存一次即可取代。",
    "While you were editing, somebody changed it to '{words}'. "
    "Nothing is saved yet: save again to replace it.",
)


class Overtaken(UserError):
    """Somebody else changed the same words first."""


def edited(identities: Mapping[int, Identity], edits: Mapping[int, Edit]) -> dict[int, Identity]:
    result = {
        number: identity.model_copy(update=edits.get(number, Edit()).wording)
        for number, identity in identities.items()
    }
    # A later month can measure for one segment the very name that the user gave to another.
    renamed = [number for number in result if number in edits and edits[number].name]
    for number, identity in result.items():
        if number not in renamed and any(_clash(identity.name, result[own].name) for own in renamed):
            result[number] = identity.model_copy(update={"name": identity.name + same(f" #{number}")})
    return result


def _clash(one: Text, other: Text) -> bool:
    return one.zh == other.zh or one.en == other.en


def edit_segment(
    store: Store,
    number: int,
    lang: Language,
    name: str | None = None,
    strategy: str | None = None,
    *,
    seen: Identity | None = None,
) -> Identity:
    """Give a segment the user's own name or strategy. None leaves it as it is; "" restores the measured one.

    Words given in one language show in both, until the other is given words of its own. With `seen`,
    the segment as the user found it, only what they changed is stored, and never over somebody else's change.
    """
    with FileLock(store.home / ".edits.lock") if store.runs() else nullcontext():
        return _edit(store, number, lang, {"name": name, "strategy": strategy}, seen)


def _edit(
    store: Store, number: int, lang: Language, wanted: Mapping[str, str | None], seen: Identity | None
) -> Identity:
    runs, edits = store.runs(), store.edits()
    measured = {n: identity for run in runs for n, identity in run.month.identities.items()}
    shown = edited(measured, edits)
    if number not in shown:
        numbers = ", ".join(map(str, shown)) or "-"
        raise UserError(
            Text(
                f"没有 {number} 号客群。现有客群：{numbers}。",
                f"There is no segment {number}. The segments are: {numbers}.",
            )
        )
    edit = edits.get(number, Edit())
    for field, words in wanted.items():
        now, then = (getattr(identity, field)(lang) for identity in (shown[number], seen or shown[number]))
        if words is None or words.strip() in (now, then):
            continue
        if now != then:
            raise Overtaken(OVERTAKEN.format(words=now))
        if len(words) > LONGEST[field]:
            raise UserError(
                Text(
                    "名称最多 {name} 个字，策略最多 {strategy} 个字。",
                    "A name can have {name} characters at most, and a strategy {strategy}.",
                ).format(**LONGEST)
            )
        words = " ".join(words.split()) if field == "name" else words.strip()
        edit = edit.model_copy(update={field: getattr(edit, field) | {lang: words} if words else {}})
    for other in runs[-1].month.identities:
        if other != number and edit.name and _clash(edit.wording["name"], shown[other].name):
            raise UserError(
                Text(f"{other} 号客群已经叫这个名字。", f"Segment {other} already has that name.")
            )
    store.save_edit(number, edit)
    return edited(measured, {number: edit})[number]

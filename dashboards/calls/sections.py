"""A heading, its sentences and perhaps a table."""

from collections.abc import Callable
from dataclasses import dataclass, field

from dashboards.wording import Kind
from segmentation.text import Text

Figure = tuple[float, Kind]


@dataclass(frozen=True)
class Section:
    title: Text
    sentences: list[Text]
    headers: list[Text] = field(default_factory=list)
    rows: list[list[Text | Figure]] = field(default_factory=list)

    def reworded(self, change: Callable[[Text], Text]) -> Section:
        rows = [[change(cell) if isinstance(cell, Text) else cell for cell in row] for row in self.rows]
        return Section(
            change(self.title), list(map(change, self.sentences)), list(map(change, self.headers)), rows
        )

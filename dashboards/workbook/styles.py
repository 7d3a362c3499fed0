"""How cells look."""

import re
from typing import Any, Literal, NamedTuple

from dashboards import theme
from segmentation.text import Language

FONTS = {"zh": "微软雅黑", "en": "Arial"}
WHITE = "#FFFFFF"
THIN, THICK = 1, 5  # borders, as XlsxWriter numbers them

# The kinds of dashboards.wording, and those that only the workbook needs. A rounded cell keeps its fen,
# and `_)` keeps a figure off the cell's edge.
FORMATS = {
    "plain": "General",
    "text": "@",
    "prose": "General",  # some versions of Excel show long text in a "@" cell as ####
    "count": "#,##0_)",
    "number": "#,##0.0_)",
    "money": "#,##0.00_)",
    "share": "0.0%_)",
    "rate": "+0.00%_);-0.00%_);0.00%_)",
    "fee": "0.0000%_)",
    "yuan": "#,##0_)",
    "count_change": "+#,##0_);-#,##0_);0_)",
    "money_change": "+#,##0.00_);-#,##0.00_);0.00_)",
}

Role = Literal[
    "title", "heading", "alert", "note", "plain", "header", "body", "marked", "total", "tile", "headline"
]


class Look(NamedTuple):
    size: float = 10
    bold: bool = False
    ink: str = theme.INK
    fill: str | None = None
    ruled: bool = False


LOOKS: dict[Role, Look] = {
    "title": Look(16, bold=True, ink=theme.ACCENT),
    "heading": Look(11, bold=True, ink=theme.ACCENT),
    "alert": Look(11, bold=True, ink="#9C4A00", fill="#FDF0DF"),
    "note": Look(9, ink=theme.MUTED),
    "plain": Look(),
    "header": Look(bold=True, ink=WHITE, fill=theme.INK),
    "body": Look(ruled=True),
    "marked": Look(fill=theme.PAPER, ruled=True),
    "total": Look(bold=True, fill=theme.PAPER, ruled=True),
    "tile": Look(9, ink=theme.MUTED, fill=theme.PAPER),
    "headline": Look(15, bold=True, fill=theme.PAPER),
}


class Style(NamedTuple):
    role: Role
    kind: str = "text"
    colour: str | None = None  # a segment's, shown as a bar at the cell's edge

    @property
    def is_text(self) -> bool:
        return self.kind in ("text", "prose")

    def properties(self, lang: Language) -> dict[str, Any]:
        look = LOOKS[self.role]
        header, tile = self.role == "header", self.role in ("tile", "headline")
        sides = {"bottom": (THIN, theme.RULE)} if look.ruled else {}
        if tile:
            sides = dict.fromkeys(("left", "right"), (THICK, WHITE))
        if self.colour:
            sides["bottom" if header else "left"] = THICK, self.colour
        return {
            "font_name": FONTS[lang],
            "font_size": look.size,
            "font_color": look.ink,
            "bold": look.bold,
            "align": "center" if tile else "left" if self.is_text else "right",
            "valign": "vcenter",
            "text_wrap": self.kind == "prose" or header,
            "indent": int(header or (self.is_text and look.ruled)),
            "num_format": FORMATS["prose" if header else self.kind],
            **({"bg_color": look.fill} if look.fill else {}),
            **{side: weight for side, (weight, _) in sides.items()},
            **{f"{side}_color": colour for side, (_, colour) in sides.items()},
        }


def text_width(text: str) -> float:
    """In Excel's unit of column width. A Chinese character is three bytes long and about two units wide."""
    return 1.08 * len(text) + 0.46 * (len(text.encode(errors="replace")) - len(text))


def count_lines(text: str, room: float) -> int:
    """How many lines the text takes, if it breaks at spaces and around Chinese characters."""
    lines = 0
    for paragraph in text.split("\n"):
        lines, used = lines + 1, 0.0
        for word in re.findall(r"[!-~]+ ?|.", paragraph):
            # Running text is narrower than the digits and capitals that a column must allow for.
            width = text_width(word) * (0.88 if word.isascii() else 1)
            if used and used + width > room:
                lines, used = lines + 1, 0
            lines, used = lines + int(width // room), used + width % room
    return lines

"""Colours, and how a segment is marked, in the dashboard and the workbook."""

from colorsys import hls_to_rgb

from segmentation.status import CLOSED, NEW

INK = "#1F2D3D"
MUTED = "#6B7785"
ACCENT = "#27557F"
PAPER = "#F4F6F9"
RULE = "#D9DFE7"
OUTSIDE = "#B8C0CA"

# No pure red or green comes early: to a Chinese broker those mean a rise and a fall.
_SEGMENTS = (
    *("#27557F", "#E08A2E", "#2A9D9A", "#7FA8D6", "#9A7BB5", "#C9627D"),
    *("#8A9A3B", "#8C6A4F", "#D9B93B", "#5B5FC7", "#5C7470", "#B5533C"),
)
_APART = {NEW: "#A9B45C", CLOSED: "#8C96A3"}


def colour(segment: int) -> str:
    """A segment keeps its number across months and refits, and so its colour. 0 is grey."""
    if segment in _APART:
        return _APART[segment]
    if segment <= len(_SEGMENTS):
        return (OUTSIDE, *_SEGMENTS)[segment]
    # Steps of the golden ratio round the colour wheel never come back to a hue.
    return "#" + "".join(f"{round(255 * part):02X}" for part in hls_to_rgb(segment * 0.618034 % 1, 0.45, 0.5))


def prefix(segment: int) -> str:
    """What stands before a segment's name. "998 New accounts" would be read as a count."""
    return "" if segment in _APART else f"{segment} "

"""Matplotlib figures, made and saved without pyplot and its global state."""

from base64 import b64encode
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import IO

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogFormatter, NullFormatter

from evorules.store.output import replacing

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
GREY = "#777777"
_DOTS_AN_INCH = 130


def new_figure(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (7, 4), share_y: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure of `size` inches, and its panels row by row."""
    figure = Figure(figsize=size, layout="constrained")
    panels = list(figure.subplots(rows, columns, sharey=share_y, squeeze=False).flat)
    for axes in panels:
        axes.set_prop_cycle(color=COLOURS)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e8e8e8")
        axes.set_axisbelow(True)
    return figure, panels


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def legend_above(figure: Figure, handles: Iterable[Artist]) -> None:
    figure.legend(handles=list(handles), loc="outside upper center", ncols=4, frameon=False)


def save_figure(figure: Figure, path: Path) -> None:
    """Write a figure, whole or not at all, in the format of the file's suffix."""
    with replacing(path, binary=True) as file:
        _render(figure, file, path.suffix[1:].lower())


def inline_image(figure: Figure) -> str:
    """A figure as the `src` of an image."""
    image = BytesIO()
    _render(figure, image, "svg")
    return "data:image/svg+xml;base64," + b64encode(image.getvalue()).decode()


def _render(figure: Figure, file: IO[bytes], format: str) -> None:
    """No text is read as mathematics, as a user's names may hold dollar signs."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            # The default labels of a logarithmic axis are written as mathematics.
            if isinstance(axis.get_major_formatter(), LogFormatter):
                axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
                axis.set_minor_formatter(NullFormatter())
    for text in figure.findobj(Text):
        text.set_parse_math(False)
    # Text stays text in SVG, so that the browser's fonts cover every script.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "evorules"}):
        figure.savefig(file, format=format, dpi=_DOTS_AN_INCH)

"""The colours and axes that all plots share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sklearn_lssvm._extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# After the palette of Okabe and Ito, with a deeper red to stand apart from the orange.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
PINK = "#CC79A7"
SKY = "#56B4E9"
RED = "#C4262E"
GREY = "#8A8A8A"


def open_axes(ax: Axes | None, size: tuple[float, float]) -> Axes:
    """Return `ax`, or the axes of a new figure of `size` inches, with half of the frame off."""
    if ax is None:
        pyplot = require("matplotlib.pyplot", extra="plot")
        ax = pyplot.subplots(figsize=size, layout="constrained")[1]
    elif not isinstance(ax, require("matplotlib.axes", extra="plot").Axes):
        raise ValueError(f"ax must be one Matplotlib Axes or None, got {type(ax).__name__}.")
    ax.spines[["top", "right"]].set_visible(False)
    return ax

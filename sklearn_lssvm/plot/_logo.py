"""Sequence logos."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import entr

from sklearn_lssvm.plot._style import BLUE, GREEN, ORANGE, RED, open_axes
from sklearn_lssvm.validation.motifs import fitted_motif

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOURS = {"A": GREEN, "C": BLUE, "G": ORANGE, "T": RED}
_GAP = 2  # Empty columns between two motifs.


def motif_logo(classifier: Any, *, motif: int | None = None, ax: Axes | None = None) -> Axes:
    """Draw the sequence logo of each motif that a classifier has found.

    At each position the letters are stacked by their frequency f in the training sites, to a
    total height of ``2 + Σ f log₂ f`` bits.

    Parameters
    ----------
    classifier : LatentSSVMClassifier
        Fitted with :class:`~sklearn_lssvm.Motif`. A search or a pipeline around one works too.
    motif : int, default=None
        The index of the one motif to draw. By default all are drawn, side by side.
    ax : matplotlib.axes.Axes, default=None
        Where to draw. By default in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn in.

    Examples
    --------
    >>> from sklearn_lssvm import LatentSSVMClassifier, Motif, datasets, plot
    >>> X, y = datasets.make_motif_sequences(100, 40, motif="GATAAG", random_state=0)
    >>> classifier = LatentSSVMClassifier(Motif(width=6), C=0.1, random_state=0).fit(X, y)
    >>> plot.motif_logo(classifier).get_ylabel()
    'bits'
    """
    latent = fitted_motif(classifier)
    n_motifs, width, _ = latent.frequencies_.shape
    if motif is not None and not (isinstance(motif, Integral) and 0 <= motif < n_motifs):
        raise ValueError(f"motif must be None or an index from 0 to {n_motifs - 1}, got {motif!r}.")
    shown = range(n_motifs) if motif is None else [motif]
    n_columns = len(shown) * (width + _GAP) - _GAP
    ax = open_axes(ax, (min(1.0 + 0.42 * n_columns, 24.0), 2.5))

    offsets = (width + _GAP) * np.arange(len(shown))
    for index, offset in zip(shown, offsets, strict=True):
        for position, frequencies in enumerate(latent.frequencies_[index], start=1):
            _draw_stack(ax, offset + position, frequencies)
        n_sites = int(latent.n_sites_[index])
        caption = f"{latent.consensus_[index]}  ·  {n_sites:,} site{'s' * (n_sites != 1)}"
        ax.text(offset + (width + 1) / 2, 2.08, caption, ha="center", va="bottom")

    positions = np.arange(1, width + 1) if n_columns <= 60 else np.r_[1, 5 : width + 1 : 5]
    ax.set_xticks(np.add.outer(offsets, positions).ravel(), np.tile(positions, len(shown)))
    ax.set(xlim=(0.35, n_columns + 0.65), ylim=(0, 2.35), yticks=[0, 1, 2])
    ax.set(xlabel="position", ylabel="bits")
    ax.tick_params(axis="x", length=0)
    ax.spines["left"].set_bounds(0, 2)
    ax.spines["bottom"].set_visible(False)
    return ax


def _draw_stack(ax: Axes, x: float, frequencies: np.ndarray) -> None:
    """Stack the letters of one position, with the most frequent on top."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.patches import PathPatch
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import Bbox, BboxTransform

    heights = frequencies * (2 - entr(frequencies).sum() / np.log(2))
    font = FontProperties(family="DejaVu Sans", weight="bold")  # Ships with Matplotlib.
    bottom = 0.0
    for base in np.argsort(heights, kind="stable"):
        if heights[base] > 1e-9:
            letter = "ACGT"[base]
            glyph = TextPath((0, 0), letter, prop=font, usetex=False)
            box = Bbox.from_bounds(x - 0.47, bottom, 0.94, heights[base])
            outline = BboxTransform(glyph.get_extents(), box).transform_path(glyph)
            ax.add_patch(PathPatch(outline, facecolor=_COLOURS[letter], linewidth=0))
            bottom += heights[base]

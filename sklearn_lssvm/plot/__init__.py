"""Pictures of what a model has learned. They need Matplotlib, from the ``plot`` extra."""

from sklearn_lssvm.plot._chain import tag_features, transitions
from sklearn_lssvm.plot._curves import objective_curve, precision_curve
from sklearn_lssvm.plot._forest import forest
from sklearn_lssvm.plot._link import link
from sklearn_lssvm.plot._logo import motif_logo
from sklearn_lssvm.plot._sites import site_positions

__all__ = [
    "forest",
    "link",
    "motif_logo",
    "objective_curve",
    "precision_curve",
    "site_positions",
    "tag_features",
    "transitions",
]

"""Pictures of what a model has learned. They need Matplotlib, from the ``plot`` extra."""

from ._curves import objective_curve, precision_curve
from ._forest import forest
from ._logo import motif_logo

__all__ = ["forest", "motif_logo", "objective_curve", "precision_curve"]

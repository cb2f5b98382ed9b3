"""Latent structural SVMs (Yu and Joachims, ICML 2009) as scikit-learn estimators.

Only the names listed here, and those that the listed modules export, are public.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from sklearn_lssvm.estimators.classifier import LatentSSVMClassifier
from sklearn_lssvm.estimators.clusterer import LatentSSVMClusterer
from sklearn_lssvm.estimators.custom import LatentSSVM
from sklearn_lssvm.estimators.latents.bags import Bags
from sklearn_lssvm.estimators.latents.motif import Motif
from sklearn_lssvm.estimators.latents.subclasses import Subclasses
from sklearn_lssvm.estimators.link_table import link_table
from sklearn_lssvm.estimators.ranker import LatentSSVMRanker
from sklearn_lssvm.estimators.tagger import LatentSSVMTagger
from sklearn_lssvm.problems.user.audit import check_problem
from sklearn_lssvm.problems.user.definition import LatentProblem
from sklearn_lssvm.sets import KnownPairs, PairGraph, PerSet, split_by_group

if TYPE_CHECKING:
    from sklearn_lssvm import datasets, distributed, features, io, metrics, motifs, plot

__version__ = "0.2.0"

__all__ = [
    "Bags",
    "KnownPairs",
    "LatentProblem",
    "LatentSSVM",
    "LatentSSVMClassifier",
    "LatentSSVMClusterer",
    "LatentSSVMRanker",
    "LatentSSVMTagger",
    "Motif",
    "PairGraph",
    "PerSet",
    "Subclasses",
    "check_problem",
    "datasets",
    "distributed",
    "features",
    "io",
    "link_table",
    "metrics",
    "motifs",
    "plot",
    "split_by_group",
]


def __getattr__(name: str) -> ModuleType:
    """Load a module on first use."""
    if name in __all__:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

"""Latent structural SVMs (Yu and Joachims, ICML 2009) as scikit-learn estimators.

Only the names listed here, and those that the listed modules export, are public.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from sklearn_lssvm.data.graph import Graph
from sklearn_lssvm.data.known_pairs import KnownPairs
from sklearn_lssvm.data.pair_graph import PairGraph
from sklearn_lssvm.data.sets.groups import split_by_group
from sklearn_lssvm.data.sets.per_set import PerSet
from sklearn_lssvm.fields.dna.motif import Motif
from sklearn_lssvm.fields.records.link_table import link_table
from sklearn_lssvm.runtime.pickles import publish
from sklearn_lssvm.tasks.classify.bags import Bags
from sklearn_lssvm.tasks.classify.classifier import LatentSSVMClassifier
from sklearn_lssvm.tasks.classify.subclasses import Subclasses
from sklearn_lssvm.tasks.cluster.clusterer import LatentSSVMClusterer
from sklearn_lssvm.tasks.custom.audit import check_problem
from sklearn_lssvm.tasks.custom.definition import LatentProblem
from sklearn_lssvm.tasks.custom.estimator import LatentSSVM
from sklearn_lssvm.tasks.rank.ranker import LatentSSVMRanker
from sklearn_lssvm.tasks.tag.tagger import LatentSSVMTagger

if TYPE_CHECKING:
    from sklearn_lssvm import datasets, distributed, features, io, metrics, motifs, plot

__version__ = "0.3.0"

__all__ = [
    "Bags",
    "Graph",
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
publish(__name__)


def __getattr__(name: str) -> ModuleType:
    """Load a module on first use."""
    if name in __all__:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

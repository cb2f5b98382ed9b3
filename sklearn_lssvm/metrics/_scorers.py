"""Scorers for ``scoring=`` that know about queries and sets."""

from __future__ import annotations

from collections.abc import Callable
from inspect import signature
from typing import Any

from numpy.typing import ArrayLike
from sklearn.utils.metadata_routing import MetadataRequest

from sklearn_lssvm._sklearn_hooks import TakesWeights
from sklearn_lssvm.metrics._clustering import (
    b_cubed,
    ceaf_e,
    ceaf_m,
    conll_score,
    lea,
    mitre_loss,
    muc,
    pair_loss,
    pairwise,
)
from sklearn_lssvm.metrics._ranking import (
    average_precision,
    ndcg_at_k,
    precision_at_k,
    reciprocal_rank,
)
from sklearn_lssvm.metrics.rankings import document_scores, requests_groups
from sklearn_lssvm.sets import is_list_of_sets
from sklearn_lssvm.validation.clusters import are_entities, without_unknown
from sklearn_lssvm.validation.layouts import TWO_WAYS_OUT
from sklearn_lssvm.validation.models import final_step
from sklearn_lssvm.validation.parameters import check_cutoff, check_option

_RANKING_SCORES: dict[str, Callable[..., float]] = {
    "precision": precision_at_k,
    "ndcg": ndcg_at_k,
    "map": average_precision,
    "mrr": reciprocal_rank,
}
_CLUSTERING_SCORES: dict[str, tuple[Callable[..., Any], Callable[[Any], float]]] = {
    "conll": (conll_score, lambda score: score),
    "muc": (muc, lambda result: result.f1),
    "b_cubed": (b_cubed, lambda result: result.f1),
    "ceaf_e": (ceaf_e, lambda result: result.f1),
    "ceaf_m": (ceaf_m, lambda result: result.f1),
    "lea": (lea, lambda result: result.f1),
    "pairwise": (pairwise, lambda result: result.f1),
    "neg_mitre_loss": (mitre_loss, lambda loss: -loss),
    "neg_pair_loss": (pair_loss, lambda loss: -loss),
}


def ranking_scorer(
    metric: str, k: int | None = None, *, min_relevance: float | None = None
) -> Callable[..., float]:
    """Make a scorer that judges how any estimator ranks the documents of each query.

    Documents are ranked by ``predict``; for a binary classifier, by ``decision_function`` or
    ``predict_proba``. A list of queries needs no set-up. For flat rows the scorer requests
    `groups` under metadata routing, and raises an error if it gets none.

    Parameters
    ----------
    metric : {"precision", "ndcg", "map", "mrr"}
        :func:`precision_at_k`, :func:`ndcg_at_k`, :func:`average_precision` or
        :func:`reciprocal_rank`.
    k : int, default=None
        How many documents to take from each query. None takes all, but precision needs a number.
    min_relevance : float, default=None
        A lower grade is irrelevant. By default as in the measure: 1, or 0 for NDCG.

    Returns
    -------
    callable
        ``scorer(estimator, X, y, *, groups=None, sample_weight=None)``. Like scikit-learn's
        scorers it has ``set_score_request``, to route `sample_weight` or to rename `groups`.

    Notes
    -----
    LightGBM's ranker takes the sizes of queries, which cross-validation cannot split. Give it a
    ``fit`` that takes their ids::

        class LambdaRank(lightgbm.LGBMRanker):
            def fit(self, X, y, groups):
                rows = np.argsort(groups, kind="stable")
                sizes = np.unique(groups, return_counts=True)[1]
                return super().fit(X[rows], y[rows], group=sizes)

        ranker = LambdaRank().set_fit_request(groups=True)

    Examples
    --------
    >>> import sklearn
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn.model_selection import GroupKFold, cross_val_score
    >>> from sklearn_lssvm.metrics import ranking_scorer
    >>> X, y, qid = [[1], [0], [3], [2]], [1, 0, 1, 0], ["a", "a", "b", "b"]
    >>> scorer = ranking_scorer("ndcg", k=1)
    >>> with sklearn.config_context(enable_metadata_routing=True):
    ...     cross_val_score(Ridge(), X, y, cv=GroupKFold(2), scoring=scorer, params={"groups": qid})
    array([1., 1.])
    """
    check_option("metric", metric, _RANKING_SCORES)
    if k is None and metric == "precision":
        raise ValueError("Precision needs a cut-off, as in ranking_scorer('precision', k=10).")
    if min_relevance is None:
        min_relevance = 0 if metric == "ndcg" else 1
    check_cutoff(1 if k is None else k, min_relevance)
    return _RankingScorer(metric, k, min_relevance)


def precision_at_k_scorer(k: int = 5, *, min_relevance: float = 1) -> Callable[..., float]:
    """Make a scorer that gives the mean :func:`precision_at_k` of any estimator.

    Parameters
    ----------
    k : int, default=5
        How many documents to take from each query.
    min_relevance : float, default=1
        A document is relevant if ``y >= min_relevance``.

    Returns
    -------
    callable
        The :func:`ranking_scorer` for ``"precision"``.

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn_lssvm.metrics import precision_at_k_scorer
    >>> X, y, qid = [[1], [0], [3], [2]], [1, 0, 1, 0], ["a", "a", "b", "b"]
    >>> precision_at_k_scorer(k=1)(Ridge().fit(X, y), X, y, groups=qid)
    1.0
    """
    return ranking_scorer("precision", k, min_relevance=min_relevance)


def clustering_scorer(metric: str = "conll") -> Callable[..., float]:
    """Make a scorer that compares an estimator's predicted clusters with the true ones.

    A list of sets needs no set-up. For flat rows the scorer requests `groups` under metadata
    routing; without them, or if they are the true clusters, the rows are one set. Items with a
    missing label are left out.

    Parameters
    ----------
    metric : str, default="conll"
        ``"conll"``; the F1 of ``"muc"``, ``"b_cubed"``, ``"ceaf_e"``, ``"ceaf_m"``, ``"lea"``
        or ``"pairwise"``; or ``"neg_mitre_loss"`` or ``"neg_pair_loss"``, negated so that higher
        is better.

    Returns
    -------
    callable
        ``scorer(estimator, X, y, *, groups=None, sample_weight=None)``. Like scikit-learn's
        scorers it has ``set_score_request``, to route `sample_weight` or to rename `groups`.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> from sklearn_lssvm.metrics import clustering_scorer
    >>> X = [[0.0], [0.1], [5.0], [5.1]]
    >>> clustering_scorer("b_cubed")(KMeans(2, random_state=0).fit(X), X, ["a", "a", "b", "b"])
    1.0
    """
    check_option("metric", metric, _CLUSTERING_SCORES)
    return _ClusteringScorer(metric)


class _SetScorer(TakesWeights):
    """The side of a scorer that scikit-learn's metadata routing talks to."""

    def __init__(self) -> None:
        self._requests: dict[str, bool | str | None] = {"groups": True, "sample_weight": None}

    def set_score_request(self, **requests: bool | str | None) -> _SetScorer:
        """Say whether `groups` and `sample_weight` are routed here, or under which name."""
        unknown = sorted(requests.keys() - self._requests.keys())
        if unknown:
            raise ValueError(f"This scorer takes only groups and sample_weight, got {unknown}.")
        self._requests.update(requests)
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        """Return what this scorer requests."""
        routing = MetadataRequest(owner=repr(self))
        for name, alias in self._requests.items():
            routing.score.add_request(param=name, alias=alias)
        return routing

    @staticmethod
    def _predict(estimator: Any, X: Any, groups: Any) -> Any:
        """Predict, with `groups` if the estimator takes them."""
        # A search's own predict would not pass groups on.
        estimator = getattr(estimator, "best_estimator_", estimator)
        if groups is not None and (
            "groups" in signature(final_step(estimator).predict).parameters
            or requests_groups(estimator, "predict")
        ):
            return estimator.predict(X, groups=groups)
        return estimator.predict(X)


class _RankingScorer(_SetScorer):
    def __init__(self, metric: str, k: int | None, min_relevance: float) -> None:
        super().__init__()
        self.metric = metric
        self.k = k
        self.min_relevance = min_relevance

    def __repr__(self) -> str:
        return f"ranking_scorer({self.metric!r}, k={self.k}, min_relevance={self.min_relevance})"

    def __reduce__(self) -> tuple:
        return ranking_scorer, (self.metric, self.k), vars(self)

    def __call__(
        self,
        estimator: Any,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        if groups is None and not is_list_of_sets(y, of_labels=True):
            raise ValueError(
                f"{self!r} got flat rows without groups, so it cannot tell the queries apart. "
                + TWO_WAYS_OUT
            )
        return _RANKING_SCORES[self.metric](
            y,
            document_scores(estimator, X, groups),
            k=self.k,
            groups=None if is_list_of_sets(X) else groups,
            min_relevance=self.min_relevance,
            sample_weight=sample_weight,
        )


class _PrecisionScorer(_RankingScorer):
    """The class that searches pickled in format 1 name."""

    metric = "precision"


class _ClusteringScorer(_SetScorer):
    """Searches pickled in format 1 name this class."""

    def __init__(self, metric: str) -> None:
        super().__init__()
        self.metric = metric

    def __repr__(self) -> str:
        return f"clustering_scorer({self.metric!r})"

    def __reduce__(self) -> tuple:
        return clustering_scorer, (self.metric,), vars(self)

    def __call__(
        self,
        estimator: Any,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        # With a list of sets, groups can only be meant for the splitter.
        groups = None if is_list_of_sets(y, of_labels=True) else groups
        had_groups = getattr(final_step(estimator), "_fitted_with_groups_", False)
        if not had_groups and are_entities(groups, y):  # So can the entities of one table.
            groups = None
        labels = self._predict(estimator, X, groups)
        y, labels, groups, sample_weight = without_unknown(y, labels, groups, sample_weight)
        measure, to_score = _CLUSTERING_SCORES[self.metric]
        return to_score(measure(y, labels, groups=groups, sample_weight=sample_weight))


# Pickled scorers name these functions, and so no private module.
ranking_scorer.__module__ = clustering_scorer.__module__ = "sklearn_lssvm.metrics"

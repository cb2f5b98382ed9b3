"""A clusterer's candidate pairs as a table, for review."""

from typing import Any

import numpy as np

from sklearn_lssvm.base.wrappers import earlier_steps, final_step
from sklearn_lssvm.data.frames import is_pandas
from sklearn_lssvm.data.sets.layouts import Layout
from sklearn_lssvm.runtime.extras import require
from sklearn_lssvm.runtime.kernels import Floats, Ints
from sklearn_lssvm.tasks.cluster.clusterer import LatentSSVMClusterer
from sklearn_lssvm.tasks.cluster.graphs.packing import PackedSets
from sklearn_lssvm.tasks.cluster.truth import read_ids

#: The columns that are no field's.
COLUMNS = ("set", "left", "right", "score", "probability", "linked", "intercept")
_MOST_CONTRIBUTIONS = 2**28


def link_table(
    model: Any, X: Any, *, contributions: bool = False, groups: Any = None, known: Any = None
) -> Any:
    """List the candidate pairs with their scores, probabilities and reasons.

    This function needs pandas, which the ``records`` extra brings.

    Parameters
    ----------
    model : estimator
        A fitted :class:`LatentSSVMClusterer`, or a pipeline or search that ends in one.
    X : table, document, set or list of them
        What ``model.predict`` takes.
    contributions : bool, default=False
        Whether to add a column for each field, and ``intercept``. They sum to ``score``. A feature
        named ``"city: equal"`` belongs to the field ``city``, and any other is a field of its own.
        A field that shares the name of a column below gets ``" (field)"`` appended.
    groups : array-like of shape (n_rows,), default=None
        The set of each flat row.
    known : list of array-like, array-like or KnownPairs, default=None
        Ids or verdicts, as for ``predict``. A pair that they settle has a probability of 1 or 0,
        and is linked if it is one entity.

    Returns
    -------
    pandas.DataFrame
        A row for each candidate pair, in the order of ``candidate_edges``.

        =============== =========================================================================
        ``set``         The position of the pair's set in `X`, or its id in `groups`
        ``left``,       The two items: their index labels, or a graph's `items`, or else their
        ``right``       positions. With `source`, ``left`` is from the table that comes first
        ``score``       As from ``decision_function``
        ``probability`` That the two are one entity: by their score and, in a matching, by their
                        rivals and the share of items with a partner
        ``linked``      Whether the pair is one of the model's links, as from ``predict_latent``.
                        Two items of a larger cluster may be joined only through others
        =============== =========================================================================

    See Also
    --------
    plot.link : Draws the contributions to one pair.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_lssvm import LatentSSVMClusterer, link_table
    >>> from sklearn_lssvm.features import RecordPairs
    >>> table = pd.DataFrame({"name": ["Café Rose", "Blue Door", "cafe roses"]}, index=list("abc"))
    >>> model = make_pipeline(RecordPairs(), LatentSSVMClusterer()).fit(table, [0, 1, 0])
    >>> link_table(model, table)[["left", "right", "linked"]]
      left right  linked
    0    a     b   False
    1    a     c    True
    2    b     c   False
    >>> list(link_table(model, table, contributions=True).columns[6:])
    ['name', 'whole record', 'intercept']
    """
    pd = require("pandas", extra="records")
    clusterer, sets = final_step(model), X
    if not isinstance(clusterer, LatentSSVMClusterer):
        raise ValueError(
            "model must be a fitted LatentSSVMClusterer, or a pipeline or a refitted search that "
            f"ends in one, but it ends in a {type(clusterer).__name__}."
        )
    for steps in earlier_steps(model):
        sets = steps.transform(sets)
    packed = clusterer._pack(sets, groups)
    fields = _fields(clusterer, len(packed.graphs.edges)) if contributions else {}
    linker = clusterer._linker(packed)
    linked = np.zeros(len(linker.scores), bool)
    probability = linker.probabilities(clusterer._sigmoid_)
    if known is None:
        linked[linker.best()] = True
    else:
        truth = read_ids(known, packed.layout, "known")[1]
        is_known, linked = truth.verdicts(packed.graphs.edges)
        probability[is_known] = linked[is_known]
        linked[linker.around(truth)] = True
    columns: dict[str, Any] = {"score": linker.scores, "probability": probability, "linked": linked}
    for name, weights in fields.items():
        columns[name] = packed.features.scores(weights, linker.n_threads) if len(linked) else []
    if contributions:
        columns["intercept"] = np.full(len(linked), clusterer.intercept_)

    layout, edges = packed.layout, _by_source(packed)
    owner = np.repeat(np.arange(len(layout.ptr) - 1), np.diff(packed.graphs.edge_ptr))
    if layout.is_grouped:
        owner = pd.Index(list(groups), tupleize_cols=False)[layout.order[layout.ptr[owner]]]
    items = pd.Index(_item_names(X, sets, layout), tupleize_cols=False)
    ends = {"set": owner, "left": items[edges[:, 0]], "right": items[edges[:, 1]]}
    return pd.DataFrame(ends | {name: packed.as_given(values) for name, values in columns.items()})


def _by_source(packed: PackedSets) -> Ints:
    """Return the edges as given, but turned to run from an earlier table to a later one."""
    edges = packed.edges_as_given()
    if packed.given is None:
        return edges
    parts = [graph._notes.get("sources", np.zeros(graph.n_items)) for graph in packed.given]
    left, right = np.concatenate(parts)[edges.T]
    return np.where((left > right)[:, None], edges[:, ::-1], edges)


def _fields(clusterer: LatentSSVMClusterer, n_pairs: int) -> dict[str, Floats]:
    """Return for each field the model's weights, with those of the other fields at 0."""
    coef, names = clusterer.coef_, getattr(clusterer, "feature_names_in_", ())
    if len(names) != len(coef) or (callable(clusterer.pair_features)):
        names = [f"x{column}" for column in range(len(coef))]
    owners = np.array([name.rsplit(": ", 1)[0] for name in names], dtype=object)
    fields = dict.fromkeys(owners)
    if len(fields) * max(n_pairs, len(coef)) > _MOST_CONTRIBUTIONS:
        raise ValueError(
            f"{len(fields):,} fields of {n_pairs:,} pairs are too many contributions: the limit is "
            f"{_MOST_CONTRIBUTIONS:,}. Pass fewer items, or contributions=False."
        )
    return {
        f"{name} (field)" if name in COLUMNS else name: np.append(coef * (owners == name), 0.0)
        for name in fields
    }


def _item_names(X: Any, sets: Any, layout: Layout) -> list[Any]:
    """Name the items of a list's sets one after another, or the flat rows."""
    if not layout.is_list:
        X, sets = [X], [sets]
    elif not isinstance(X, list | tuple | np.ndarray) or len(X) != len(sets):
        X = sets
    names: list[Any] = []
    for given, one_set, (start, stop) in zip(X, sets, layout.bounds(), strict=True):
        # A document's items are the texts of its mentions, which do not tell them apart.
        items = None if hasattr(given, "mentions") else getattr(one_set, "items", None)
        indexes = [frame.index for frame in (one_set, given) if is_pandas(frame)]
        choices = [items] if isinstance(items, list | tuple) else indexes
        size = stop - start
        names.extend(next((one for one in choices if len(one) == size), range(size)))
    return names

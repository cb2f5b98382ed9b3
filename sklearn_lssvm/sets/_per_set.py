"""A scikit-learn transformer, applied to the rows of every set."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, MetaEstimatorMixin, TransformerMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from sklearn_lssvm._extras import require
from sklearn_lssvm._persistence import Versioned
from sklearn_lssvm.sets._groups import is_list_of_sets, label_array, number_ids
from sklearn_lssvm.sets._pair_graph import PairGraph


# scikit-learn's wrapping of outputs would take a list of sets for one table.
class PerSet(
    Versioned, MetaEstimatorMixin, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None
):  # type: ignore[call-arg]
    """Fit a transformer on the rows of all sets together, and apply it to each set.

    This brings scalers, encoders and kernel approximations into a ``Pipeline`` whose samples are
    sets. Each set comes back as the kind that it went in as.

    ==================== ============================= ======================================
    a set                its rows                      the `y` that the transformer sees
    ==================== ============================= ======================================
    matrix or DataFrame  instances, documents or items each row's label, or else its bag's
    array (m, m, d)      all m² cells                  whether the two items share a cluster
    :class:`PairGraph`   edges                         whether the two items share a cluster
    ==================== ============================= ======================================

    Parameters
    ----------
    transformer : transformer
        Any scikit-learn transformer that returns one row for each row.

    Attributes
    ----------
    transformer_ : transformer
        The fitted clone of `transformer`.
    n_features_in_ : int
        The number of features in a row.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if the sets are DataFrames or graphs that have names.

    Examples
    --------
    >>> from sklearn.preprocessing import MinMaxScaler
    >>> from sklearn_lssvm import PerSet
    >>> bags = [[[0.0], [1.0]], [[4.0]]]
    >>> [bag.tolist() for bag in PerSet(MinMaxScaler()).fit_transform(bags)]
    [[[0.0], [0.25]], [[1.0]]]
    """

    __module__ = "sklearn_lssvm"

    def __init__(self, transformer: Any) -> None:
        self.transformer = transformer

    def fit(self, X: Any, y: Any = None) -> PerSet:
        """Fit the transformer on the rows of all sets.

        Parameters
        ----------
        X : list of sets, or one set
            The sets. Flat rows count as one set.
        y : list, default=None
            For each set, one label or an array of labels. Passed on if it matches the sets.

        Returns
        -------
        PerSet
            This transformer, fitted.
        """
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit the transformer on the rows of all sets, and transform each set.

        Parameters
        ----------
        X : list of sets, or one set
            The sets. Flat rows count as one set.
        y : list, default=None
            For each set, one label or an array of labels. Passed on if it matches the sets.

        Returns
        -------
        list of sets, or one set
            The sets with their new features, in the layout of `X`.
        """
        many = is_list_of_sets(X)
        sets = _as_sets(X if many else [X])
        rows = _stack_rows(sets)
        if rows is None:
            raise ValueError("PerSet needs at least one row to fit on, but X has none.")
        names = _feature_names(sets)
        transformer = clone(self.transformer)
        new_rows = transformer.fit_transform(rows, _row_labels(sets, y if many else [y]))

        self.transformer_ = transformer
        self.n_features_in_ = rows.shape[1]
        self._n_features_out = np.shape(new_rows)[1]
        if names is not None:
            self.feature_names_in_ = names
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        new_sets = self._unstack_rows(new_rows, sets)
        return new_sets if many else new_sets[0]

    def transform(self, X: Any) -> Any:
        """Transform each set.

        Parameters
        ----------
        X : list of sets, or one set
            The sets. Flat rows count as one set.

        Returns
        -------
        list of sets, or one set
            The sets with their new features, in the layout of `X`.
        """
        check_is_fitted(self)
        many = is_list_of_sets(X) or (isinstance(X, list | tuple) and not X)
        sets = _as_sets(X if many else [X])
        rows = _stack_rows(sets)
        if rows is None:
            new_rows = np.empty((0, self._n_features_out))
        else:
            new_rows = self.transformer_.transform(rows)
        # A transformer checks the columns of a DataFrame, but never sees a graph's names.
        names = _feature_names([one for one in sets if isinstance(one, PairGraph)])
        fitted_names: Any = getattr(self, "feature_names_in_", names)
        if names is not None and not np.array_equal(names, fitted_names):
            raise ValueError(
                f"The graphs have the features {names}, but PerSet was fitted on {fitted_names}."
            )
        new_sets = self._unstack_rows(new_rows, sets)
        return new_sets if many else new_sets[0]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the transformed features.

        Parameters
        ----------
        input_features : array-like of str, default=None
            The names of the features that go in. By default `feature_names_in_`.

        Returns
        -------
        ndarray of str
            The names that the transformer gives.
        """
        check_is_fitted(self)
        if input_features is None:
            input_features = getattr(self, "feature_names_in_", None)
        return self.transformer_.get_feature_names_out(input_features)

    def set_output(self, *, transform: str | None = None) -> PerSet:
        """Choose the container in which the transformer returns each set.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, default=None
            As in scikit-learn. None changes nothing.

        Returns
        -------
        PerSet
            This transformer.
        """
        self.transformer.set_output(transform=transform)
        if hasattr(self, "transformer_"):
            self.transformer_.set_output(transform=transform)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.transformer)
        tags.input_tags.sparse = inner.input_tags.sparse
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        tags.input_tags.three_d_array = True
        return tags

    def _unstack_rows(self, rows: Any, sets: list) -> list:
        """Deal the transformed rows back into sets of the kinds that they came from."""
        rows = rows.tocsr() if sp.issparse(rows) else rows
        ptr = np.cumsum([0, *(_rows(one).shape[0] for one in sets)])
        if np.shape(rows)[0] != ptr[-1]:
            raise ValueError(
                f"PerSet needs a transformer that keeps every row, but {self.transformer!r} "
                f"turned {ptr[-1]} rows into {np.shape(rows)[0]}."
            )
        names = self._graph_feature_names() if any(isinstance(s, PairGraph) for s in sets) else None
        new_sets = []
        for one, (start, stop) in zip(sets, pairwise(ptr), strict=True):
            block = getattr(rows, "iloc", rows)[start:stop]
            if isinstance(one, PairGraph):
                block = PairGraph(
                    one.n_items, one.edges, block, feature_names=names, items=one.items
                )
            elif len(one.shape) == 3:
                block = block.toarray() if sp.issparse(block) else np.asarray(block)
                block = block.reshape(*one.shape[:2], self._n_features_out)
            new_sets.append(block)
        return new_sets

    def _graph_feature_names(self) -> np.ndarray | None:
        if not hasattr(self, "feature_names_in_"):
            return None
        try:
            return self.get_feature_names_out()
        except AttributeError:  # The transformer, or a step inside it, names no features.
            return None


def _as_sets(X: Any) -> list:
    sets = []
    for index, one in enumerate(X):
        if not (isinstance(one, PairGraph) or sp.issparse(one) or hasattr(one, "columns")):
            try:
                one = np.asarray(one)
            except ValueError as error:
                raise ValueError(f"Set {index} has rows of different lengths.") from error
            if one.shape == (0,):
                one = one.reshape(0, 0)
            if one.ndim not in (2, 3):
                raise ValueError(
                    f"Set {index} has shape {one.shape}. Reshape your data: a set is a matrix "
                    "(m, d), an array (m, m, d) or a PairGraph."
                )
        sets.append(one)
    return sets


def _rows(one: Any) -> Any:
    if isinstance(one, PairGraph):
        return one.features
    if len(one.shape) == 3:
        return one.reshape(one.shape[0] * one.shape[1], one.shape[2])
    return one


def _stack_rows(sets: list) -> Any:
    """Put the rows of all sets into one matrix, or return None if there are no rows."""
    filled = {index: rows for index, rows in enumerate(map(_rows, sets)) if rows.shape[0]}
    if not filled:
        return None
    first, blocks = next(iter(filled)), list(filled.values())
    for index, rows in filled.items():
        if rows.shape[1] != blocks[0].shape[1]:
            raise ValueError(
                f"Set {index} has {rows.shape[1]} features, but set {first} has "
                f"{blocks[0].shape[1]}. All sets must have the same features."
            )
    _feature_names(sets)
    if len(blocks) == 1:
        return blocks[0]
    if any(sp.issparse(rows) for rows in blocks):
        return sp.vstack([sp.csr_matrix(rows) for rows in blocks], format="csr")
    if all(hasattr(rows, "iloc") for rows in blocks):
        return require("pandas", extra="records").concat(blocks)
    return np.concatenate(blocks)


def _feature_names(sets: list) -> np.ndarray | None:
    """Return the names of the features, on which all sets that have names must agree."""
    shared = None
    for index, one in enumerate(sets):
        names = one.feature_names if isinstance(one, PairGraph) else getattr(one, "columns", None)
        if names is None or not _rows(one).shape[0]:
            continue
        if shared is not None and list(names) != shared:
            raise ValueError(
                f"Set {index} has the features {list(names)}, but earlier sets have {shared}. "
                "All sets must have the same features, in the same order."
            )
        shared = list(names)
    if shared is None or not all(isinstance(name, str) for name in shared):
        return None
    return np.array(shared, dtype=object)


def _row_labels(sets: list, y: Any) -> np.ndarray | None:
    """Return a label for each stacked row, or None if `y` does not give one."""
    if not hasattr(y, "__len__") or len(y) != len(sets):
        return None
    blocks = []
    for one, labels in zip(sets, y, strict=True):
        if _rows(one).shape[0]:
            blocks.append(_set_labels(one, labels))
            if blocks[-1] is None:
                return None
    return np.concatenate(blocks)


def _set_labels(one: Any, labels: Any) -> Any:
    if labels is None or isinstance(labels, dict):
        return None
    if isinstance(labels, str | bytes) or not hasattr(labels, "__len__"):
        return np.full(_rows(one).shape[0], labels)
    if len(labels) != (one.n_items if isinstance(one, PairGraph) else one.shape[0]):
        return None
    if isinstance(one, PairGraph):
        return np.equal(*number_ids(labels, "y")[one.edges.T])
    if len(one.shape) == 2:
        return label_array(labels)
    if one.shape[0] != one.shape[1]:  # Sets of equal size, stacked into one array.
        return _row_labels(list(one), labels)
    clusters = number_ids(labels, "y")
    return np.equal.outer(clusters, clusters).ravel()

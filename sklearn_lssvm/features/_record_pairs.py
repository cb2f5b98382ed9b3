"""The transformer from tables to graphs of record pairs."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sklearn_lssvm._extras import require
from sklearn_lssvm._persistence import Versioned
from sklearn_lssvm._warnings import warn
from sklearn_lssvm.features._blocking import candidate_pairs, whole_records
from sklearn_lssvm.features._candidates import Edges, check_reach, check_size, count_true_pairs
from sklearn_lssvm.features._fields import SIMILARITIES, Field, Floats, infer_kind, typical_gap
from sklearn_lssvm.sets import PairGraph, number_ids

_MISSING = ("one missing", "both missing")


class RecordPairs(Versioned, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn tables into graphs with similarities on the pairs of records that may be duplicates.

    Similarities run from -1 (nothing in common) to 1 (the same). They are 0 where a value is
    missing or blank, which each field's ``one missing`` and ``both missing`` mark with a 1.

    ============ ============================================================================
    kind         similarities
    ============ ============================================================================
    ``text``     ``equal``; TF-IDF cosines of character ``trigrams`` and of ``words``;
                 ``containment`` of one's words in the other's; ``edit`` (insertions and
                 deletions); shared runs of ``digits``
    ``number``   ``equal``; ``very close``, ``close`` and ``roughly close``, which are 0 at a
                 difference of 0.01, 0.1 and 1 times the field's scale; ``ratio``; ``edit``
                 (mistyped digits)
    ``date``     as for numbers, without ``ratio``
    ``category`` ``equal``
    ============ ============================================================================

    Text is compared without case, accents and punctuation. The whole record is compared as one
    text too, which finds values that were entered in the wrong field.

    Parameters
    ----------
    fields : list or dict, default=None
        The columns to compare, or a dict from column to kind. By default all columns, so drop
        labels and row numbers first. A kind that is not given follows from the values' type in
        `fit`: booleans, and categoricals that do not hold strings, are categories.
    n_neighbors : int or None, default=20
        Each record is paired with this many others that are nearest by the character trigrams of
        the whole record. Numbers and dates add the nearest by value, in proportion to their share
        of the fields. Identical records count as one neighbour, and are paired with each other.
        None gives all pairs. Above 5,000 distinct records the search by text is approximate,
        through each record's rarest terms, so that it is not quadratic. A table may have at most
        20 million pairs. :meth:`blocking_recall` tells what is lost.

    Attributes
    ----------
    fields_ : dict
        The kind of each column that is compared.
    scales_ : dict
        For each number or date (in days), the median absolute deviation of its distinct values.

    See Also
    --------
    MentionPairs : The same for mentions in documents.

    Notes
    -----
    A term's rarity is counted in the table that is being transformed. So the fitted transformer
    holds no record and no vocabulary, and a pair's features depend a little on the rest of its
    table. They do not depend on the index or on the order of rows and columns. ``edit``
    reads the first 256 characters of a value. A graph takes 4 bytes for each pair and feature.

    This class needs the ``records`` extra.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_lssvm.features import RecordPairs
    >>> names = ["Café Rose", "Blue Door", "cafe roses", "The Blue Door"]
    >>> table = pd.DataFrame({"name": names, "seats": [40, 12, 40, 14]})
    >>> pairs = RecordPairs(n_neighbors=1)
    >>> pairs.fit_transform(table).edges.tolist()
    [[0, 2], [1, 3]]
    >>> pairs.fields_
    {'name': 'text', 'seats': 'number'}
    >>> pairs.get_feature_names_out()[:3].tolist()
    ['name: equal', 'name: trigrams', 'name: words']
    >>> pairs.blocking_recall(table, ["rose", "door", "rose", "door"])
    1.0
    """

    __module__ = "sklearn_lssvm.features"

    def __init__(
        self,
        fields: Iterable[Hashable] | Mapping[Hashable, str] | None = None,
        n_neighbors: int | None = 20,
    ) -> None:
        self.fields = fields
        self.n_neighbors = n_neighbors

    def fit(self, X: Any, y: Any = None) -> RecordPairs:
        """Settle each field's kind, and the scale of numbers and dates.

        Parameters
        ----------
        X : DataFrame or list of DataFrame
            One or more tables, with a row for each record.
        y : array-like or list of array-like, default=None
            The true clusters. Only used to warn if they are among the columns.

        Returns
        -------
        RecordPairs
            This transformer.
        """
        check_reach(self.n_neighbors, "n_neighbors")
        tables = _as_tables(X)
        kinds = self._kinds(tables)
        read = [_read(table, kinds, place) for place, table in tables.items()]
        self.scales_ = {
            name: typical_gap([fields[index] for fields in read])
            for index, (name, kind) in enumerate(kinds.items())
            if kind in ("number", "date")
        }
        self.fields_ = kinds
        if self.fields is None and y is not None:
            _warn_of_labels(X, y, kinds)
        return self

    def transform(self, X: Any) -> PairGraph | list[PairGraph]:
        """Build each table's graph.

        Parameters
        ----------
        X : DataFrame or list of DataFrame
            Tables with the columns in `fields_`. Other columns are ignored.

        Returns
        -------
        PairGraph or list of PairGraph
            A graph for each table. Item i is the row at position i, `items` is the table's index,
            and the features are a float32 array.
        """
        check_is_fitted(self)
        graphs = [self._graph(table, place) for place, table in _as_tables(X).items()]
        return graphs[0] if _is_table(X) else graphs

    def blocking_recall(self, X: Any, y: Any, *, connected: bool = False) -> float:
        """Return the share of true pairs that are candidates.

        Parameters
        ----------
        X : DataFrame or list of DataFrame
            One or more tables.
        y : array-like or list of array-like
            Each record's true cluster.
        connected : bool, default=False
            Whether to also count the pairs that a path of true candidate pairs joins. That is the
            highest pairwise recall that a clusterer can reach without a false link: it needs to
            span a cluster, and does not need all of its pairs.

        Returns
        -------
        float
            The share over all tables together, and 1 if there is no true pair.
        """
        check_is_fitted(self)
        tables = _as_tables(X)
        kept = total = 0
        for (place, table), labels in zip(tables.items(), _as_labels(X, y, tables), strict=True):
            edges = self._edges(_read(table, self.fields_, place), place)
            counts = count_true_pairs(edges, labels, connected)
            kept, total = kept + counts[0], total + counts[1]
        return kept / total if total else 1.0

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the features, as ``"column: similarity"``, in the order of their columns.

        Parameters
        ----------
        input_features : object, default=None
            Ignored.

        Returns
        -------
        ndarray of shape (n_features,)
            The names, as strings.
        """
        check_is_fitted(self)
        names = [
            f"{name}: {similarity}"
            for name, kind in self.fields_.items()
            for similarity in SIMILARITIES[kind] + _MISSING
        ]
        names += [f"whole record: {similarity}" for similarity in SIMILARITIES["text"] + _MISSING]
        return np.array(names, dtype=object)

    def _kinds(self, tables: dict[str, Any]) -> dict[Hashable, str]:
        if not tables:
            raise ValueError("X is an empty list. Pass at least one DataFrame to fit.")
        fields = self.fields
        if isinstance(fields, str) or not isinstance(fields, Iterable | None):
            raise ValueError(
                f"fields must be a list of columns, or a dict from column to kind, got {fields!r}."
            )
        if fields is None:
            fields = [name for table in tables.values() for name in table.columns]
        kinds: dict[Any, Any] = (
            dict(fields) if isinstance(fields, Mapping) else dict.fromkeys(fields)
        )
        if not kinds:
            raise ValueError("There is no column to compare. Give X, and fields, at least one.")
        for name, kind in kinds.items():
            if kind is None:
                columns = [_column(table, name, place) for place, table in tables.items()]
                found = {infer_kind(column) for column in columns if column.notna().any()}
                kinds[name] = found.pop() if len(found) == 1 else "text"
            elif kind not in tuple(SIMILARITIES):
                raise ValueError(
                    f"fields gives {name!r} the kind {kind!r}. Choose from {list(SIMILARITIES)}."
                )
        return kinds

    def _edges(self, fields: list[Field], place: str) -> Edges:
        check_reach(self.n_neighbors, "n_neighbors")
        n_records = len(fields[0].strings)
        reach = n_records if self.n_neighbors is None else int(self.n_neighbors)
        per_record = reach + reach * len(self.scales_) // len(fields)
        n_pairs = min(per_record * n_records, n_records * (n_records - 1) // 2)
        check_size(n_pairs, "n_neighbors", place)
        return candidate_pairs(fields, reach)

    def _graph(self, table: Any, place: str) -> PairGraph:
        fields = _read(table, self.fields_, place)
        edges = self._edges(fields, place)
        names = self.get_feature_names_out()
        features = np.empty((len(edges), len(names)), dtype=np.float32)
        if len(edges):
            for column, values in enumerate(self._feature_columns(fields, edges)):
                features[:, column] = values
        return PairGraph(len(table), edges, features, feature_names=names, items=table.index)

    def _feature_columns(self, fields: list[Field], edges: Edges) -> Iterator[Floats]:
        scales = [self.scales_.get(name) for name in self.fields_]
        whole = Field("text", whole_records(fields), None)
        for field, scale in zip([*fields, whole], [*scales, None], strict=True):
            n_missing = (field.strings == "")[edges].sum(axis=1)
            comparable = np.flatnonzero(n_missing == 0)
            for similarity in field.similarities(edges[comparable, 0], edges[comparable, 1], scale):
                column = np.zeros(len(edges))
                column[comparable] = similarity
                yield column
            yield n_missing == 1
            yield n_missing == 2


def _is_table(X: Any) -> bool:
    return isinstance(X, require("pandas", extra="records").DataFrame)


def _as_tables(X: Any) -> dict[str, Any]:
    """Return the tables of X, each under the name that errors give it."""
    if _is_table(X):
        return {"X": X}
    is_list = isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.ndim == 1)
    tables = {f"X[{index}]": table for index, table in enumerate(X)} if is_list else {"X": X}
    for place, table in tables.items():
        if not _is_table(table):
            raise ValueError(
                f"X must be a pandas DataFrame or a list of them, but {place} is a "
                f"{type(table).__name__}. Put the records in a DataFrame, with a row for each."
            )
    return tables


def _as_labels(X: Any, y: Any, tables: dict[str, Any]) -> list[NDArray[np.int64]]:
    per_table = [y] if _is_table(X) else y
    if not hasattr(per_table, "__len__") or len(per_table) != len(tables):
        raise ValueError(
            f"X has {len(tables)} tables, so y must be a list of as many label arrays."
        )
    numbered = []
    for (place, table), labels in zip(tables.items(), per_table, strict=True):
        if np.shape(labels) != (len(table),):
            raise ValueError(
                f"{place} has {len(table)} records, but its labels have shape {np.shape(labels)}. "
                "Give one label for each record."
            )
        numbered.append(number_ids(labels, "y" + place[1:]))
    return numbered


def _column(table: Any, name: Hashable, place: str) -> Any:
    columns = list(table.columns)
    if columns.count(name) != 1:
        problem = "more than one column" if name in columns else "no column"
        raise ValueError(
            f"{place} has {problem} {name!r}. Its columns are {columns}. Rename them, or choose "
            "others with fields."
        )
    return table.iloc[:, columns.index(name)]


def _read(table: Any, kinds: dict[Hashable, str], place: str) -> list[Field]:
    return [
        Field.read(_column(table, name, place), kind, f"Column {name!r} of {place}")
        for name, kind in kinds.items()
    ]


def _warn_of_labels(X: Any, y: Any, names: Iterable[Hashable]) -> None:
    pairs = [(X, y)] if _is_table(X) else list(zip(X, y, strict=False))
    if not any(len(table) > 1 for table, _ in pairs):
        return
    for name in names:
        if all(table[name].astype(str).tolist() == _texts(labels) for table, labels in pairs):
            warn(
                f"Column {name!r} is the same as y, so the model would learn from the answer. "
                "Drop it from X, or list the columns to compare in fields.",
                UserWarning,
            )


def _texts(labels: Any) -> list[str]:
    return [str(label) for label in np.ravel(labels)]

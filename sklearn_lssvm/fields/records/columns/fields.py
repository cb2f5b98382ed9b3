"""What all kinds of field share, and the features that fields give to pairs of records."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import gen_batches

from sklearn_lssvm.fields.records.columns.cells import (
    Objects,
    as_objects,
    has_parts,
    spell,
    spell_all,
    unify_numerals,
)
from sklearn_lssvm.fields.records.columns.terms import Indices
from sklearn_lssvm.runtime.extras import require
from sklearn_lssvm.runtime.kernels import Floats

#: From the two rows of each of some pairs, both with a value, to a column for each similarity.
Comparison = Callable[[Indices, Indices], Iterator[NDArray[Any]]]

# Edit distance is quadratic in the length, so it reads only the start of a long text.
_MAX_EDIT_LENGTH = 256
_VALUES_PER_CHUNK = 5_000_000  # of features: enough to pay for bringing each field into the cache
_PAIRS_TURNED = 4096  # A transposition that fits in the cache is four times as fast.
# The attributes, of any kind of field, that have an entry for each row.
_BY_ROW = {"values", "strings", "codes", "present", "numbers", "points", "_position"}


class Field:
    """A column of categories, and the base of the other kinds.

    `values` has None for a missing cell, and `place` names the column in errors.

    Attributes
    ----------
    strings : ndarray of shape (n,)
        Each value in normal form, and "" for a missing one.
    distinct, codes : ndarray
        The distinct strings in sorted order, and each row's position among them.
    """

    similarities: tuple[str, ...] = ("equal",)
    scale = 1.0  # of the gaps between numbers or dates

    def __init__(self, values: Objects, place: str) -> None:
        self.values, self.place = values, place
        self.strings = self._read()
        self.distinct = as_objects(sorted(set(self.strings)))
        ranks = {text: rank for rank, text in enumerate(self.distinct)}
        self.codes = np.fromiter(map(ranks.get, self.strings), np.int64, len(values))
        self.present = self.strings != ""

    @property
    def texts(self) -> Objects:
        """What each value adds to the text of its whole record."""
        return self.strings

    def take(self, rows: Indices) -> Field:
        """Return this column with its values in another order."""
        other = copy.copy(self)
        for name in vars(self).keys() & _BY_ROW:
            setattr(other, name, getattr(self, name)[rows])
        return other

    def comparison(self, counted: NDArray[np.bool_]) -> Comparison:
        """Prepare to compare rows. The `counted` ones tell how rare a term is."""
        return self._compare

    def _compare(self, i: Indices, j: Indices) -> Iterator[Floats]:
        yield self._equal(i, j)

    def _read(self) -> Objects:
        types = set(map(type, self.values))
        if not types <= {str, int, float, type(None)}:
            for row in np.flatnonzero(list(map(has_parts, self.values))):
                raise ValueError(
                    f"{self.place} has a {type(self.values[row]).__name__} in row {row}. Each cell "
                    "must be a single value: join the parts into one string, or give the column "
                    "the kind 'set' or 'location' in fields."
                )
        strings = spell_all(self.values)
        return unify_numerals(strings) if Decimal in types else strings

    def _parts(self, row: int, split: Callable[[str], list[str]], expected: str) -> list[Any]:
        """Return the parts of a cell, with None for a missing one. `split` takes text apart."""
        if (value := self.values[row]) is None:
            return []
        if isinstance(value, Mapping) or (has_parts(value) and not np.iterable(value)):
            self._refuse(row, expected)
        parts = list(value) if has_parts(value) else split(spell(value))
        if any(map(has_parts, parts)):
            self._refuse(row, expected)
        is_missing = require("pandas", extra="records").isna
        return [None if is_missing(part) or not spell(part) else part for part in parts]

    def _refuse(self, row: Any, expected: str) -> NoReturn:
        raise ValueError(
            f"{self.place} must hold {expected}, but row {row} has {self.values[row]!r:.60}. "
            "Correct it, or give the column another kind, such as 'text', in fields."
        )

    def _counts(self, counted: NDArray[np.bool_]) -> Indices:
        return np.bincount(self.codes[counted], minlength=len(self.distinct))

    def _equal(self, i: Indices, j: Indices) -> Floats:
        return signed(self.codes[i] == self.codes[j])

    @cached_property
    def _starts(self) -> Objects:
        return as_objects(text[:_MAX_EDIT_LENGTH] for text in self.distinct)


def pair_features(
    fields: list[Field], counted: NDArray[np.bool_], edges: Indices, width: int
) -> NDArray[np.float32]:
    """Return (edges, width): field after field its similarities, and its two marks of gaps."""
    features = np.empty((len(edges), width), np.float32)
    comparisons = [field.comparison(counted) for field in fields]
    ends = np.cumsum([len(field.similarities) + 2 for field in fields])
    n_pairs = 1 + _VALUES_PER_CHUNK // width
    for begin in range(0, len(edges), n_pairs):
        i, j = np.array(edges[begin : begin + n_pairs].T, np.int64, order="C")
        columns = np.zeros((width, len(i)), np.float32)
        blocks = np.split(columns, ends[:-1])
        for field, compare, block in zip(fields, comparisons, blocks, strict=True):
            has_left, has_right = field.present[i], field.present[j]
            block[-2:] = has_left ^ has_right, ~(has_left | has_right)
            if len(both := np.flatnonzero(has_left & has_right)):
                for row, similarity in zip(block[:-2], compare(i[both], j[both]), strict=True):
                    row[both] = similarity
        for some in gen_batches(len(i), _PAIRS_TURNED):
            features[begin:][some] = columns[:, some].T
    return features


def signed(similarity: NDArray[Any]) -> Floats:
    return np.clip(2.0 * similarity - 1.0, -1.0, 1.0)

"""Nearest-neighbour blocking: which pairs of records are worth comparing."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata
from sklearn.neighbors import NearestNeighbors

from sklearn_lssvm.fields.records import neighbours
from sklearn_lssvm.fields.records.columns.fields import Field
from sklearn_lssvm.fields.records.columns.kinds import Location, Quantity, WholeRecord
from sklearn_lssvm.fields.records.columns.terms import Indices
from sklearn_lssvm.fields.records.nearly_empty import FITS, Mask, identify, weigh_records
from sklearn_lssvm.runtime.kernels import Floats
from sklearn_lssvm.tasks.cluster.graphs.candidates import (
    NO_PAIRS,
    Edges,
    distinct_pairs,
    recent_pairs,
)

# A nearly empty record is held against this many others, whatever n_neighbors is.
_RIVALS_SOUGHT = 20
# Below this share of the rows, such records would only add noise to training.
_TOO_FEW = 0.05


class Blocking:
    """The candidate pairs of one table. With `sources`, only rows of two sources are paired.

    The search runs on the distinct records, sorted by content. So row order breaks no tie, and a
    record's many copies cannot crowd out its other neighbours. Nearly empty records take no part
    in it, and so change nothing for the ordinary ones.
    """

    def __init__(self, fields: list[Field], whole: WholeRecord, sources: Indices | None) -> None:
        self._fields, self._by_source = fields, sources is not None
        sources = np.zeros_like(whole.codes) if sources is None else sources
        self.is_ordinary, is_telling = weigh_records(fields, sources)

        # Distinct record r has the rows _copies[_ptr[r]:_ptr[r + 1]].
        content = np.array([*(field.codes for field in fields), sources])
        self._copies = np.lexsort(content[::-1])
        is_first = np.diff(content[:, self._copies], prepend=-1).any(axis=0)
        self._ptr = np.append(np.flatnonzero(is_first), len(sources))
        self._first = first = self._copies[is_first]
        self._source_of_row, self._sources = sources, sources[first]
        self._ordinary, self._telling = self.is_ordinary[first], is_telling[first]
        trigrams = whole.trigrams[whole.codes[first]]
        self._search = neighbours.TextSearch(whole.strings[first], trigrams, self._ordinary)

    def pairs(self, k: int, labels: Indices | None = None, judged: Indices = NO_PAIRS) -> Edges:
        """Return the candidates for k neighbours, as distinct (i, j) with i < j.

        With the true `labels` they are for training, and include the `judged` pairs.
        """
        n_rows = len(self._copies)
        if self._by_source:
            judged = judged[np.not_equal(*self._source_of_row[judged.T])]
        parts = [judged, *self._ordinary_pairs(k)]
        is_enough = labels is not None and any(np.equal(*labels[part.T]).any() for part in parts)
        if not is_enough or np.diff(self._ptr) @ self._telling >= _TOO_FEW * n_rows:
            parts += self._nearly_empty_pairs()
        # Sorted by i, which is the clusterer's own order, they save it a copy of the features.
        return distinct_pairs(parts, n_rows, by_earlier=self._by_source)

    def _ordinary_pairs(self, k: int) -> Iterator[Indices]:
        n_rows = np.diff(self._ptr)
        for queries, targets in self._sides(self._ordinary, self._ordinary):
            if n_rows[targets].sum() - (not self._by_source) <= k:
                left, right = (self._rows(records)[0] for records in (queries, targets))
                if self._by_source:
                    yield np.column_stack([np.repeat(left, len(right)), np.tile(right, len(left))])
                else:
                    yield recent_pairs(np.zeros_like(left), left, len(left))
                continue
            yield self._among_copies(queries, k)
            if reach := min(k, len(targets) - (not self._by_source)):
                yield from self._to_rows(queries, self._search.nearest(queries, targets, reach))
                for points, n_fields in self._spaces():
                    share = math.ceil(reach * n_fields / len(self._fields))
                    yield from self._to_rows(
                        queries, self._closest(points, queries, targets, share)
                    )

    def _nearly_empty_pairs(self) -> Iterator[Indices]:
        """Pair each with the record that it identifies, or else with others of its own kind."""
        strays = self._telling.copy()
        for queries, targets in self._sides(self._telling, self._ordinary):
            nearest = self._search.nearest(queries, targets, min(_RIVALS_SOUGHT, len(targets)))
            best, fits, is_clear = identify(self._search.trigrams, queries, nearest)
            strays[queries[fits]] = False
            rows, owner = self._rows(queries[is_clear])
            yield np.column_stack([rows, self._first[best[is_clear]][owner]])
        for queries, targets in self._sides(strays, strays):
            yield self._among_copies(queries, _RIVALS_SOUGHT)
            if reach := min(_RIVALS_SOUGHT, len(targets) - (not self._by_source)):
                nearest = self._search.nearest(queries, targets, reach).ravel()
                queries = np.repeat(queries, reach)
                is_alike = self._search.trigrams.products(queries, nearest) >= FITS
                yield from self._to_rows(queries[is_alike], nearest[is_alike, None])

    def _sides(self, seeking: Mask, sought: Mask) -> Iterator[tuple[Indices, Indices]]:
        """Yield each source's `seeking` records, and the `sought` ones that they may pair with."""
        for source in np.unique(self._sources[seeking]):
            is_own = self._sources == source
            targets = np.flatnonzero(sought & ~is_own if self._by_source else sought)
            if len(targets):
                yield np.flatnonzero(seeking & is_own), targets

    def _rows(self, records: Indices) -> tuple[Indices, Indices]:
        """Return the rows of `records`, and for each row its record's position among them."""
        counts = np.diff(self._ptr)[records]
        owner = np.repeat(np.arange(len(records)), counts)
        shift = self._ptr[records] - (np.cumsum(counts) - counts)
        return self._copies[np.arange(len(owner)) + shift[owner]], owner

    def _among_copies(self, records: Indices, k: int) -> Indices:
        rows, owner = self._rows(records)
        return NO_PAIRS if self._by_source else recent_pairs(owner, rows, k)

    def _to_rows(self, queries: Indices, nearest: Indices) -> Iterator[Indices]:
        """Pair each copy of a query with the first copy of each of its `nearest` (queries, k)."""
        rows, owner = self._rows(queries)
        found, k = nearest[owner], nearest.shape[1]
        yield np.column_stack([np.repeat(rows, k), self._first[found].ravel()])
        if self._by_source:  # For a matching, the second copy also needs the second, and so on.
            turn = np.arange(len(owner)) - np.searchsorted(owner, owner)
            found = found[turn > 0]
            copies = self._ptr[found] + turn[turn > 0, None] % np.diff(self._ptr)[found]
            yield np.column_stack([np.repeat(rows[turn > 0], k), self._copies[copies].ravel()])

    def _spaces(self) -> Iterator[tuple[Floats, int]]:
        """Yield the records as points, with the number of fields that place them.

        Close values need not look alike as text. Ranks make numbers comparable despite outliers.
        """
        numbers = [field.numbers for field in self._fields if isinstance(field, Quantity)]
        if numbers:
            values = np.column_stack(numbers)[self._first]
            values[~self._ordinary] = np.nan
            ranks = rankdata(values, axis=0, nan_policy="omit")
            yield np.nan_to_num(ranks, nan=-self._ordinary.sum()), len(numbers)
        for field in self._fields:
            if isinstance(field, Location):
                yield np.nan_to_num(field.points[self._first]), 1

    def _closest(self, points: Floats, queries: Indices, targets: Indices, k: int) -> Indices:
        if len(targets) > neighbours.MAX_EXACT:  # Many ties would make the search quadratic.
            points = np.column_stack([points, np.linspace(0, 1e-6, len(points))])
        search = NearestNeighbors(n_neighbors=k).fit(points[targets])
        given = points[queries] if self._by_source else None
        return targets[search.kneighbors(given, return_distance=False)]

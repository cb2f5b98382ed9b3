"""The kinds of field: how each reads its column, and how two of its values compare."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.utils import gen_batches

from sklearn_lssvm.fields.records.columns.cells import (
    Objects,
    as_objects,
    has_parts,
    normalise,
    read_days,
    read_number,
    spell,
    unify_numerals,
    write_days,
)
from sklearn_lssvm.fields.records.columns.fields import Comparison, Field, signed
from sklearn_lssvm.fields.records.columns.spellings import respell_numbers
from sklearn_lssvm.fields.records.columns.subsequences import Subsequences
from sklearn_lssvm.fields.records.columns.terms import Indices, Terms, mark_terms, mark_trigrams
from sklearn_lssvm.runtime.extras import require
from sklearn_lssvm.runtime.kernels import Floats

_EARTH_RADIUS_KM = 6371.0
_PAIRS_PER_CALL = 2**13  # of a user's function, which may copy a long vector for each
_DIGITS = re.compile("[0-9]+")
_NUMERIC = {"integer", "floating", "decimal", "timedelta", "timedelta64"}
_DATES = {"date", "datetime", "datetime64", "period"}

FieldFunction = Callable[[Any, Any], Any]
Kind = str | FieldFunction


class Text(Field):
    similarities = ("equal", "trigrams", "words", "containment", "edit", "digits")

    @cached_property
    def trigrams(self) -> sp.csr_array:
        """The trigrams of each distinct string."""
        return mark_trigrams(self.distinct)

    def comparison(self, counted: NDArray[np.bool_]) -> Comparison:
        counts = self._counts(counted)
        trigrams = Terms(self.trigrams, counts)
        words = Terms(mark_terms(map(str.split, self.distinct), sort=True), counts)
        digits = Terms(mark_terms(map(_digit_runs, self.distinct)))
        n_runs, letters = np.diff(digits.marks.indptr), Subsequences(self._starts)

        def compare(i: Indices, j: Indices) -> Iterator[Floats]:
            a, b = self.codes[i], self.codes[j]
            yield signed(a == b)
            yield signed(trigrams.products(a, b))
            cosines = words.products(a, b)
            yield signed(cosines)
            yield signed(words.containment(a, b, cosines))
            yield signed(letters.similarity(a, b))
            fewer = np.minimum(n_runs[a], n_runs[b])
            shared = digits.products(a, b) if fewer.any() else fewer
            yield signed(shared / np.maximum(fewer, 1.0)) * (fewer > 0)

        return compare

    def _read(self) -> Objects:
        return normalise(super()._read())


class WholeRecord(Text):
    """Each record's values, joined into one text."""

    def __init__(self, fields: list[Field]) -> None:
        rows = zip(*(field.texts for field in fields), strict=True)
        super().__init__(as_objects(" ".join(filter(None, row)) for row in rows), "")

    def _read(self) -> Objects:
        return self.values


class Quantity(Field):
    """A field whose values lie on a line, as `numbers`, with NaN for a missing one."""

    numbers: Floats

    def _place(self, strings: Objects, read: Callable[[Objects], Any], expected: str) -> None:
        present = strings != ""
        self.numbers = np.full(len(strings), np.nan)
        self.numbers[present] = read(self.values[present])
        for row in np.flatnonzero(present & ~np.isfinite(self.numbers)):
            self._refuse(row, expected)

    def _compare(self, i: Indices, j: Indices) -> Iterator[Floats]:
        yield self._equal(i, j)
        first, second = self.numbers[i] / 2, self.numbers[j] / 2  # halves cannot overflow
        gap = np.abs(first - second)
        for width in (self.scale / 100, self.scale / 10, self.scale):
            yield _closeness(gap, width / 2)
        if "ratio" in self.similarities:
            size = np.abs(first) + np.abs(second)
            yield signed(1 - gap / np.where(size > 0, size, 1))
        yield self._edit(i, j)

    def _edit(self, i: Indices, j: Indices) -> Floats:
        rapidfuzz = require("rapidfuzz", extra="records")
        scorer = rapidfuzz.distance.OSA.normalized_similarity
        left, right = (self._starts[self.codes[rows]].tolist() for rows in (i, j))
        return signed(rapidfuzz.process.cpdist(left, right, scorer=scorer))


class Number(Quantity):
    similarities = ("equal", "very close", "close", "roughly close", "ratio", "edit")

    def _read(self) -> Objects:
        strings = super()._read()
        self._place(strings, lambda values: list(map(read_number, values)), "finite numbers")
        return unify_numerals(strings) if {str, bytes} & set(map(type, self.values)) else strings


class Date(Quantity):
    similarities = ("equal", "very close", "close", "roughly close", "edit")

    def _read(self) -> Objects:
        strings = super()._read()
        self._place(strings, read_days, "dates (as text, in ISO 8601)")
        present = strings != ""
        strings[present] = write_days(self.numbers[present])
        return strings


class Members(Field):
    """Each cell is a set of texts. A member's spaces are dropped, as phone numbers need."""

    similarities = ("equal", "any shared", "members", "trigrams", "containment")

    def comparison(self, counted: NDArray[np.bool_]) -> Comparison:
        counts = self._counts(counted)
        members = Terms(mark_terms(map(str.split, self.distinct), sort=True), counts)
        trigrams = Terms(mark_trigrams(self.distinct), counts)

        def compare(i: Indices, j: Indices) -> Iterator[Floats]:
            a, b = self.codes[i], self.codes[j]
            cosine = members.products(a, b)
            yield from (signed(a == b), signed(cosine > 0), signed(cosine))
            cosine = trigrams.products(a, b)
            yield from (signed(cosine), signed(trigrams.containment(a, b, cosine)))

        return compare

    def _read(self) -> Objects:
        cells = []
        for row in range(len(self.values)):
            parts = self._parts(row, lambda text: [text], "lists of single values")
            cells.append([part for part in parts if part is not None])
        flat = as_objects(member for cell in cells for member in cell)
        spelled = map(spell, respell_numbers(flat, np.zeros(len(flat), np.int64)))
        cells = [[next(spelled) for _ in cell] for cell in cells]
        members = list({member for cell in cells for member in cell})
        normal = dict(zip(members, normalise(members), strict=True))
        sets = ({normal[member].replace(" ", "") for member in cell} - {""} for cell in cells)
        return as_objects(" ".join(sorted(members)) for members in sets)


class Location(Field):
    """Each cell is a latitude and a longitude, in degrees. `points` are on the unit sphere."""

    similarities = ("equal", "within 0.1 km", "within 1 km", "within 10 km", "within 100 km")
    points: Floats

    @property
    def texts(self) -> Objects:
        return np.full(len(self.strings), "", dtype=object)

    def _compare(self, i: Indices, j: Indices) -> Iterator[Floats]:
        yield self._equal(i, j)
        chord = np.linalg.norm(self.points[i] - self.points[j], axis=1)
        distance = 2 * _EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / 2, 1))
        for width in (0.1, 1, 10, 100):
            yield _closeness(distance, width)

    def _read(self) -> Objects:
        degrees = np.array([self._degrees(row) for row in range(len(self.values))]).reshape(-1, 2)
        latitude, longitude = np.radians(degrees.T)
        ring = np.cos(latitude)
        self.points = np.c_[ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]
        return as_objects("" if np.isnan(a) else f"{a + 0} {b % 360}" for a, b in degrees.tolist())

    def _degrees(self, row: int) -> tuple[float, float]:
        value, expected = self.values[row], "a latitude (±90) and then a longitude (±180)"
        parts = self._parts(row, _coordinates, expected)
        if not parts or (len(parts) == 2 and None in parts):
            return np.nan, np.nan
        numbers = list(map(read_number, parts))
        is_pair = len(numbers) == 2 and not isinstance(value, set | frozenset)
        if not (is_pair and abs(numbers[0]) <= 90 and -180 <= numbers[1] <= 360):
            self._refuse(row, expected)
        return numbers[0], numbers[1]


KINDS: dict[str, type[Field]] = {
    "text": Text,
    "number": Number,
    "date": Date,
    "category": Field,
    "set": Members,
    "location": Location,
}


def kind_of(column: Any) -> str:
    """Choose a key of `KINDS` from the type of a Series' values, some of which are present."""
    infer_dtype = require("pandas", extra="records").api.types.infer_dtype
    if column.dtype == "category":
        column = column.cat.remove_unused_categories().cat.categories
        return "text" if infer_dtype(column) == "string" else "category"
    # One value of each type will do, as in a column that joins integers and decimals.
    cells = column.dropna().iloc[: None if column.dtype == object else 1].astype(object).tolist()
    samples = dict(zip(map(type, cells), cells, strict=True)).values()
    inferred = {infer_dtype([value]) for value in samples}
    if inferred == {"boolean"}:
        return "category"
    return "number" if inferred <= _NUMERIC else "date" if inferred <= _DATES else "text"


def typical_gap(fields: list[Quantity]) -> float:
    """Return the median distance of the distinct values from their median, or 1 without any."""
    numbers = np.hstack([field.numbers for field in fields])
    distinct = np.unique(numbers[~np.isnan(numbers)])
    return float(np.median(np.abs(distinct - np.median(distinct)))) if len(distinct) > 1 else 1.0


def _closeness(gap: Floats, width: float) -> Floats:
    """Return 1 for no gap, 0 for a gap of `width`, and nearly -1 far beyond."""
    return signed(width / (width + gap))


def _digit_runs(text: str) -> list[str]:
    if text.isascii():
        return _DIGITS.findall(text)
    return "".join(char if char.isdigit() else " " for char in text).split()


def _coordinates(text: str) -> list[str]:
    return text.strip("()[]").replace(",", " ").split()


class Custom(Field):
    """A field that a user's function compares."""

    def __init__(self, values: Objects, place: str, function: FieldFunction) -> None:
        super().__init__(values, place)
        self._function = function
        self._subject = f"The function that compares {place[0].lower()}{place[1:]}"
        # Numbers reach the function as numbers, and all else as objects.
        given = values[self.present]
        is_numeric = all(isinstance(value, int | float | np.number) for value in given)
        self._given = np.array(given.tolist()) if is_numeric else given
        self._position = np.cumsum(self.present) - 1

    @property
    def texts(self) -> Objects:
        return normalise(map(_words_of, self.values, self.strings))

    def _compare(self, i: Indices, j: Indices) -> Iterator[Floats]:
        parts = [self._call(i[some], j[some]) for some in gen_batches(len(i), _PAIRS_PER_CALL)]
        for width in set(map(len, parts)) - {len(self.similarities)}:
            raise ValueError(
                f"{self._subject} returned {width} numbers for each pair, but "
                f"{len(self.similarities)} in fit. It must always return as many."
            )
        return iter(np.hstack(parts))

    @staticmethod
    def name_similarities(fields: list[Custom]) -> tuple[str, ...]:
        """Try the function on a few values of one column, in any of its tables."""
        field = max(fields, key=lambda field: field.present.sum())
        rows = np.flatnonzero(field.present)[:3]
        width = len(field._call(rows, np.roll(rows, 1))) if len(rows) else 1
        return ("similarity",) if width == 1 else tuple(f"similarity {k}" for k in range(width))

    def _call(self, i: Indices, j: Indices) -> Floats:
        """Return (similarities, pairs)."""
        result = self._function(self._given[self._position[i]], self._given[self._position[j]])
        try:
            columns = np.asarray(result, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{self._subject} must return numbers ({error}).") from error
        if columns.ndim not in (1, 2) or len(columns) != len(i) or not columns.size:
            raise ValueError(
                f"{self._subject} must return a number, or a row of numbers, for each pair. For "
                f"two arrays of {len(i)} values it returned shape {columns.shape}."
            )
        columns = columns.reshape(len(i), -1)
        for pair in np.flatnonzero(~(np.abs(columns) <= np.finfo(np.float32).max).all(axis=1)):
            raise ValueError(
                f"{self._subject} returned {columns[pair].tolist()} for rows {i[pair]} and "
                f"{j[pair]}. It must return finite numbers."
            )
        return columns.T

    def _read(self) -> Objects:
        return as_objects(map(_spell_any, self.values))


def _spell_any(value: Any) -> str:
    if value is None or (has_parts(value) and hasattr(value, "__len__") and not len(value)):
        return ""
    if isinstance(value, set | frozenset):
        return str(sorted(map(str, value)))
    return spell(value.tolist() if isinstance(value, np.ndarray) else value)


def _words_of(value: Any, string: str) -> str:
    """Return a cell's text. A vector of numbers has none."""
    if has_parts(value) and np.iterable(value):
        return " ".join(sorted(spell(part) for part in value if isinstance(part, str)))
    return string

"""One column of a table: how its values are read, and how two of them are compared."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Hashable, Iterator
from numbers import Real
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.feature_extraction.text import (
    CountVectorizer,
    TfidfTransformer,
    strip_accents_unicode,
)

from sklearn_lssvm._extras import require

Indices = NDArray[np.integer]
Floats = NDArray[np.floating]

SIMILARITIES = {
    "text": ("equal", "trigrams", "words", "containment", "edit", "digits"),
    "number": ("equal", "very close", "close", "roughly close", "ratio", "edit"),
    "date": ("equal", "very close", "close", "roughly close", "edit"),
    "category": ("equal",),
}

_NUMERIC = ("integer", "floating", "mixed-integer-float", "decimal", "timedelta", "timedelta64")
_DATES = ("date", "datetime", "datetime64", "period")
# Edit distance is quadratic in the length, so it reads only the start of a long text.
_MAX_EDIT_LENGTH = 256
_ENTRIES_PER_CHUNK = 4_000_000


def infer_kind(column: Any) -> str:
    """Choose a key of `SIMILARITIES` from the type of a column's values."""
    pd = require("pandas", extra="records")
    values = column.dropna()
    inferred = pd.api.types.infer_dtype(values.astype(object)) if len(values) else "string"
    if inferred == "boolean" or (column.dtype == "category" and inferred != "string"):
        return "category"
    return "number" if inferred in _NUMERIC else "date" if inferred in _DATES else "text"


class Field:
    """A column, read as one kind of field.

    Attributes
    ----------
    strings : ndarray of shape (n,)
        Each value in normal form, and "" for a missing one.
    numbers : ndarray of shape (n,) or None
        For numbers and dates (in days), each value, and NaN for a missing one.
    """

    def __init__(self, kind: str, strings: NDArray[np.object_], numbers: Floats | None) -> None:
        self.kind = kind
        self.strings = strings
        self.numbers = numbers

    @classmethod
    def read(cls, column: Any, kind: str, place: str) -> Field:
        """Read a pandas Series. `place` names it in errors."""
        values = column.astype(object).to_numpy()
        strings = _strings(values, column.isna().to_numpy(), place)
        if kind == "text":
            return cls(kind, _normalise(strings), None)
        if kind == "category":
            return cls(kind, strings, None)
        present = strings != ""
        numbers = np.full(len(values), np.nan)
        numbers[present] = (_days if kind == "date" else _numbers)(values[present])
        unread = np.flatnonzero(present & ~np.isfinite(numbers))
        if len(unread):
            expected = "a date (as text, in ISO 8601)" if kind == "date" else "a finite number"
            raise ValueError(
                f"{place} is a {kind} field, but row {unread[0]} has {values[unread[0]]!r:.60}, "
                f"which is not {expected}. Correct it, or pass fields={{{column.name!r}: 'text', "
                "...}."
            )
        if kind == "date":
            seconds = np.round(numbers[present] * 86_400).astype("datetime64[s]")
            strings[present] = np.datetime_as_string(seconds, unit="auto")
        return cls(kind, strings, numbers)

    def take(self, rows: Indices) -> Field:
        """Return the field of these rows."""
        numbers = None if self.numbers is None else self.numbers[rows]
        return Field(self.kind, self.strings[rows], numbers)

    def similarities(self, i: Indices, j: Indices, scale: float | None) -> Iterator[Floats]:
        """Yield the `SIMILARITIES` of this kind, from -1 to 1, for pairs with both values."""
        codes = rank_strings(self.strings)
        yield _signed(codes[i] == codes[j])
        if self.kind == "text":
            yield _signed(row_products(tfidf(count_terms(self.strings, trigrams)), i, j))
            words = tfidf(count_terms(self.strings, str.split))
            yield _signed(row_products(words, i, j))
            yield _signed(_containment(words, i, j))
            yield _signed(self._edit_similarity("Indel", i, j))
            digits = count_terms(self.strings, _digit_runs)
            has_digits = np.diff(digits.indptr) > 0
            yield _signed(_containment(digits, i, j)) * (has_digits[i] & has_digits[j])
        elif self.numbers is not None and scale is not None:
            first, second = self.numbers[i] / 2, self.numbers[j] / 2  # halves cannot overflow
            gap = np.abs(first - second)
            for width in (scale / 100, scale / 10, scale):
                yield _signed(width / 2 / (width / 2 + gap))
            if self.kind == "number":
                size = np.abs(first) + np.abs(second)
                yield _signed(1 - gap / np.where(size > 0, size, 1))
            yield _signed(self._edit_similarity("OSA", i, j))

    def _edit_similarity(self, metric: str, i: Indices, j: Indices) -> Floats:
        rapidfuzz = require("rapidfuzz", extra="records")
        starts = np.array([text[:_MAX_EDIT_LENGTH] for text in self.strings], dtype=object)
        scorer = getattr(rapidfuzz.distance, metric).normalized_similarity
        return rapidfuzz.process.cpdist(starts[i].tolist(), starts[j].tolist(), scorer=scorer)


def typical_gap(fields: list[Field]) -> float:
    """Return the median distance of the distinct values from their median, or 1 without any."""
    numbers = np.hstack([field.numbers for field in fields if field.numbers is not None])
    distinct = np.unique(numbers[~np.isnan(numbers)])
    return float(np.median(np.abs(distinct - np.median(distinct)))) if len(distinct) > 1 else 1.0


def rank_strings(strings: NDArray[np.object_]) -> Indices:
    """Number the distinct strings in sorted order."""
    ranks = {text: rank for rank, text in enumerate(sorted(set(strings)))}
    return np.array([ranks[text] for text in strings], dtype=np.intp)


def trigrams(text: str) -> list[str]:
    """Return the runs of three characters in each word, padded with a space on either side."""
    padded = [f" {word} " for word in text.split()]
    return [word[start : start + 3] for word in padded for start in range(len(word) - 2)]


def count_terms(strings: NDArray[np.object_], terms: Callable[[str], list[str]]) -> sp.csr_matrix:
    """Mark the terms that each string has, in a matrix of shape (n, terms)."""
    distinct = sorted(set(strings))
    if not any(map(terms, distinct)):
        return sp.csr_matrix((len(strings), 1), dtype=np.float32)
    vectorizer = CountVectorizer(analyzer=terms, binary=True, dtype=np.float32)
    return vectorizer.fit_transform(distinct).sorted_indices()[rank_strings(strings)]


def tfidf(counts: sp.csr_matrix) -> sp.csr_matrix:
    """Weigh terms by their rarity in this table, and scale rows to unit length."""
    return TfidfTransformer().fit_transform(counts)


def row_products(matrix: sp.csr_matrix, i: Indices, j: Indices, other: Any = None) -> Floats:
    """Return ``matrix[i[e]] · other[j[e]]`` for each pair e. By default `other` is `matrix`."""
    other = matrix if other is None else other
    lengths = np.diff(matrix.indptr)
    chunk = np.cumsum(lengths[i] + lengths[j], dtype=np.int64) // _ENTRIES_PER_CHUNK
    cuts = np.flatnonzero(np.diff(chunk)) + 1
    ones = np.ones(matrix.shape[1], dtype=matrix.dtype)
    chunks = zip(np.split(i, cuts), np.split(j, cuts), strict=True)
    return np.concatenate([matrix[left].multiply(other[right]) @ ones for left, right in chunks])


def _containment(weights: sp.csr_matrix, i: Indices, j: Indices) -> Floats:
    """Return the larger share of one row's squared weights that falls on the other's terms."""
    shares = sp.csr_matrix(weights.multiply(weights))
    totals = np.maximum(shares @ np.ones(shares.shape[1]), 1e-12)
    present = weights.sign()
    return np.maximum(
        *(row_products(shares, a, b, present) / totals[a] for a, b in ((i, j), (j, i)))
    )


def _signed(similarity: NDArray[Any]) -> Floats:
    return np.clip(2.0 * similarity - 1.0, -1.0, 1.0)


def _digit_runs(text: str) -> list[str]:
    return "".join(char if char.isdigit() else " " for char in text).split()


def _strings(values: NDArray[np.object_], missing: NDArray[np.bool_], place: str) -> Any:
    strings = np.full(len(values), "", dtype=object)
    for row in np.flatnonzero(~missing):
        value = values[row]
        if isinstance(value, tuple) or not isinstance(value, Hashable):
            raise ValueError(
                f"{place} has a {type(value).__name__} in row {row}. Each cell must be a single "
                "value: join the parts into one string."
            )
        # pandas turns integers into floats when one is missing, and 7.0 must still equal 7.
        is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
        if isinstance(value, bytes):
            value = value.decode(errors="backslashreplace")
        strings[row] = str(int(value) if is_whole else value).strip()
    return strings


def _normalise(strings: NDArray[np.object_]) -> NDArray[np.object_]:
    """Drop case, accents and apostrophes, and turn other punctuation into spaces."""
    folded = {text: strip_accents_unicode(text).casefold() for text in set(strings)}
    table = {
        ord(char): "" if char in "'’" else " "
        for char in set("".join(folded.values()))
        if unicodedata.category(char)[0] in "PC"
    }
    normal = {text: " ".join(value.translate(table).split()) for text, value in folded.items()}
    return np.array([normal[text] for text in strings], dtype=object)


def _numbers(values: NDArray[np.object_]) -> list[float]:
    def parse(value: Any) -> float:
        try:
            return value.total_seconds() if hasattr(value, "total_seconds") else float(value)
        except (TypeError, ValueError, OverflowError):
            return np.nan

    return [parse(value) for value in values]


def _days(values: NDArray[np.object_]) -> Floats:
    """Count days from 1970, and give NaN for what is no date, or could be read in two ways."""
    pd = require("pandas", extra="records")
    texts = [
        "" if isinstance(value, Real) else str(getattr(value, "start_time", value)).strip()
        for value in values
    ]
    times = pd.to_datetime(texts, errors="coerce", utc=True, format="ISO8601").tz_localize(None)
    return (times.to_numpy("datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(1, "D")

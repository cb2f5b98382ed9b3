"""One spelling for each value of a column that was put together from several types.

A *part* of a column is the cells of one type that come from one table.
"""

import re
from collections import defaultdict
from datetime import date
from decimal import Decimal
from numbers import Number

import numpy as np

from sklearn_lssvm.fields.records.columns.cells import Objects, read_days, spell_all, write_days
from sklearn_lssvm.fields.records.columns.terms import Indices
from sklearn_lssvm.runtime.extras import require

_NUMERAL = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
_PADDED = re.compile(r"[+-]?0[0-9]")
_ISO_DATE = re.compile(r"\d{4}([-/.]?)\d\d\1\d\d([T ]\d\d:.*)?")
_OTHER_DATE = re.compile(r"(\d\d?\W+\w+|[^\W\d]+\W+\d\d?)\W+(\d\d|\d{4})\b")
_ZONE = re.compile(r"(?<=:\d\d)(\.\d+)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$")
_SHAPES = str.maketrans("123456789", "0" * 9)


def respell_numbers(values: Objects, sources: Indices) -> Objects:
    """Give numbers back what their type took from them: leading zeros, or digits in float32."""
    if len(parts := _parts(values, sources)) < 2:
        return values
    values = values.copy()
    texts = spell_all(values)
    if any(_is_number(values[rows[0]]) for rows in parts):
        for rows in parts:
            if isinstance(values[rows[0]], bool | np.bool_):
                values[rows] = texts[rows] = values[rows].astype(int).astype(str)
    numbers = {text: Decimal(text) for text in set(texts) if _NUMERAL.fullmatch(text)}
    if not numbers:
        return values
    padded = set(filter(_PADDED.match, numbers))
    # Beside codes of one width, a part of text without any leading zero has been numbers once.
    width = max(len(text.partition(".")[0]) for text in numbers)
    bare = numbers.keys() - padded if all(len(text) == width for text in padded) else set()
    printed = [
        rows for rows in parts if _is_number(values[rows[0]]) or {*texts[rows]} - {""} <= bare
    ]
    held = {numbers[text] for rows in printed for text in texts[rows] if text in numbers}
    best: dict[Decimal, str] = {}
    for text in sorted(numbers, key=lambda text: (text not in padded, len(text), text)):
        best.setdefault(numbers[text], text)
    spelling = {text: best[number] for text, number in numbers.items() if number in held}
    for text in sorted(text for text in numbers if "." in text and abs(numbers[text]) < 2**24):
        widened = repr(float(np.float32(text)))
        if widened in spelling and float(str(np.float32(text))) == float(text) != float(widened):
            spelling[widened] = spelling.get(text, text)
    for row, text in enumerate(texts):
        if spelling.get(text, text) != text:
            values[row] = spelling[text]
    return values


def respell_dates(values: Objects, sources: Indices, place: str, *, are_dates: bool) -> Objects:
    """Write dates and times in ISO 8601, unless they are text in one format already.

    A time without a zone may be local or UTC, and a time is only a day beside a part that has
    nothing but days. Of these readings, take the one that makes the most values equal.
    """
    date_types = date, np.datetime64, require("pandas", extra="records").Period
    has_dates = any(issubclass(kind, date_types) for kind in set(map(type, values)))
    if not (are_dates or has_dates or _has_several_formats(values)):
        return values
    texts = spell_all(values)
    is_iso = np.array([bool(_ISO_DATE.fullmatch(text)) for text in texts], bool)
    n_other = sum(bool(_OTHER_DATE.match(text)) for text in texts[~is_iso])
    if has_dates and not are_dates and 2 * n_other > sum(isinstance(v, str) for v in values):
        row = next(row for row in np.flatnonzero(~is_iso) if _OTHER_DATE.match(texts[row]))
        raise ValueError(
            f"{place} has dates beside text that is not in ISO 8601, such as {texts[row]!r:.60} "
            f"in row {row}. Convert the text, as with pandas.to_datetime(column, format=...)."
        )
    instants = np.full(len(values), np.nan)
    instants[is_iso] = read_days(texts[is_iso])
    rows = np.flatnonzero(~np.isnan(instants))
    texts, instants = texts[rows], instants[rows]
    local = np.array([_ZONE.sub("", text) for text in texts], object)
    has_zone = local != texts
    clocks = read_days(local) if has_zone.any() else instants

    readings = [instants] if has_zone.all() else [clocks, instants]
    if any((clocks[part] % 1 == 0).all() for part in _parts(values[rows], sources[rows])):
        readings.insert(0, np.floor(clocks))
    values = values.copy()
    values[rows] = write_days(min(readings, key=lambda days: len(np.unique(days))))
    return values


def _has_several_formats(values: Objects) -> bool:
    # Each table of text pays for this question, so most cells are only glanced at.
    if not any(isinstance(value, str) and value[4:8:3] == "--" for value in values):
        return False
    texts = filter(_ISO_DATE.fullmatch, spell_all(values))
    return len({text.translate(_SHAPES) for text in texts}) > 1


def _is_number(value: object) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def _parts(values: Objects, sources: Indices) -> list[list[int]]:
    """Return the rows of each part, without the missing cells."""
    parts = defaultdict(list)
    for row, key in enumerate(zip(map(type, values), sources.tolist(), strict=True)):
        parts[key].append(row)
    return [rows for rows in parts.values() if values[rows[0]] is not None]

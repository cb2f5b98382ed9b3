"""Reading ranking data in the SVMlight format of LETOR and LightGBM."""

import re
from collections.abc import Iterator
from io import BytesIO
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from sklearn_lssvm.io._text import FilePath, Lines, excerpt, open_lines, place

_MAX_LINE_LENGTH = 2**26
_MAX_FEATURES = 2**31 - 1
_BATCH_LENGTH = 2**20  # characters given to scikit-learn at a time
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


class _Row(NamedTuple):
    line: int
    qid: str | None
    text: str  # the label and the features


def read_letor(
    path: FilePath,
    *,
    n_features: int | None = None,
    zero_based: bool = False,
    query_file: FilePath | None = None,
) -> tuple[sparse.csr_matrix, NDArray[np.float64], NDArray]:
    """Read a ranking file in the format of LETOR, SVMlight or LightGBM.

    Its rows have the form ``label qid:query index:value ... # comment``.

    Parameters
    ----------
    path : str or path-like
        A text file, plain or gzip, with lines of at most 2²⁶ characters. Within a row, feature
        indices rise, and a feature that is left out is 0.
    n_features : int, optional
        The number of columns, below 2³¹. By default, up to the highest index in the file. For a
        test file, pass the width of the training data.
    zero_based : bool, default=False
        Whether feature indices start from 0, not 1. This is never guessed, since a guess could
        differ between a training and a test file.
    query_file : str or path-like, optional
        For rows without ``qid:``, a LightGBM query file: each line is the number of consecutive
        rows in one query. By default it is looked for beside ``path``: for ``rank.train`` or
        ``rank.train.gz``, as ``rank.train.query`` or ``rank.train.query.gz``.

    Returns
    -------
    X : scipy.sparse.csr_matrix of shape (n_rows, n_features)
        The features, as float64, in file order.
    y : ndarray of shape (n_rows,)
        The relevance labels, as float64.
    groups : ndarray of shape (n_rows,)
        Each row's query id: integers if all ids are, otherwise strings. The queries of a query
        file are numbered from 0.

    Raises
    ------
    ValueError
        With the line number, for a malformed row, NaN or infinity, an index out of range, or a
        ``qid:`` on only some rows. Also if the file is empty or its queries are unknown.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_lssvm.io import read_letor
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "train.txt")
    ...     _ = path.write_text("2 qid:7 1:0.5 3:1 # first\\n0 qid:7 2:4\\n1 qid:9 1:2\\n")
    ...     X, y, groups = read_letor(path)
    >>> X.toarray()
    array([[0.5, 0. , 1. ],
           [0. , 4. , 0. ],
           [2. , 0. , 0. ]])
    >>> y, groups
    (array([2., 0., 1.]), array([7, 7, 9]))
    """
    if n_features is not None and not (
        isinstance(n_features, Integral) and 1 <= n_features <= _MAX_FEATURES
    ):
        raise ValueError(f"n_features must be None or from 1 to 2**31 - 1, got {n_features!r}.")
    if zero_based not in (False, True):
        raise ValueError(f"zero_based must be True or False, got {zero_based!r}.")

    blocks, labels, qids = [], [], []
    with open_lines(path, max_length=_MAX_LINE_LENGTH) as lines:
        for batch in _batches(_rows(lines, path)):
            X, y = _parse_batch(batch, path, n_features, zero_based)
            blocks.append(X)
            labels.append(y)
            qids += [row.qid for row in batch if row.qid is not None]
    if not blocks:
        raise ValueError(f"{path} has no rows.")
    if qids and query_file is not None:
        raise ValueError(f"The rows of {path} have their own 'qid:'. Leave out query_file.")

    y = np.concatenate(labels)
    groups = _query_ids(qids) if qids else _read_queries(query_file or _beside(path), len(y))
    width = n_features or max(block.shape[1] for block in blocks)
    for block in blocks:
        block.resize(block.shape[0], width)
    return sparse.vstack(blocks, format="csr"), y, groups


def _rows(lines: Lines, path: FilePath) -> Iterator[_Row]:
    """Drop comments and take out the query ids.

    scikit-learn's reader would take only integer ids, and in quadratic time.
    """
    first = None
    for number, line in lines:
        fields = line.partition("#")[0].split(maxsplit=2)
        if not fields:
            continue
        qid = None
        if len(fields) > 1 and fields[1][:4].lower() == "qid:":
            qid = fields.pop(1)[4:]
            if not qid or ":" in qid:
                raise ValueError(f"{place(path, number)}: expected a query id right after 'qid:'.")
        row = _Row(number, qid, " ".join(fields))
        first = first or row
        if (qid is None) != (first.qid is None):
            without, with_qid = (row, first) if qid is None else (first, row)
            raise ValueError(
                f"{place(path, without.line)}: {excerpt(without.text)} has no 'qid:' after its "
                f"label, though line {with_qid.line} has one."
            )
        yield row


def _batches(rows: Iterator[_Row]) -> Iterator[list[_Row]]:
    batch, length = [], 0
    for row in rows:
        batch.append(row)
        length += len(row.text)
        if length >= _BATCH_LENGTH:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def _parse_batch(
    rows: list[_Row], path: FilePath, n_features: int | None, zero_based: bool
) -> tuple[sparse.csr_matrix, NDArray[np.float64]]:
    """Parse rows; on failure, halve them until the first bad line is found."""
    try:
        return _parse("\n".join(row.text for row in rows), n_features, zero_based)
    except ValueError as error:
        if len(rows) == 1:
            raise ValueError(f"{place(path, rows[0].line)}: {error}") from None
        failure = error
    _parse_batch(rows[: len(rows) // 2], path, n_features, zero_based)
    _parse_batch(rows[len(rows) // 2 :], path, n_features, zero_based)
    raise failure


def _parse(
    text: str, n_features: int | None, zero_based: bool
) -> tuple[sparse.csr_matrix, NDArray[np.float64]]:
    # scikit-learn would read 1_0 as 10, and would skip whatever starts with "qid".
    if "_" in text or "qid" in text:
        raise ValueError(_fault(text))
    if not text.isascii():
        text = re.sub(r"[^\S\n]", " ", text).replace("\N{MINUS SIGN}", "-")
    try:
        X, y = load_svmlight_file(BytesIO(text.encode()), zero_based=True)
    except (ValueError, OverflowError):
        raise ValueError(_fault(text)) from None
    if not (np.isfinite(X.data).all() and np.isfinite(y).all()):
        raise ValueError("a value is NaN or infinite. Replace it, or leave the feature out for 0.")

    base = 0 if zero_based else 1
    if X.indices.min(initial=base) < base:
        raise ValueError("feature index 0. If indices start from 0, pass zero_based=True.")
    width = int(X.indices.max(initial=base - 1)) + 1 - base
    if n_features is not None and width > n_features:
        raise ValueError(f"feature index {width - 1 + base} is beyond n_features={n_features}.")
    X = sparse.csr_matrix((X.data, X.indices - base, X.indptr), shape=(len(y), width))
    X.eliminate_zeros()
    return X, y


def _fault(row: str) -> str:
    """Say why a row was refused."""
    label, *features = row.split()
    if not _is_number(label):
        return f"expected a number as the label, got {excerpt(label)}."
    previous = -1
    for feature in features:
        index, _, value = feature.partition(":")
        if not (_INTEGER.fullmatch(index) and _is_number(value)):
            return f"expected 'index:value', such as 3:0.25, got {excerpt(feature)}."
        if not 0 <= int(index) < _MAX_FEATURES:
            return f"feature index {index} is negative or too large; the limit is 2**31 - 2."
        if int(index) <= previous:
            return f"feature index {index} follows {previous}. Sort each row's distinct indices."
        previous = int(index)
    return f"expected 'label qid:query index:value ...', got {excerpt(row)}."


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return text.isascii() and "_" not in text


def _query_ids(qids: list[str]) -> NDArray:
    if all(_INTEGER.fullmatch(qid) for qid in set(qids)):
        return np.fromiter(map(int, qids), dtype=np.int64)
    return np.array(qids, dtype=object)


def _beside(path: FilePath) -> Path:
    """Find the query file of a data file."""
    data = Path(path).expanduser()
    stem = data.name.removesuffix(".gz")
    for name in (f"{data.name}.query", f"{stem}.query", f"{stem}.query.gz"):
        if data.with_name(name).is_file():
            return data.with_name(name)
    raise ValueError(
        f"The rows of {path} have no 'qid:', and there is no {stem}.query beside it. Pass the file "
        "of query sizes as query_file=."
    )


def _read_queries(path: FilePath, n_rows: int) -> NDArray[np.int64]:
    sizes = []
    with open_lines(path, max_length=_MAX_LINE_LENGTH) as lines:
        for number, line in lines:
            if not (size := line.partition("#")[0].strip()):
                continue
            if not _INTEGER.fullmatch(size) or int(size) < 0:
                raise ValueError(
                    f"{place(path, number)}: expected the number of rows in one query, got "
                    f"{excerpt(size)}."
                )
            sizes.append(int(size))
    if sum(sizes) != n_rows:
        raise ValueError(
            f"The query sizes in {path} add up to {sum(sizes)}, but the data has {n_rows} rows. "
            "Is either file cut short?"
        )
    return np.repeat(np.arange(len(sizes), dtype=np.int64), sizes)

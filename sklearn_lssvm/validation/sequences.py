"""Checking the DNA sequences that users pass."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm._kernels import Ints

BASES = "ACGT"
AMBIGUOUS, INVALID = 4, 5


def _letter_codes() -> NDArray[np.uint8]:
    codes = np.full(256, INVALID, np.uint8)
    for code, letters in enumerate(["A", "C", "G", "TU", "RYSWKMBDHVN"]):
        codes[list((letters + letters.lower()).encode())] = code
    return codes


#: For each byte, its position in `BASES`, or `AMBIGUOUS` for another IUPAC code, or `INVALID`.
LETTER_CODES = _letter_codes()


def as_texts(sequences: Any, name: str) -> list[str]:
    """Return strings for a list, array or Series of strings or Biopython sequences."""
    is_lone = isinstance(sequences, str | bytes) or _is_biopython(sequences)
    if is_lone or isinstance(sequences, Mapping | Set) or not np.iterable(sequences):
        raise ValueError(
            f"{name} must be a list of sequences, got one {type(sequences).__name__}. Put a "
            "single sequence in a list, and read a file with io.read_fasta."
        )
    shape = getattr(sequences, "shape", (0,))
    if shape[1:] == (1,):
        sequences = np.asarray(sequences)[:, 0]
    elif len(shape) != 1:
        raise ValueError(
            f"{name} must be one column of DNA sequences as strings, got shape {shape}."
        )
    return [
        text if type(text) is str else _as_text(text, i, name) for i, text in enumerate(sequences)
    ]


def letter_codes(texts: list[str], name: str) -> tuple[NDArray[np.uint8], Ints]:
    """Return the letters' codes end to end, and where each sequence starts and the last ends."""
    ptr = np.cumsum([0, *map(len, texts)])
    letters = "".join(texts).encode("ascii", errors="replace")
    codes = np.frombuffer(letters.translate(LETTER_CODES.tobytes()), np.uint8)
    if len(codes) and codes.max() == INVALID:
        at = int(codes.argmax())
        i = int(np.searchsorted(ptr, at, "right")) - 1
        raise ValueError(
            f"In {name}, sequence {i} has {texts[i][at - ptr[i]]!r} at position {at - ptr[i]}, "
            "which is no IUPAC code for DNA or RNA. Remove gaps and spaces; proteins are not "
            "supported."
        )
    return codes, ptr


def _as_text(sequence: Any, i: int, name: str) -> str:
    if isinstance(sequence, bytes):
        return sequence.decode("latin-1")
    if isinstance(sequence, str) or _is_biopython(sequence):
        return str(getattr(sequence, "seq", sequence))
    raise ValueError(
        f"{name} must hold DNA sequences as strings, but sequence {i} is {sequence!r:.60}."
    )


def _is_biopython(value: Any) -> bool:
    return hasattr(type(value), "reverse_complement")

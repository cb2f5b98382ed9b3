"""Writing fitted motifs as the matrices that MEME and JASPAR tools read."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm.io._text import FilePath, write_lines
from sklearn_lssvm.validation.motifs import fitted_motif
from sklearn_lssvm.validation.sequences import BASES


def write_meme(path: FilePath, classifier: Any) -> None:
    """Write a classifier's motifs in MEME's minimal format, for Tomtom, FIMO and the like.

    Each motif is named by its number and consensus, such as ``1-GATAAG``, and has its base
    frequencies and number of sites. Training gives no E-value, so ``E=`` is 1, which claims
    nothing.

    Parameters
    ----------
    path : str or path-like
        The file to write, in gzip if its name ends in ``.gz``.
    classifier : LatentSSVMClassifier
        Fitted with a :class:`~sklearn_lssvm.Motif`, or a search or pipeline that holds one.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_lssvm import LatentSSVMClassifier, Motif
    >>> from sklearn_lssvm.io import write_meme
    >>> sequences = ["CCGATAAGC", "GATAAGTCT", "ACTGATAAG", "CCGTCAAGC", "GACTAGTCT", "ACTGCTTCG"]
    >>> classifier = LatentSSVMClassifier(Motif(width=6), random_state=0)
    >>> classifier = classifier.fit(sequences, [1, 1, 1, 0, 0, 0])
    >>> with TemporaryDirectory() as folder:
    ...     write_meme(Path(folder, "motifs.meme"), classifier)
    ...     print(Path(folder, "motifs.meme").read_text())
    MEME version 4
    ...
    letter-probability matrix: alength= 4 w= 6 nsites= ... E= 1
    ...
    """
    write_lines(path, _meme_lines(fitted_motif(classifier)))


def write_jaspar(path: FilePath, classifier: Any) -> None:
    """Write a classifier's motifs as JASPAR count matrices.

    Each motif is named by its number and consensus, such as ``1-GATAAG``. A count is a base's
    frequency times the number of sites, to three decimals.

    Parameters
    ----------
    path : str or path-like
        The file to write, in gzip if its name ends in ``.gz``.
    classifier : LatentSSVMClassifier
        Fitted with a :class:`~sklearn_lssvm.Motif`, or a search or pipeline that holds one.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_lssvm import LatentSSVMClassifier, Motif
    >>> from sklearn_lssvm.io import write_jaspar
    >>> sequences = ["CCGATAAGC", "GATAAGTCT", "ACTGATAAG", "CCGTCAAGC", "GACTAGTCT", "ACTGCTTCG"]
    >>> classifier = LatentSSVMClassifier(Motif(width=6), random_state=0)
    >>> classifier = classifier.fit(sequences, [1, 1, 1, 0, 0, 0])
    >>> with TemporaryDirectory() as folder:
    ...     write_jaspar(Path(folder, "motifs.jaspar"), classifier)
    ...     print(Path(folder, "motifs.jaspar").read_text())
    >1-...
    A  [ ... ]
    C  [ ... ]
    G  [ ... ]
    T  [ ... ]
    """
    write_lines(path, _jaspar_lines(fitted_motif(classifier)))


def motif_names(motif: Any) -> list[str]:
    """Name each motif, alike in every format. The number keeps equal consensuses apart."""
    return [f"{number}-{consensus}" for number, consensus in enumerate(motif.consensus_, 1)]


def _matrices(motif: Any) -> Iterator[tuple[str, NDArray[np.float64], int]]:
    """Yield each motif's name, frequencies (width, 4) and number of sites."""
    for name, frequencies, n_sites in zip(
        motif_names(motif), motif.frequencies_, motif.n_sites_, strict=True
    ):
        if n_sites < 1:
            raise ValueError(
                f"Motif {name} has no site in the training sequences, so it has no matrix to "
                "write. Fit fewer or narrower motifs."
            )
        yield name, frequencies, int(n_sites)


def _meme_lines(motif: Any) -> Iterator[str]:
    # Scanners divide by the background, so no base may have a frequency of 0.
    background = np.maximum(motif.background_frequencies_, 1e-6)
    yield from ["MEME version 4", "", f"ALPHABET= {BASES}", ""]
    yield from ["strands: + -" if motif.both_strands else "strands: +", ""]
    yield "Background letter frequencies"
    yield " ".join(f"{base} {share:.6f}" for base, share in zip(BASES, background, strict=True))
    yield ""
    for name, frequencies, n_sites in _matrices(motif):
        yield f"MOTIF {name}"
        yield f"letter-probability matrix: alength= 4 w= {len(frequencies)} nsites= {n_sites} E= 1"
        yield from (" ".join(f"{share:.6f}" for share in position) for position in frequencies)
        yield ""


def _jaspar_lines(motif: Any) -> Iterator[str]:
    for name, frequencies, n_sites in _matrices(motif):
        yield f">{name}\t{name}"
        for base, counts in zip(BASES, n_sites * frequencies.T, strict=True):
            yield f"{base}  [ {' '.join(f'{count:9.3f}' for count in counts)} ]"

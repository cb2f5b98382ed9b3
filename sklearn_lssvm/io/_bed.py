"""Writing motif sites as BED6, in genome coordinates where the names give them."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.pipeline import Pipeline

from sklearn_lssvm.io._motif_matrices import motif_names
from sklearn_lssvm.io._regions import Region, region_of
from sklearn_lssvm.io._text import FilePath, one_word, write_lines
from sklearn_lssvm.validation.models import nested_models
from sklearn_lssvm.validation.motifs import fitted_motif
from sklearn_lssvm.validation.sequences import as_texts


def write_bed(
    path: FilePath,
    classifier: Any,
    sequences: Iterable[Any],
    names: Iterable[str],
    *,
    genome_coordinates: bool = True,
) -> None:
    """Write the best site of each motif in each sequence as BED6.

    Every sequence that can hold a site gets one, whatever its predicted class. To keep only
    likely sites, pass only the sequences that ``classifier.predict`` calls positive.

    Parameters
    ----------
    path : str or path-like
        The file to write, in gzip if its name ends in ``.gz``.
    classifier : LatentSSVMClassifier
        Fitted with a :class:`~sklearn_lssvm.Motif`, or a search that holds one.
    sequences : list of str
        The sequences to scan, in any form that the classifier takes.
    names : list of str
        The name of each sequence. Whitespace in a name is written as ``_``.
    genome_coordinates : bool, default=True
        Whether a name such as ``chr1:100-200`` puts the sequence's sites on that chromosome.
        Otherwise, and for other names, positions count from the start of the sequence.

    Raises
    ------
    ValueError
        If a name gives a region whose length is not that of its sequence.

    Notes
    -----
    The columns are the chromosome or sequence; the site's start, from 0; its end, which is not
    included; the motif, named as by :func:`write_meme`; the score; and the strand. BED allows
    scores from 0 to 1000, so a site's score s is written as 1000 / (1 + exp(−s)), rounded.

    Tools differ on what ``chr1:100-200`` means, and the sequence's length tells which is meant.
    With 100 bases it counts from 0 and leaves out the end, as ``bedtools getfasta`` does. With
    101 it counts from 1 and includes the end, as ``samtools faidx`` does. The sites of a reverse
    complement are mapped back to the genome's strands. The manual's page on motifs lists the
    names that are understood: those of samtools, bedtools, NCBI, UCSC and Ensembl.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_lssvm import LatentSSVMClassifier, Motif
    >>> from sklearn_lssvm.io import write_bed
    >>> sequences = ["CCGATAAGC", "GATAAGTCT", "ACTGATAAG", "CCGTCAAGC", "GACTAGTCT", "ACTGCTTCG"]
    >>> classifier = LatentSSVMClassifier(Motif(width=6), random_state=0)
    >>> classifier = classifier.fit(sequences, [1, 1, 1, 0, 0, 0])
    >>> with TemporaryDirectory() as folder:
    ...     write_bed(Path(folder, "sites.bed"), classifier, ["CCGATAAGCC"], ["chr1:100-110"])
    ...     Path(folder, "sites.bed").read_text().split()[:3]
    ['chr1', '102', '108']
    """
    motif = fitted_motif(classifier)
    *wrappers, classifier = nested_models(classifier)
    if any(isinstance(wrapper, Pipeline) for wrapper in wrappers):
        raise ValueError(
            "The steps of a pipeline may move sites. Pass its classifier, pipeline[-1], and the "
            "sequences as that sees them."
        )
    if isinstance(names, str):
        raise ValueError("names must be a list. Put a single name in a list.")
    sequences, names = as_texts(sequences, "sequences"), [str(name) for name in names]
    if len(names) != len(sequences):
        raise ValueError(f"There are {len(names)} names for {len(sequences)} sequences.")

    sites = classifier.predict_latent(sequences) if sequences else []
    regions = [
        region_of(name, len(sequence)) if genome_coordinates else Region(name, 0, len(sequence))
        for name, sequence in zip(names, sequences, strict=True)
    ]
    write_lines(path, _lines(regions, sites, motif_names(motif), motif.frequencies_.shape[1]))


def _lines(
    regions: list[Region], sites: Iterable[NDArray[np.void]], motifs: list[str], width: int
) -> Iterator[str]:
    for region, row in zip(regions, sites, strict=True):
        # A line that starts with "#" would be a comment.
        chromosome = one_word(region.chromosome.lstrip("#"))
        for motif, site in zip(motifs, row, strict=True):
            if (offset := int(site["start"])) < 0:
                continue
            start = region.start + offset if region.strand > 0 else region.end - offset - width
            score = round(1000 * float(expit(site["score"])))
            strand = "+" if site["strand"] == region.strand else "-"
            yield f"{chromosome}\t{start}\t{start + width}\t{motif}\t{score}\t{strand}"

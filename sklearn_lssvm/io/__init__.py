"""Readers and writers for the files of motif finding, coreference and ranking.

Readers stream, and take text as it was saved: plain or gzip under any name, with any line
endings, in UTF-8, or in UTF-16 or UTF-32 with a byte-order mark. Lines that are not UTF-8 are
read as Windows-1252, with a warning. A damaged file raises a ``ValueError`` that names the file
and the line.

Writers produce UTF-8, in gzip if the name ends in ``.gz``. They replace a file only when the new
one is complete.
"""

from sklearn_lssvm.io._bed import write_bed
from sklearn_lssvm.io._columns import read_columns
from sklearn_lssvm.io._conll_reader import read_conll
from sklearn_lssvm.io._conll_writer import write_conll
from sklearn_lssvm.io._document import Document
from sklearn_lssvm.io._fasta import read_fasta
from sklearn_lssvm.io._letor import read_letor
from sklearn_lssvm.io._motif_matrices import write_jaspar, write_meme
from sklearn_lssvm.io._motif_reader import read_motifs

__all__ = [
    "Document",
    "read_columns",
    "read_conll",
    "read_fasta",
    "read_letor",
    "read_motifs",
    "write_bed",
    "write_conll",
    "write_jaspar",
    "write_meme",
]

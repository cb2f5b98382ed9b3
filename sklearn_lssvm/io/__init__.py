"""Readers and writers for the files of motif finding, coreference and ranking."""

from ._conll_reader import read_conll
from ._document import Document

__all__ = ["Document", "read_conll"]

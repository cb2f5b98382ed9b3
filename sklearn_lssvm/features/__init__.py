"""Transformers from documents and tables to the graphs that the clusterer learns from."""

from ._mention_pairs import MentionPairs
from ._record_pairs import RecordPairs

__all__ = ["MentionPairs", "RecordPairs"]

"""Transformers from documents and tables to the graphs that the clusterer learns from."""

from sklearn_lssvm.features._mention_pairs import MentionPairs
from sklearn_lssvm.features._record_pairs import RecordPairs
from sklearn_lssvm.features._token_windows import TokenWindows

__all__ = ["MentionPairs", "RecordPairs", "TokenWindows"]

"""What follows a motif fit: naming the motifs, judging them, and finding all their sites.

The functions return pandas frames. pandas comes with the ``motifs`` extra.
"""

from sklearn_lssvm.motifs._compare import compare
from sklearn_lssvm.motifs._scan import scan
from sklearn_lssvm.motifs._summary import summary
from sklearn_lssvm.problems.motif.matrix import Matrix

__all__ = ["Matrix", "compare", "scan", "summary"]

"""python-crfsuite behind the tagger's interface, so that both get the very same features."""

import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import pycrfsuite
from scipy import sparse


def items(matrix: Any) -> pycrfsuite.ItemSequence:
    """Name each entry by its column, and add the constant that the tagger has as its intercept."""
    rows = sparse.csr_array(matrix)
    entries = list(zip(map(str, rows.indices.tolist()), rows.data.tolist(), strict=True))
    return pycrfsuite.ItemSequence(
        [dict([*entries[a:b], ("bias", 1.0)]) for a, b in pairwise(rows.indptr.tolist())]
    )


class CRF:
    """`seconds` counts only crfsuite's own training, and not the loading of its data."""

    def __init__(self, algorithm: str = "lbfgs", **params: Any) -> None:
        self.algorithm, self.params = algorithm, params

    def fit(self, X: list, y: list) -> "CRF":
        trainer = pycrfsuite.Trainer(self.algorithm, self.params, verbose=False)
        for matrix, tags in zip(X, y, strict=True):
            trainer.append(items(matrix), list(tags))
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            trainer.train(str(path := Path(folder, "model")))
            self.seconds, self.model = time.process_time() - start, path.read_bytes()
        return self

    def predict(self, X: list) -> list[list[str]]:
        tagger = pycrfsuite.Tagger()
        tagger.open_inmemory(self.model)
        return [tagger.tag(items(matrix)) for matrix in X]

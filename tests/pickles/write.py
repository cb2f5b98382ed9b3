"""Writes the pickles of the current format, which every later release must open.

Run ``python -m tests.pickles.write`` once after raising the format version. It never overwrites.
"""

import pickle
from pathlib import Path

from sklearn_lssvm._persistence import FORMAT_VERSION
from tests.estimators.cases import NAMES, make_case

if __name__ == "__main__":
    folder = Path(__file__).parent / f"format-{FORMAT_VERSION}"
    folder.mkdir()
    for name in NAMES:
        estimator, X, y, _ = make_case(name)
        estimator.fit(X, y)
        X = X[:3]
        answers = {
            m: getattr(estimator, m)(X) for m in ("predict", "decision_function", "predict_latent")
        }
        (folder / f"{name}.pickle").write_bytes(pickle.dumps((estimator, X, answers), protocol=4))

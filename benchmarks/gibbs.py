"""The paper's baseline: a Gibbs site sampler (Lawrence et al., 1993) with a Markov background."""

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.base import BaseEstimator, ClassifierMixin

ORDER = 3
PSEUDOCOUNT = 0.5


class GibbsSampler(ClassifierMixin, BaseEstimator):
    """Aligns one site in each positive, and classifies by a sequence's best log-odds score.

    The Markov model comes from `background` and the negatives. Of `n_init` runs the likeliest
    alignment wins, and the threshold is the one with the fewest training errors. Sequences hold
    only ACGT, and are at least `width` long.
    """

    def __init__(self, width: int, background: list[str], n_init: int = 10, n_sweeps: int = 100):
        self.width, self.background = width, background
        self.n_init, self.n_sweeps = n_init, n_sweeps

    def fit(self, X: np.ndarray, y: np.ndarray) -> "GibbsSampler":
        self.classes_ = np.array([0, 1])
        words = [_words(_bases(text)) for text in [*self.background, *X[y == 0]]]
        counts = np.bincount(np.concatenate(words), minlength=4 ** (ORDER + 1)).reshape(-1, 4) + 1
        self.markov_ = np.log(counts / counts.sum(axis=1, keepdims=True)).ravel()

        windows, null, ptr = self._windows(X[y == 1])
        rng, best = np.random.default_rng(0), -np.inf
        for _ in range(self.n_init):
            sites = rng.integers(ptr[:-1], ptr[1:])
            counts = np.eye(4)[windows[sites]].sum(axis=0) + PSEUDOCOUNT
            for _ in range(self.n_sweeps):
                _sweep(windows, np.exp(-null), ptr, sites, counts, rng.random(len(sites)))
                matrix = np.log(counts / counts.sum(axis=1, keepdims=True))
                log_odds = np.sum((counts - PSEUDOCOUNT) * matrix) - null[sites].sum()
                if log_odds > best:
                    best, self.matrix_ = log_odds, matrix

        scores = self._scores(X)
        self.threshold_ = min(scores, key=lambda threshold: np.sum((scores > threshold) != y))
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (self._scores(X) > self.threshold_).astype(int)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        windows, null, ptr = self._windows(X)
        scores = self.matrix_[np.arange(self.width), windows].sum(axis=1) - null
        return np.maximum.reduceat(scores, ptr[:-1])

    def _windows(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return all windows of both strands, their Markov log-likelihoods, and who owns which."""
        strands = [strand for text in X for strand in (_bases(text), 3 - _bases(text)[::-1])]
        windows, null = [], []
        for bases in strands:
            each = np.append([np.log(0.25)] * ORDER, self.markov_[_words(bases)])
            windows.append(sliding_window_view(bases, self.width))
            null.append(sliding_window_view(each, self.width).sum(axis=1))
        return np.vstack(windows), np.hstack(null), np.cumsum([0, *map(len, null)])[::2]


def _bases(text: str) -> np.ndarray:
    return np.frombuffer(text.encode().translate(bytes.maketrans(b"ACGT", b"\0\1\2\3")), np.uint8)


def _words(bases: np.ndarray) -> np.ndarray:
    return np.convolve(bases, 4 ** np.arange(ORDER + 1), "valid")


@njit
def _sweep(
    windows: np.ndarray,
    inverse_null: np.ndarray,
    ptr: np.ndarray,
    sites: np.ndarray,
    counts: np.ndarray,
    draws: np.ndarray,
) -> None:
    """Draw each sequence's site anew, by its odds under the counts of all the other sites."""
    width = len(counts)
    for i in range(len(sites)):
        for column in range(width):
            counts[column, windows[sites[i], column]] -= 1
        odds = inverse_null[ptr[i] : ptr[i + 1]].copy()
        for j in range(len(odds)):
            product = odds[j]
            for column in range(width):
                product *= counts[column, windows[ptr[i] + j, column]]
            odds[j] = product
        cumulative = np.cumsum(odds)
        sites[i] = ptr[i] + np.searchsorted(cumulative, draws[i] * cumulative[-1])
        for column in range(width):
            counts[column, windows[sites[i], column]] += 1

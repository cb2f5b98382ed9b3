"""
Labelling pixels with approximate inference
===========================================

Each pixel of a noisy picture belongs to the foreground or the background, and neighbours tend to
agree. On a grid no quick algorithm is sure to find the best labelling for any weights, so the
problem brings a local search and says so with ``exact = False``. The weights still learn to suit
that search, and it makes far fewer errors than labelling each pixel alone.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage

from sklearn_lssvm import LatentProblem, LatentSSVM, check_problem

# %%
# The problem
# -----------
# x is a picture, and y has −1 or 1 for each pixel. Nothing is hidden. Φ holds how well the labels
# match the brightness, their balance, and how well neighbours agree. The loss is the share of wrong
# pixels, which adds to each pixel's score, so one search serves both inferences.

CROSS = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])


def neighbours(labels):
    """Sum the four neighbours of each pixel."""
    return ndimage.convolve(labels, CROSS, mode="constant")


def search(field, coupling):
    """Look for the labels with the highest Σ field·y + coupling·Σ yᵢyⱼ, by mean-field annealing."""
    beliefs, is_black = np.zeros(field.shape), np.indices(field.shape).sum(axis=0) % 2 == 0
    unit = np.abs(field).mean() + 1e-12
    for temperature in unit * np.geomspace(2, 0.05, 10):
        for half in (is_black, ~is_black):
            beliefs[half] = np.tanh((field + coupling * neighbours(beliefs)) / temperature)[half]
    return np.where(beliefs > 0, 1, -1)


class Grid(LatentProblem):
    n_weights = 3
    exact = False

    def __init__(self, pairwise=True):
        self.pairwise = pairwise

    def joint_feature(self, x, y, h):
        agreement = np.mean(y * neighbours(y)) / 2 if self.pairwise else 0
        return [np.mean(x * y), np.mean(y), agreement]

    def loss(self, y_true, y, h):
        return np.mean(y != y_true)

    def predict(self, w, x):
        return search(w[0] * x + w[1], w[2] * self.pairwise), None

    def loss_augmented(self, w, x, y_true):
        return search(w[0] * x + w[1] - y_true / 2, w[2] * self.pairwise), None

    def complete(self, w, x, y_true):
        return None


# %%
# The data
# --------
# Smooth random shapes, under noise as strong as the shapes themselves.


def make_pictures(n_pictures, seed):
    rng = np.random.default_rng(seed)
    hills = ndimage.gaussian_filter(rng.normal(size=(n_pictures, 32, 32)), (0, 3, 3))
    shapes = np.where(hills > 0, 1, -1)
    return list(shapes + rng.normal(0, 1.2, shapes.shape)), list(shapes)


# %%
# Training
# --------
# ``check_problem`` still finds faults in Φ and the loss, but accepts answers that are not the best.
# Without exact maxima nothing certifies the optimum, so ``dual_gap_`` is NaN.

if __name__ == "__main__":
    X_train, y_train = make_pictures(10, seed=0)
    X_test, y_test = make_pictures(30, seed=1)
    check_problem(Grid(), X_train[:2], y_train[:2])

    plain = LatentSSVM(Grid(pairwise=False), C=10).fit(X_train, y_train)
    grid = LatentSSVM(Grid(), C=10).fit(X_train, y_train)
    plain_error, grid_error = -plain.score(X_test, y_test), -grid.score(X_test, y_test)
    print(f"Wrong pixels: {plain_error:.1%} one by one, {grid_error:.1%} with their neighbours")

    pictures = {
        "The picture": X_test[0],
        "True labels": y_test[0],
        "Pixel by pixel": plain.predict(X_test[:1])[0],
        "With neighbours": grid.predict(X_test[:1])[0],
    }
    figure, axes = plt.subplots(1, 4, figsize=(8, 2.3), layout="constrained")
    for ax, (title, picture) in zip(axes, pictures.items(), strict=True):
        ax.imshow(picture, cmap="gray")
        ax.set(title=title, xticks=[], yticks=[])
    plt.show()

"""
Digits at an unknown rotation
=============================

Each digit has been turned by an angle that nobody recorded. A linear classifier must cover all
the angles with one template for each class. With the angle as a latent variable, the model turns
each image back first, and learns to do so from the class labels alone.

There are few enough answers to list, so the problem needs no inference code.
"""

from functools import cache

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from sklearn_lssvm import LatentProblem, LatentSSVM, check_problem

# %%
# The problem
# -----------
# Φ puts the image, turned back by h degrees, into the block of weights of class y.

SIDE = 10


@cache
def rotation(degrees):
    """Return the matrix that turns a flattened image."""
    pixels = np.eye(SIDE**2).reshape(SIDE, SIDE, -1)
    turned = ndimage.rotate(pixels, degrees, reshape=False, mode="grid-constant")
    return turned.reshape(SIDE**2, -1)


class RotatedDigits(LatentProblem):
    def __init__(self, angles=(-60, -40, -20, 0, 20, 40, 60)):
        self.angles = angles

    def joint_feature(self, x, y, h):
        upright = rotation(-h) @ x
        features = np.zeros((10, len(x)))
        features[y] = upright / np.linalg.norm(upright)
        return features.ravel()

    def loss(self, y_true, y, h):
        return float(y != y_true)

    def candidates(self, x):
        return [(y, h) for y in range(10) for h in self.angles]

    def initial_latent(self, x, y_true, rng):
        return 0


# %%
# The data
# --------
# scikit-learn's copy of the UCI handwritten digits, each turned by up to 60 degrees.


def load_rotated_digits(seed=0):
    """Return the images, their labels, and the angles by which they were turned."""
    digits = load_digits()
    images = np.pad(digits.images / 16, [(0, 0), (1, 1), (1, 1)]).reshape(-1, SIDE**2)
    angles = np.random.default_rng(seed).integers(-60, 61, len(images))
    X = np.array([rotation(angle) @ image for image, angle in zip(images, angles, strict=True)])
    return X, digits.target, angles


# %%
# Training
# --------
# With a single angle nothing is hidden, and the model is an ordinary multiclass SVM. The labels
# cannot say which way is up, so each class settles on an orientation of its own.

if __name__ == "__main__":
    X, y, _ = load_rotated_digits()
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, train_size=900, stratify=y, random_state=0
    )
    check_problem(RotatedDigits(), X_train[:10], y_train[:10])

    plain = LatentSSVM(RotatedDigits(angles=(0,)), tol=1e-2).fit(X_train, y_train)
    latent = LatentSSVM(RotatedDigits(), tol=1e-2).fit(X_train, y_train)
    plain_error, latent_error = -plain.score(X_test, y_test), -latent.score(X_test, y_test)
    print(f"Test error: {plain_error:.1%} as given, {latent_error:.1%} with a latent angle")

    threes = X_test[y_test == 3][:10]
    found = latent.predict_latent(threes)
    rows = {
        "Test images": threes,
        "Turned back": [rotation(-h) @ x for x, h in zip(threes, found, strict=True)],
        "Templates": latent.coef_.reshape(10, -1),
    }
    figure, axes = plt.subplots(3, 10, figsize=(9, 3.2), layout="constrained")
    for row, (title, images) in zip(axes, rows.items(), strict=True):
        row[0].set_ylabel(title, fontsize=9)
        for ax, image in zip(row, images, strict=True):
            ax.imshow(image.reshape(SIDE, SIDE), cmap="gray_r", vmin=0)
            ax.set(xticks=[], yticks=[])
    for ax, h in zip(axes[1], found, strict=True):
        ax.set_title(f"h = {h}°", fontsize=9)
    plt.show()

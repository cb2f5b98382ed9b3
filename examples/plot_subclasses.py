"""
Classes that consist of several kinds
=====================================

Each of these two classes is a mixture of three clumps, so no line separates them. With three
prototypes for each class, the classifier finds the clumps from the class labels alone.
"""

import matplotlib.pyplot as plt
from sklearn.inspection import DecisionBoundaryDisplay

from sklearn_lssvm import LatentSSVMClassifier, Subclasses, datasets, plot

X, y = datasets.make_subclasses(400, separation=4, random_state=0)
figure, axes = plt.subplots(1, 3, figsize=(10.5, 3.5), layout="constrained")

for ax, n_states in zip(axes, (1, 3), strict=False):
    model = LatentSSVMClassifier(Subclasses(n_states), random_state=0).fit(X, y)
    DecisionBoundaryDisplay.from_estimator(
        model, X, response_method="predict", grid_resolution=400, cmap="coolwarm", alpha=0.15, ax=ax
    )
    states = model.predict_latent(X, y)
    for state, marker in zip(range(n_states), "o^s", strict=False):
        chosen = states == state
        ax.scatter(*X[chosen].T, c=y[chosen], cmap="coolwarm", vmin=0, vmax=1, marker=marker, s=12)
    ax.set(title=f"n_states={n_states}: accuracy {model.score(X, y):.2f}", xticks=[], yticks=[])

plot.objective_curve(model, ax=axes[2])
plt.show()

"""A problem written in Python: multiclass digits, against dlib's structural SVM solver."""

from functools import partial
from typing import Any

import dlib
import numpy as np
from sklearn.datasets import load_digits
from sklearn.svm import LinearSVC

from benchmarks.measure import alternate, table
from sklearn_lssvm import LatentProblem, LatentSSVM

C, TOL, N_CLASSES = 0.1, 1e-2, 10
X, Y = load_digits(return_X_y=True)
X = X / 16

# dlib's epsilon bounds the gap in the mean risk, so its best value has to be searched for.
EPSILONS = (0.007, 0.005, 0.004, 0.003, 0.002, 0.001)
# Its max_cache_size, and whether its vectors are sparse.
SETTINGS = ((2, True), (5, True), (40, True), (5, False))

#: The weights, and the passes that the oracle made over the samples.
Result = tuple[np.ndarray, float]


class Multiclass(LatentProblem):
    n_calls = 0

    def joint_feature(self, x: np.ndarray, y: int, h: None) -> np.ndarray:
        features = np.zeros((N_CLASSES, len(x)))
        features[y] = x
        return features.ravel()

    def loss(self, y_true: int, y: int, h: None) -> float:
        return float(y != y_true)

    def predict(self, w: np.ndarray, x: np.ndarray) -> tuple[int, None]:
        return (w.reshape(N_CLASSES, -1) @ x).argmax(), None

    def loss_augmented(self, w: np.ndarray, x: np.ndarray, y_true: int) -> tuple[int, None]:
        self.n_calls += 1
        scores = w.reshape(N_CLASSES, -1) @ x
        scores[y_true] -= 1
        return scores.argmax(), None

    def complete(self, w: np.ndarray, x: np.ndarray, y_true: int) -> None:
        return None


class ForDlib:
    """The same oracle in dlib's interface. Conversions are made once wherever that is possible."""

    num_samples, num_dimensions = len(X), N_CLASSES * X.shape[1]
    C = C * len(X)  # dlib's risk is a mean

    def __init__(self, epsilon: float, max_cache_size: int, is_sparse: bool) -> None:
        self.epsilon, self.max_cache_size, self.is_sparse = epsilon, max_cache_size, is_sparse
        self.oracle = Multiclass()
        self.weights = np.zeros(self.num_dimensions)
        self.converted: dict[tuple[int, int], Any] = {}

    def features(self, i: int, y: int) -> Any:
        if (i, y) not in self.converted:
            features = self.oracle.joint_feature(X[i], y, None)
            if self.is_sparse:
                columns, vector = features.nonzero()[0], dlib.sparse_vector()
                vector.extend(list(map(dlib.pair, columns.tolist(), features[columns].tolist())))
            else:
                vector = dlib.vector(features.tolist())
            self.converted[i, y] = vector
        return self.converted[i, y]

    def get_truth_joint_feature_vector(self, i: int) -> Any:
        return self.features(i, Y[i])

    def separation_oracle(self, i: int, weights: Any) -> tuple[float, Any]:
        # Converting w costs far more than the oracle, so a few entries tell whether it is new.
        if any(weights[k] != self.weights[k] for k in (20, 300)):
            self.weights = np.array(weights)
        y, _ = self.oracle.loss_augmented(self.weights, X[i], Y[i])
        return self.oracle.loss(Y[i], y, None), self.features(i, y)


def objective(weights: np.ndarray) -> float:
    scores = X @ weights.reshape(N_CLASSES, -1).T
    truth = np.eye(N_CLASSES, dtype=bool)[Y]
    return float(weights @ weights / 2 + C * ((scores + ~truth).max(axis=1) - scores[truth]).sum())


def ours() -> Result:
    model = LatentSSVM(Multiclass(), C=C, tol=TOL, random_state=0).fit(X, Y)
    return model.coef_, model.problem_.n_calls / len(X)  # type: ignore[attr-defined]


def theirs(*settings: Any) -> Result:
    problem = ForDlib(*settings)
    return np.array(dlib.solve_structural_svm_problem(problem)), problem.oracle.n_calls / len(X)


def loosest_epsilon(target: float, *settings: Any) -> float:
    """Return the largest epsilon with which dlib reaches the objective `target`."""
    return next(e for e in EPSILONS if objective(theirs(e, *settings)[0]) <= target)


def main() -> None:
    exact = LinearSVC(C=C, multi_class="crammer_singer", fit_intercept=False, random_state=0)
    optimum = objective(exact.set_params(tol=1e-6, max_iter=10**5).fit(X, Y).coef_.ravel())
    print(f"The optimum, by liblinear: J = {optimum:.4f}\n")

    sides = {f"LatentSSVM, tol={TOL}": ours}
    for size, is_sparse in SETTINGS:
        epsilon = loosest_epsilon((1 + TOL) * optimum, size, is_sparse)
        name = f"dlib, {'sparse' if is_sparse else 'dense'}, cache {size}, epsilon={epsilon}"
        sides[name] = partial(theirs, epsilon, size, is_sparse)  # type: ignore[assignment]
    results = alternate(*sides.values(), repeats=3)
    rows = [
        (name, objective(weights), f"{passes:.1f}", seconds, f"{seconds / results[0][0]:.1f}")
        for name, (seconds, (weights, passes)) in zip(sides, results, strict=True)
    ]
    table(["solver", "J", "oracle passes", "seconds", "time ratio"], rows)


if __name__ == "__main__":
    main()

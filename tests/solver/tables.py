"""A problem given as plain tables, on which the solver can be tested alone."""

import numpy as np
from scipy import sparse

from sklearn_lssvm.solver import Planes, Problem, Rows


class TableProblem(Problem):
    """Each sample lists its candidates; the first `n_latent` have the true label, and loss 0."""

    def __init__(self, seed, *, n_samples=12, n_weights=5, n_latent=1, form="dense", scale=1.0):
        rng = np.random.default_rng(seed)
        shape = (n_samples, n_latent + 4, n_weights)
        self.features = scale * (rng.integers(-2, 3, shape) * (rng.random(shape) < 0.6))
        self.features[:, :n_latent, 0] += scale
        self.losses = rng.integers(1, 4, shape[:2]) / 2
        self.losses[:, :n_latent] = 0
        self.sample_weight = rng.choice([0, 0.5, 1, 3], n_samples)
        self.n_weights, self.n_latent, self.form = n_weights, n_latent, form
        if form in ("table", "mixed"):
            shared = self.features[..., 2:] if form == "mixed" else self.features
            self.table = Rows.of(shared.reshape(-1, shared.shape[2]))

    def start(self, rng, attempt):
        return self.planes(rng.integers(self.n_latent, size=len(self.losses)))

    def loss_augmented(self, weights):
        return self.planes((self.features @ weights + self.losses).argmax(axis=1))

    def complete(self, weights):
        return self.planes((self.features[:, : self.n_latent] @ weights).argmax(axis=1))

    def planes(self, choice):
        samples = np.arange(len(choice))
        loss, features = self.losses[samples, choice], self.features[samples, choice]
        row = samples * self.losses.shape[1] + choice
        if self.form == "table":
            return Planes(loss, table=self.table, row=row)
        if self.form == "mixed":
            own = Rows.of(sparse.csr_array(features * (np.arange(self.n_weights) < 2)))
            return Planes(loss, table=self.table, row=row, offset=2, own=own)
        return Planes(
            loss, own=Rows.of(features if self.form == "dense" else sparse.csr_array(features))
        )

    def objective(self, weights, C):
        scores = self.features @ weights
        slacks = (scores + self.losses).max(axis=1) - scores[:, : self.n_latent].max(axis=1)
        return weights @ weights / 2 + C * self.sample_weight @ slacks

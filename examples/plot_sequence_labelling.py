"""
Sequence labelling with hidden sub-states
=========================================

The output here is a whole sequence of labels, so there are far too many answers to list, and the
problem brings its own inference: the Viterbi algorithm.

A sensor records two activities. One swings east and west, the other north and south, so their
mean readings are equal and no linear chain can tell them apart. Give each label two hidden
sub-states, and the model finds the swings by itself.
"""

import matplotlib.pyplot as plt
import numpy as np

from sklearn_lssvm import LatentProblem, LatentSSVM, check_problem

# %%
# The problem
# -----------
# x has a row for each time step, y a label, and h a state. State s belongs to label
# ``s // n_substates``. Φ sums the rows in each state, and counts the transitions. The loss counts
# wrong labels, so it adds to the scores step by step, and one Viterbi serves all three inferences.


def viterbi(scores, transitions):
    """Return the best path through (n_steps, n_states) scores."""
    best, back = scores[0], []
    for step in scores[1:]:
        paths = best[:, None] + transitions
        back.append(paths.argmax(axis=0))
        best = paths.max(axis=0) + step
    path = [best.argmax()]
    for previous in reversed(back):
        path.append(previous[path[-1]])
    return np.array(path[::-1])


class HiddenChain(LatentProblem):
    def __init__(self, n_labels=2, n_substates=2):
        self.n_labels = n_labels
        self.n_substates = n_substates

    def joint_feature(self, x, y, h):
        in_state = np.eye(self.n_labels * self.n_substates)[h]
        return np.append(in_state.T @ x, in_state[:-1].T @ in_state[1:])

    def loss(self, y_true, y, h):
        return np.sum(y != y_true)

    def predict(self, w, x):
        return self.decode(w, x, np.zeros(len(x)), wrong_label_bonus=0)

    def loss_augmented(self, w, x, y_true):
        return self.decode(w, x, y_true, wrong_label_bonus=1)

    def complete(self, w, x, y_true):
        return self.decode(w, x, y_true, wrong_label_bonus=-np.inf)[1]

    def decode(self, w, x, y_true, wrong_label_bonus):
        n = self.n_labels * self.n_substates
        emissions, transitions = w[: -n * n].reshape(n, -1), w[-n * n :].reshape(n, n)
        label = np.arange(n) // self.n_substates
        bonus = np.where(label != y_true[:, None], wrong_label_bonus, 0)
        h = viterbi(x @ emissions.T + bonus, transitions)
        return label[h], h


# %%
# The data
# --------
# The activity changes now and then, and the swing reverses at most steps.


def make_recordings(n_recordings, seed):
    """Return readings of shape (n_steps, 2), and the activity at each step."""
    rng = np.random.default_rng(seed)
    X, y = [], []
    for n_steps in rng.integers(30, 50, n_recordings):
        activity = (rng.integers(2) + np.cumsum(rng.random(n_steps) < 0.08)) % 2
        swing = rng.choice([-1, 1]) * np.cumprod(np.where(rng.random(n_steps) < 0.9, -1, 1))
        X.append(np.eye(2)[activity] * swing[:, None] + rng.normal(0, 0.5, (n_steps, 2)))
        y.append(activity)
    return X, y


# %%
# Training
# --------
# Inference code is easy to get subtly wrong, so check it first. Training starts from a random
# guess at the sub-states, and the best of a few starts is kept.

if __name__ == "__main__":
    X_train, y_train = make_recordings(30, seed=0)
    X_test, y_test = make_recordings(100, seed=1)
    check_problem(HiddenChain(), X_train[:5], y_train[:5])

    options = {"C": 0.1, "tol": 1e-2, "random_state": 0}
    plain = LatentSSVM(HiddenChain(n_substates=1), **options).fit(X_train, y_train)
    latent = LatentSSVM(HiddenChain(), n_init=5, **options).fit(X_train, y_train)
    mean_length = np.mean([len(labels) for labels in y_test])
    plain_error = -plain.score(X_test, y_test) / mean_length
    latent_error = -latent.score(X_test, y_test) / mean_length
    print(f"Wrong labels: {plain_error:.1%} without sub-states, {latent_error:.1%} with them")

    x, states = X_test[0], latent.predict_latent(X_test[:1])[0]
    strips = {  # In the "Paired" colours, a label's sub-states are two shades of one hue.
        "True labels": 2 * y_test[0] + 1,
        "Plain chain": 2 * plain.predict([x])[0] + 1,
        "With sub-states": 2 * latent.predict([x])[0] + 1,
        "The sub-states": states,
    }
    figure, (top, bottom) = plt.subplots(2, figsize=(8, 4), sharex=True, layout="constrained")
    top.set_prop_cycle(color=plt.cm.Paired([1, 3]))
    top.plot(x, marker=".", label=["east", "north"])
    top.set_ylabel("Reading")
    top.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    bottom.imshow(plt.cm.Paired(np.array(list(strips.values()))), aspect="auto")
    bottom.hlines([0.5, 1.5, 2.5], -0.5, len(x) - 0.5, color="white", linewidth=4)
    bottom.set(yticks=range(4), yticklabels=list(strips), xlabel="Time step")
    plt.show()

import runpy
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("name", ["plot_rotated_digits", "plot_sequence_labelling"])
def test_the_latent_model_halves_the_error(name, monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: None)
    results = runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    plt.close(results["figure"])
    assert results["latent_error"] < results["plain_error"] / 2


@pytest.mark.parametrize("n_steps", [1, 5])
def test_viterbi_finds_the_best_of_all_paths(n_steps):
    viterbi = runpy.run_path(str(EXAMPLES / "plot_sequence_labelling.py"))["viterbi"]
    rng = np.random.default_rng(0)
    scores, transitions = rng.normal(size=(n_steps, 3)), rng.normal(size=(3, 3))
    paths = np.array(list(product(range(3), repeat=n_steps)))
    values = scores[range(n_steps), paths].sum(1) + transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    assert viterbi(scores, transitions).tolist() == paths[values.argmax()].tolist()

import pickle
import pickletools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_lssvm import _persistence
from tests.estimators.cases import NAMES, every_case, flat, make_case

HERE = Path(__file__).parent


def as_numbers(answer):
    return (
        structured_to_unstructured(answer)
        if getattr(answer, "dtype", np.dtype(float)).names
        else flat(answer)
    )


@pytest.mark.parametrize("version", range(1, _persistence.FORMAT_VERSION + 1))
@every_case
def test_a_stored_pickle_opens_and_answers_as_it_did(version, name):
    estimator, X, answers = pickle.loads(
        (HERE / f"format-{version}" / f"{name}.pickle").read_bytes()
    )
    for method, expected in answers.items():
        assert_allclose(as_numbers(getattr(estimator, method)(X)), as_numbers(expected), atol=1e-9)
    assert estimator.get_params().keys() == make_case(name).estimator.get_params().keys()


@every_case
def test_a_pickle_holds_no_training_data_and_names_only_public_classes(name):
    estimator, X, y, _ = make_case(name, warm_start=True)
    stored = pickle.dumps(estimator.fit(X, y))
    texts = {argument for _, argument, _ in pickletools.genops(stored) if isinstance(argument, str)}
    assert "_format_version" in texts
    assert not [text for text in texts if text.startswith(("sklearn_lssvm.", "numba", "scipy"))]
    assert len(stored) < 2000 + 32 * estimator.coef_.size + 8 * estimator.n_iter_


def test_pickles_predict_identically_in_a_new_process():
    cases = [make_case(name) for name in NAMES]
    models = [(estimator.fit(X, y), X) for estimator, X, y, _ in cases]
    script = (
        "import pickle, sys; models = pickle.load(sys.stdin.buffer); "
        "pickle.dump([model.decision_function(X) for model, X in models], sys.stdout.buffer)"
    )
    command = [sys.executable, "-c", script]
    output = subprocess.check_output(command, input=pickle.dumps(models), cwd=HERE.parents[1])
    for (model, X), scores in zip(models, pickle.loads(output), strict=True):
        assert_array_equal(flat(scores), flat(model.decision_function(X)))


@every_case
def test_an_opened_model_can_be_trained_further(name):
    estimator, X, y, _ = make_case(name, warm_start=True)
    opened = pickle.loads(pickle.dumps(estimator.fit(X, y)))
    assert opened.fit(X, y).objective_ <= estimator.objective_ * (1 + 1e-9)


def test_a_pickle_from_a_later_release_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(_persistence, "FORMAT_VERSION", 99)
        stored = pickle.dumps(make_case("ranker").estimator)
    with pytest.raises(ValueError, match=r"saved in format 99.*Upgrade"):
        pickle.loads(stored)

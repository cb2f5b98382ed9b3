import pickle
import pickletools
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from sklearn.base import clone
from sklearn.exceptions import InconsistentVersionWarning

from sklearn_lssvm import LatentSSVMRanker, PerSet, _persistence
from sklearn_lssvm.features import MentionPairs, RecordPairs
from tests.estimators.cases import NAMES, every_case, fitted_names, flat, make_case
from tests.pickles.stored import MODELS, VALUES, as_input, document, pair_graph

HERE = Path(__file__).parent


def as_numbers(answer):
    return (
        structured_to_unstructured(answer)
        if getattr(answer, "dtype", np.dtype(float)).names
        else flat(answer)
    )


def every_fixture(kinds):
    """A kind has fixtures from its first format on."""
    versions = range(1, _persistence.FORMAT_VERSION + 1)
    pairs = [(v, name) for v in versions for name in kinds if v >= kinds[name].first_format]
    return pytest.mark.parametrize(("version", "name"), pairs)


def opened(version, name):
    with warnings.catch_warnings():  # of scikit-learn's own steps, stored by another release of it
        warnings.simplefilter("ignore", InconsistentVersionWarning)
        return pickle.loads((HERE / f"format-{version}" / f"{name}.pickle").read_bytes())


@every_fixture(MODELS)
def test_a_stored_model_opens_and_answers_as_it_did(version, name):
    model, X, answers = opened(version, name)
    for method, expected in answers.items():
        answer, expected = as_numbers(getattr(model, method)(as_input(X))), as_numbers(expected)
        if expected.dtype.kind == "U":
            assert_array_equal(answer, expected)
        else:
            assert_allclose(answer, expected, atol=1e-9)


@every_fixture(MODELS)
def test_a_stored_model_scores_clones_and_refits_like_a_new_one(version, name):
    model, (new, X, y) = opened(version, name)[0], MODELS[name].make()
    X = as_input(X)
    assert model.get_params().keys() == new.get_params().keys()
    assert model.score(X, y) == pytest.approx(new.fit(X, y).score(X, y), abs=0.05)
    assert fitted_names(model) == fitted_names(new)
    expected = flat(new.decision_function(X))
    assert_array_equal(flat(clone(model).fit(X, y).decision_function(X)), expected)


@every_fixture(VALUES)
def test_stored_data_opens_whole(version, name):
    value, new = opened(version, name), VALUES[name].make()
    assert type(value) is type(new)
    assert_equal(vars(value), vars(new))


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


@pytest.mark.parametrize(
    "value",
    [LatentSSVMRanker(), PerSet(None), RecordPairs(), MentionPairs(), pair_graph(), document()],
)
def test_a_pickle_from_a_later_release_is_refused(value, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(_persistence, "FORMAT_VERSION", 99)
        stored = pickle.dumps(value)
    with pytest.raises(ValueError, match=r"saved in format 99.*Upgrade"):
        pickle.loads(stored)

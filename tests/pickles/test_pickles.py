import inspect
import pickle
import pickletools
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
import sklearn
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from sklearn.base import clone
from sklearn.exceptions import InconsistentVersionWarning

import sklearn_lssvm
from sklearn_lssvm import LatentSSVMRanker, PerSet
from sklearn_lssvm.features import MentionPairs, RecordPairs
from sklearn_lssvm.runtime import pickles
from tests.cases import NAMES, every_case, fitted_names, flat, make_case, scores_of
from tests.pickles.stored import MODELS, VALUES, as_input, document, functions, pair_graph

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
RELEASED = sorted(int(path.name.removeprefix("format-")) for path in HERE.glob("format-*"))


def as_numbers(answer):
    return (
        structured_to_unstructured(answer)
        if getattr(answer, "dtype", np.dtype(float)).names
        else flat(answer)
    )


def every_fixture(kinds):
    """A kind has fixtures from its first format on."""
    pairs = [(v, name) for v in RELEASED for name in kinds if v >= kinds[name].first_format]
    return pytest.mark.parametrize(("version", "name"), pairs)


class Unpickler(pickle.Unpickler):
    def find_class(self, module, name):
        """The fixtures of a user's own problem name it by an earlier place in these tests."""
        return super().find_class(module.replace("tests.estimators.", "tests."), name)


def opened(version, name):
    with warnings.catch_warnings():  # of scikit-learn's own steps, stored by another release of it
        warnings.simplefilter("ignore", InconsistentVersionWarning)
        with open(HERE / f"format-{version}" / f"{name}.pickle", "rb") as file:
            return Unpickler(file).load()


@every_fixture(MODELS)
def test_a_stored_model_opens_and_answers_as_it_did(version, name):
    model, X, answers = opened(version, name)
    if name == "own" and version < 3:
        answers["score_samples"] = answers.pop("decision_function")
    for method, expected in answers.items():
        answer, expected = as_numbers(getattr(model, method)(as_input(X))), as_numbers(expected)
        if expected.dtype.kind == "U":
            assert_array_equal(answer, expected)
        else:
            assert_allclose(answer, expected, atol=1e-9)


@every_fixture(MODELS)
def test_a_stored_model_scores_clones_and_refits_like_a_new_one(version, name):
    if name == "measure-search" and sklearn.__version__.startswith("1.6."):
        pytest.skip("scikit-learn 1.6 cannot call a scorer of its own that 1.9 stored")
    model, (new, X, y) = opened(version, name)[0], MODELS[name].make()
    X = as_input(X)
    assert model.get_params().keys() == new.get_params().keys()
    new.fit(X, y)
    truth = new.predict(X) if y is None else y
    assert model.score(X, truth) == pytest.approx(new.score(X, truth), abs=0.05)
    assert fitted_names(model) == fitted_names(new)
    assert_array_equal(scores_of(clone(model).fit(X, y), X), scores_of(new, X))


@every_fixture(VALUES)
def test_stored_data_opens_whole(version, name):
    value, new = opened(version, name), VALUES[name].make()
    assert type(value) is type(new)
    assert_equal(vars(value), vars(new))


@pytest.mark.parametrize("version", RELEASED)
def test_a_stored_function_opens_in_a_process_that_has_imported_nothing(version):
    # Format 1 and 2 had a maker of scorers that is gone. The scorers that it made still open.
    script = """
import pickle, sys

class Unpickler(pickle.Unpickler):
    def find_class(self, module, name):
        return None if name == "precision_at_k_scorer" else super().find_class(module, name)

stored = Unpickler(sys.stdin.buffer).load()
pickle.dump({name: one for name, one in stored.items() if one}, sys.stdout.buffer)
"""
    stored = (HERE / f"format-{version}" / "functions.pickle").read_bytes()
    output = subprocess.check_output([sys.executable, "-c", script], input=stored, cwd=ROOT)
    found = pickle.loads(output)
    assert len(found) > 20
    assert found.items() <= functions().items()


def public_names():
    for name in sklearn_lssvm.__all__:
        if inspect.ismodule(value := getattr(sklearn_lssvm, name)):
            yield from ((value, one) for one in value.__all__)
        else:
            yield sklearn_lssvm, name


@pytest.mark.parametrize(("module", "name"), list(public_names()))
def test_a_public_name_is_pickled_by_its_public_path_and_shows_its_source(module, name):
    value = getattr(module, name)
    stored = pickle.dumps(value)
    texts = {argument for _, argument, _ in pickletools.genops(stored) if isinstance(argument, str)}
    assert {text for text in texts if "sklearn_lssvm" in text} == {module.__name__}
    assert pickle.loads(stored) is value
    assert f"{'class' if inspect.isclass(value) else 'def'} {name}(" in inspect.getsource(value)


class OwnRanker(LatentSSVMRanker):
    pass


def test_a_users_subclass_is_pickled_by_its_own_path():
    assert type(pickle.loads(pickle.dumps(OwnRanker()))) is OwnRanker


def test_an_old_pickle_gains_parameters_at_the_values_that_it_worked_by():
    assert opened(1, "ranker")[0].get_params().items() >= {("bound", "hinge"), ("C", 1.0)}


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
        "from tests.cases import scores_of; "
        "pickle.dump([scores_of(model, X) for model, X in models], sys.stdout.buffer)"
    )
    command = [sys.executable, "-c", script]
    output = subprocess.check_output(command, input=pickle.dumps(models), cwd=ROOT)
    for (model, X), scores in zip(models, pickle.loads(output), strict=True):
        assert_array_equal(scores, scores_of(model, X))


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
        later.setattr(pickles, "FORMAT_VERSION", 99)
        stored = pickle.dumps(value)
    with pytest.raises(ValueError, match=r"saved in format 99.*Upgrade"):
        pickle.loads(stored)

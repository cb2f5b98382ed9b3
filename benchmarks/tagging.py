"""The tagger beside python-crfsuite, on chunks and on handwritten words.

python -m benchmarks.tagging [chunks] [perceptron] [growth] [letters] [kernel]
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.kernel_approximation import Nystroem

from benchmarks.crf import CRF
from benchmarks.data import folder
from benchmarks.measure import peak_memory, table
from sklearn_lssvm import LatentSSVMTagger, PerSet, features, io, metrics

Tagger = partial(LatentSSVMTagger, random_state=0)
LBFGS = partial(CRF, max_iterations=100)
C2_GRID = (0.03, 0.1, 0.3, 1.0, 3.0)
MOST_TO_CHOOSE_ON = 2500  # sequences


class Tagged(NamedTuple):
    X: list
    y: list


class Task(NamedTuple):
    train: Tagged
    test: Tagged
    measure: Callable[[list, list], float]

    def held_out(self) -> "Task":
        """Split the training data: a fifth to test on, and a bounded part of the rest to train."""
        order = np.random.default_rng(0).permutation(len(self.train.y))
        parts = order[len(order) // 5 :][:MOST_TO_CHOOSE_ON], order[: len(order) // 5]
        train, test = (Tagged(*([side[i] for i in part] for side in self.train)) for part in parts)
        return Task(train, test, self.measure)

    def run(self, model: Any) -> tuple[float, float]:
        """Return the model's score, and its seconds of training."""
        start = time.process_time()
        model.fit(*self.train)
        seconds = getattr(model, "seconds", time.process_time() - start)
        return self.measure(self.test.y, model.predict(self.test.X)), seconds

    def choose(self, make: Callable[..., Any], name: str, grid: tuple[float, ...]) -> float:
        held_out = self.held_out()
        scores = {value: held_out.run(make(**{name: value}))[0] for value in grid}
        print(f"held out, by {name}:", {v: round(s, 4) for v, s in scores.items()}, flush=True)
        return max(scores, key=scores.get)

    def report(self, measure: str, models: dict[str, Any]) -> None:
        Tagger(tol=0.5).fit(self.train.X[:50], self.train.y[:50])  # loads the kernels
        results = {name: self.run(model) for name, model in models.items()}
        rows = [(name, f"{score:.4f}", f"{took:.1f}") for name, (score, took) in results.items()]
        table(["model", measure, "seconds"], rows)


def chunk_f1(true: list, predicted: list) -> float:
    return metrics.span_f1(true, predicted).f1


def accuracy(true: list, predicted: list) -> float:
    return float(np.mean(np.concatenate(true) == np.concatenate(predicted)))


def conll2000(n_sentences: int | None = None) -> Task:
    def read(name: str, n: int | None = None) -> Tagged:
        sentences = io.read_columns(folder("chains/conll2000") / f"{name}.txt.gz")[:n]
        tokens = [[row[:2] for row in rows] for rows in sentences]
        return Tagged(tokens, [[row[2] for row in rows] for rows in sentences])

    train, test, windows = read("train", n_sentences), read("test"), features.TokenWindows()
    train = train._replace(X=windows.fit_transform(train.X))
    return Task(train, test._replace(X=windows.transform(test.X)), chunk_f1)


def ocr(fold_1_trains: bool) -> Task:
    with np.load(folder("chains/ocr_letters") / "letters.npz") as file:
        cuts, is_train = file["word_ptr"][1:-1], (file["fold"] == 1) == fold_1_trains
        letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))[file["labels"]]
        sides = np.split(file["pixels"], cuts), np.split(letters, cuts)
    parts = np.flatnonzero(is_train), np.flatnonzero(~is_train)
    return Task(*(Tagged(*([side[i] for i in part] for side in sides)) for part in parts), accuracy)


def chunks() -> None:
    task = conll2000()
    models = {
        "tagger": Tagger(),
        "L-BFGS, 100 iterations": LBFGS(),
        "tagger, C=0.1, tol=0.01": Tagger(C=0.1, tol=0.01),
        "tagger, 2 states": Tagger(2),
        "L-BFGS": CRF(),
    }
    task.report("chunk F1", models)


def perceptron() -> None:
    """These two are close, so they take five turns."""
    task, models = conll2000(), {"tagger": Tagger(), "perceptron": CRF("ap", max_iterations=10)}
    runs = [[task.run(model) for model in models.values()] for _ in range(6)]
    medians = zip(models, np.median(runs[1:], axis=0), strict=True)
    table(
        ["model", "chunk F1", "seconds"], [(m, f"{f1:.4f}", f"{s:.1f}") for m, (f1, s) in medians]
    )


def growth() -> None:
    rows = []
    Tagger(tol=0.5).fit(*conll2000(50).train)
    for n_sentences in (893, 8936):
        train = conll2000(n_sentences).train
        start = time.process_time()
        memory = peak_memory(partial(Tagger().fit, *train))
        rows.append((n_sentences, train.X[0].shape[1], time.process_time() - start, round(memory)))
    table(["sentences", "features", "seconds", "MiB"], rows)


def letters() -> None:
    for fold_1_trains in (False, True):
        task = ocr(fold_1_trains)
        c2 = task.choose(LBFGS, "c2", C2_GRID)
        models = {
            f"L-BFGS, c2={c2}, 100 iterations": LBFGS(c2=c2),
            "tagger": Tagger(),
            "tagger, 3 states": Tagger(3),
        }
        task.report(f"accuracy, fold 1 {'trains' if fold_1_trains else 'tests'}", models)


def kernel() -> None:
    for fold_1_trains in (True, False):
        train, test, _ = ocr(fold_1_trains)
        pixels = np.vstack(train.X)
        gamma = 1 / (pixels.shape[1] * pixels.var())  # as SVC sets it
        nystroem = PerSet(Nystroem(gamma=gamma, n_components=1500, random_state=0))
        train = train._replace(X=nystroem.fit_transform([x.astype(np.float32) for x in train.X]))
        test = test._replace(X=nystroem.transform([x.astype(np.float32) for x in test.X]))
        task = Task(train, test, accuracy)
        models = {"tagger": Tagger(), "tagger, 3 states": Tagger(3)}
        task.report(f"accuracy, fold 1 {'trains' if fold_1_trains else 'tests'}", models)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (chunks, perceptron, growth, letters, kernel)}
    for name in sys.argv[1:] or parts:
        parts[name]()

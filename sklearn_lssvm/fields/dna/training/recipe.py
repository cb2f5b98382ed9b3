"""From labelled sequences to the motif problem, and from its weights to a model."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm.base.scaling import weight_of_a_sample
from sklearn_lssvm.data.labels import class_position
from sklearn_lssvm.data.parameters import is_auto
from sklearn_lssvm.fields.dna.matrix import Matrix
from sklearn_lssvm.fields.dna.training.contrast import Contrast, sample_of
from sklearn_lssvm.fields.dna.training.fitted import fitted_motifs
from sklearn_lssvm.fields.dna.training.held_out import SIGNIFICANT, HeldOut, hold_out
from sklearn_lssvm.fields.dna.training.packed import Sequences
from sklearn_lssvm.fields.dna.training.problem import Composition, MotifProblem, SiteFeatures
from sklearn_lssvm.fields.dna.training.selection import (
    Candidate,
    anchors_of,
    given_anchors,
    significant_motifs,
)
from sklearn_lssvm.fields.dna.training.start import grown_motifs, random_matrices
from sklearn_lssvm.fields.dna.training.words import word_scores
from sklearn_lssvm.runtime.kernels import Floats, Ints, inner, n_threads
from sklearn_lssvm.solver import Pieces, Planes, Solution
from sklearn_lssvm.solver.training import Settings, resume
from sklearn_lssvm.tasks.classify.classes import ClassRecipe, Labelled

# Each base of a site adds noise to its score, and these add up as their square root. So C="auto" is
# `_STIFFNESS` over that root. A few sequences need more, or together they could not buy a margin.
_STIFFNESS, _LEAST_TOTAL_COST = 1 / 3, 10.0

_Counted = tuple[Contrast, Floats | None, Any]


@dataclass
class MotifRecipe(ClassRecipe):
    """A piece's samples are the `letter_codes` of its sequences."""

    features: SiteFeatures  # with no motifs if their number is to be found
    word_length: int  # of the composition
    given: list[Matrix] | None  # the starts of the first motifs; None for random ones
    background: tuple[NDArray[np.uint8], Ints, float] | None  # more negatives, and their weight
    negative_class: Any
    validation_fraction: float | None

    def summarise(self, data: Pieces) -> dict[str, Any]:
        if len(labels := set().union(*data.gather(_labels))) == 1:
            raise ValueError(
                f"Motif needs at least two classes, but y has one class, {labels.pop()!r}. For "
                "sequences without controls, call motifs.discover(sequences)."
            )
        return super().summarise(data)

    def build(self, data: Pieces) -> Pieces:
        self._negative = _negative_position(self.classes, self.negative_class)
        self._is_automatic, both_strands = not self.features.n_motifs, self.features.both_strands
        data = self.encoded(data)
        self._contrasts = data.derive(_packed, self._negative, both_strands, self.n_jobs)
        self._held_out: HeldOut | None = None
        if self.validation_fraction:
            split = hold_out(self._contrasts, self.validation_fraction, both_strands)
            self._contrasts, self._held_out = split
        if self.background is not None:
            self._contrasts = self._contrasts.amend_first(_with_background, *self.background)
        self._selected: list[Candidate] = []
        if self._is_automatic and self._held_out:
            self._select(self._held_out)
        elif self.given:
            anchors = given_anchors(self._sample, self.features.width, self.given)
            self.features = self.features._replace(anchors=anchors)

        self._words, self._length, scored = None, 0.0, self._contrasts.derive(_without_words)
        if is_auto(self.C):
            weights = data.gather(attrgetter("weights"))
            unit = weight_of_a_sample(weights)
            usual = _STIFFNESS / np.sqrt(self.features.n_motifs * self.features.width) / unit
            least = _LEAST_TOTAL_COST / np.hstack(weights).sum()
            self.C = float(f"{max(usual, least):.3g}")
            if self.word_length:
                lengths = np.diff(self._sample.sequences.ptr)
                self._length = 1 + inner(self._sample.shares()[0], lengths)
                self._words, scored = word_scores(self._contrasts, self._length, unit)
        data = scored.derive(_counted, self.word_length, self.n_jobs)
        self._composition = Composition.fit(np.sum(data.gather(_moments), 0), self.word_length)
        return data.derive(_problem, self.features, self._composition, self.intercept)

    @cached_property
    def _sample(self) -> Contrast:
        """The sequences that starts are made from. A warm start needs none."""
        return sample_of(self._contrasts, self.features.both_strands)

    def _select(self, held_out: HeldOut) -> None:
        found = significant_motifs(self._sample, held_out, self.features.width, self.given or [])
        anchors = anchors_of(self._sample, [candidate.motif for candidate in found])
        self.features = self.features._replace(n_motifs=len(found), anchors=anchors)
        self.given = [Matrix("", candidate.frequencies) for candidate in found]  # for restarts
        self._selected = found

    def start(self, problems: Pieces, rng: np.random.Generator, attempt: int) -> Planes:
        return problems.planes(MotifProblem.start_from, self.start_matrices(problems, rng, attempt))

    def start_matrices(
        self, problems: Pieces, rng: np.random.Generator, attempt: int
    ) -> list[Floats]:
        width, n_motifs = self.features.width, self.features.n_motifs
        if self.given is None:
            return random_matrices(self._sample, width, n_motifs, rng)
        if self._selected and not attempt:
            return [candidate.motif.log_odds for candidate in self._selected]
        threads = problems.gather(attrgetter("n_threads"))[0]
        motifs = grown_motifs(self._sample, width, self.given, rng if attempt else None, threads)
        return [motif.log_odds for motif in islice(motifs, n_motifs)]

    def to_model(self, weights: Floats) -> Floats:
        """Spread the weight of the words' score over the words."""
        if self._words is None:
            return weights
        at = self.features.size + len(self._composition.mean)
        return np.r_[weights[:at], weights[at] * self._words, weights[at + 1 :]]

    def to_solver(self, weights: Floats) -> Floats:
        if self._words is None:
            return weights
        at, words = self.features.size + len(self._composition.mean), self._words
        weight = inner(weights[at:][: len(words)], words) / (inner(words, words) or 1.0)
        return np.r_[weights[:at], weight, weights[at + len(words) :]]

    def report(self, problems: Pieces, solution: Solution) -> dict[str, Any]:
        # An anchored motif is still the one that was tested when it was selected.
        tested = {k: each for k, each in enumerate(self._selected) if k in self.features.anchors}
        fixed = {k: candidate.motif.threshold for k, candidate in tested.items()}
        weights = self._without_word_score(problems, solution.weights)
        found, self._p_values = fitted_motifs(
            problems, self.features, weights, fixed, self._held_out
        )
        for k, candidate in tested.items():
            self._p_values[k] = candidate.p_value
        return {
            **self.coefficients(self.to_model(solution.weights)[None]),
            **found,
            "weights_": self.features.matrices(solution.weights).copy(),
            "p_values_": self._p_values,
            "_anchors_": self.features.anchors,
            "_negative_": self._negative,
            "_markov_scale_": self.features.markov_scale,
            "_composition_mean_": self._composition.mean,
            "_composition_scale_": self._composition.scale,
            "_word_score_length_": self._length,
        }

    def _without_word_score(self, problems: Pieces, weights: Floats) -> Floats:
        """Train on without the words, which do some of a weak motif's work and so blur it."""
        if self._words is None or len(self.features.anchors) == self.features.n_motifs:
            return weights
        column = len(self._composition.mean)
        problem = problems.derive(MotifProblem.without_column, column).joined()
        start = np.delete(weights, self.features.size + column)
        return resume(problem, Settings(self.C, self.loose_tol), start).solution.weights

    def diagnose(self, problems: Pieces, solution: Solution) -> str | None:
        if max(problems.gather(MotifProblem.longest_positive_run)) < self.features.width:
            return (
                f"No positive sequence has {self.features.width} unambiguous bases in a row, so no "
                "motif can be found. Lower width."
            )
        if self._is_automatic and self._p_values.min() >= SIGNIFICANT:
            return (
                f"No motif is significant: the best has a p-value of {self._p_values.min():.2g} on "
                "the held-out sequences. The model keeps it, but it may well be noise."
            )
        return None


def _negative_position(classes: NDArray[Any], negative_class: Any) -> int:
    labels = classes.tolist()
    if len(labels) != 2:
        raise ValueError(
            f"Motif needs two classes, with and without the motif, but y has {len(labels)}. "
            "Train one model for each class against the rest."
        )
    if negative_class is not None:
        return class_position(classes, negative_class)
    negatives = [position for position, label in enumerate(labels) if label in (-1, 0)]
    if len(negatives) != 1:
        raise ValueError(
            f"Motif cannot tell which of the labels {labels} lacks the motif. Name that one in "
            "Motif(negative_class=...)."
        )
    return negatives[0]


def _labels(piece: Labelled) -> set[Any]:
    return set(piece.labels.classes.tolist())


def _packed(piece: Labelled, negative: int, both_strands: bool, n_jobs: int | None) -> Contrast:
    codes, ptr = piece.samples
    sequences = Sequences.pack(codes, ptr, n_threads(n_jobs))
    return Contrast(sequences, piece.labels != negative, piece.weights, both_strands)


def _with_background(
    contrast: Contrast, codes: NDArray[np.uint8], ptr: Ints, weight: float
) -> Contrast:
    own, extra = contrast.sequences, (0, len(ptr) - 1)
    codes, ptr = np.append(own.codes(), codes), np.append(own.ptr, own.ptr[-1] + ptr[1:])
    return contrast._replace(
        sequences=Sequences.pack(codes, ptr),
        positive=np.pad(contrast.positive, extra),
        sample_weight=np.pad(contrast.sample_weight, extra, constant_values=weight),
    )


def _without_words(contrast: Contrast) -> tuple[Contrast, None]:
    return contrast, None


def _counted(piece: tuple[Contrast, Floats | None], k: int, n_jobs: int | None) -> _Counted:
    """Add the frequencies of the words of `k` bases."""
    return *piece, piece[0].sequences.word_frequencies(k, piece[0].both_strands, n_threads(n_jobs))


def _moments(piece: _Counted) -> Floats:
    return Composition.moments(piece[2], piece[0].sample_weight)


def _problem(
    piece: _Counted, features: SiteFeatures, composition: Composition, intercept: bool
) -> MotifProblem:
    contrast, word_score, frequencies = piece
    return MotifProblem(contrast, features, composition.rows(frequencies, word_score, intercept))

"""From labelled sequences to the motif problem, and from its weights to motifs."""

from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm._kernels import Floats, Ints
from sklearn_lssvm.problems.classes import ClassRecipe, Labelled
from sklearn_lssvm.problems.motif.contrast import Contrast, base_frequencies, best_threshold
from sklearn_lssvm.problems.motif.dna import Sequences
from sklearn_lssvm.problems.motif.features import Composition, SiteFeatures
from sklearn_lssvm.problems.motif.problem import MotifProblem
from sklearn_lssvm.problems.motif.sample import sample_of
from sklearn_lssvm.problems.motif.scan import Sites
from sklearn_lssvm.problems.motif.start import random_matrices, seeded_matrices
from sklearn_lssvm.solver import Pieces, Planes, Solution
from sklearn_lssvm.validation.labels import class_position
from sklearn_lssvm.validation.sequences import BASES

_Found = tuple[Contrast, list[Sites]]


@dataclass
class MotifRecipe(ClassRecipe):
    """A piece's samples are the `letter_codes` of its sequences."""

    features: SiteFeatures
    word_length: int  # of the composition
    is_seeded: bool
    background: tuple[NDArray[np.uint8], Ints, float] | None  # more negatives, and their weight
    negative_class: Any

    def build(self, data: Pieces) -> Pieces:
        self._negative = _negative_position(self.classes, self.negative_class)
        data = self.encoded(data)
        if self.background is not None:
            data = data.amend_first(_with_background, *self.background, self._negative)
        data = data.derive(_counted, self._negative, self.features.both_strands, self.word_length)
        self._composition = Composition.fit(np.sum(data.gather(_moments), 0), self.word_length)
        self._sample: Contrast | None = None  # A warm start needs none.
        return data.derive(_problem, self.features, self._composition, self.intercept)

    def start(self, problems: Pieces, rng: np.random.Generator, attempt: int) -> Planes:
        return problems.planes(MotifProblem.start_from, self.start_matrices(problems, rng, attempt))

    def start_matrices(
        self, problems: Pieces, rng: np.random.Generator, attempt: int
    ) -> list[Floats]:
        if self._sample is None:
            contrasts = problems.derive(attrgetter("contrast"))
            self._sample = sample_of(contrasts, self.features.both_strands)
        shape = self.features.width, self.features.n_motifs
        if not self.is_seeded:
            return random_matrices(self._sample, *shape, rng)
        n_threads = problems.gather(attrgetter("n_threads"))[0]
        return seeded_matrices(self._sample, *shape, rng if attempt else None, n_threads)

    def report(self, problems: Pieces, solution: Solution) -> dict[str, Any]:
        """Count each motif's bases in the positives' sites above its best threshold."""
        found = problems.derive(_found, solution.weights)
        positive, weights, *scores = map(np.concatenate, zip(*found.gather(_scores), strict=True))
        thresholds = [best_threshold(motif, positive, weights)[0] for motif in scores]
        parts = found.gather(_site_counts, thresholds, self.features.width)
        counts, n_sites, in_negatives = map(partial(np.sum, axis=0), zip(*parts, strict=True))
        counts[n_sites == 0] = 1.0
        return {
            **self.coefficients(solution.weights[None]),
            "weights_": self.features.matrices(solution.weights).copy(),
            "frequencies_": counts / counts.sum(axis=2, keepdims=True),
            "consensus_": [
                "".join(BASES[base] if n else "N" for base in motif.argmax(axis=1))
                for motif, n in zip(counts, n_sites, strict=True)
            ],
            "n_sites_": n_sites,
            "background_frequencies_": base_frequencies(
                in_negatives / weights[~positive].sum(), self.features.both_strands
            ),
            "_negative_": self._negative,
            "_markov_scale_": self.features.markov_scale,
            "_composition_mean_": self._composition.mean,
            "_composition_scale_": self._composition.scale,
        }

    def diagnose(self, problems: Pieces, solution: Solution) -> str | None:
        if max(problems.gather(MotifProblem.longest_positive_run)) >= self.features.width:
            return None
        return (
            f"No positive sequence has {self.features.width} unambiguous bases in a row, so no "
            "motif can be found. Lower width."
        )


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
            f"Motif cannot tell which of the labels {labels} lacks the motif. Name it, as in "
            f"Motif(negative_class={labels[0]!r})."
        )
    return negatives[0]


def _with_background(
    piece: Labelled, codes: NDArray[np.uint8], ptr: Ints, weight: float, negative: int
) -> Labelled:
    (own_codes, own_ptr), extra = piece.samples, (0, len(ptr) - 1)
    return Labelled(
        (np.append(own_codes, codes), np.append(own_ptr, own_ptr[-1] + ptr[1:])),
        np.pad(piece.labels, extra, constant_values=negative),
        np.pad(piece.weights, extra, constant_values=weight),
    )


def _counted(piece: Labelled, negative: int, both_strands: bool, k: int) -> tuple[Contrast, Any]:
    """Return the sequences, packed, and the frequencies of their words of `k` bases."""
    sequences = Sequences.pack(*piece.samples)
    contrast = Contrast(sequences, piece.labels != negative, piece.weights, both_strands)
    return contrast, sequences.word_frequencies(k, both_strands)


def _moments(piece: tuple[Contrast, Any]) -> Floats:
    return Composition.moments(piece[1], piece[0].sample_weight)


def _problem(
    piece: tuple[Contrast, Any], features: SiteFeatures, composition: Composition, intercept: bool
) -> MotifProblem:
    return MotifProblem(piece[0], features, composition.rows(piece[1], intercept))


def _found(problem: MotifProblem, weights: Floats) -> _Found:
    return problem.contrast, problem.best_sites(weights)


def _scores(found: _Found) -> list[NDArray[Any]]:
    contrast, sites = found
    return [contrast.positive, contrast.sample_weight, *map(contrast.counted_scores, sites)]


def _site_counts(found: _Found, thresholds: list[float], width: int) -> tuple[Any, Any, Floats]:
    """Return the weighted bases in each motif's sites, their number, and the negatives' bases."""
    contrast, counts, n_sites = found[0], [], []
    for sites, threshold in zip(found[1], thresholds, strict=True):
        chosen = np.flatnonzero((contrast.counted_scores(sites) >= threshold) & contrast.positive)
        counts.append(contrast.bases(sites, chosen, contrast.sample_weight[chosen], width))
        n_sites.append(len(chosen))
    negative_weights = contrast.sample_weight * ~contrast.positive
    return counts, n_sites, negative_weights @ contrast.sequences.word_counts(1, False)

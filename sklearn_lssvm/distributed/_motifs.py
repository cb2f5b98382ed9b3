"""The motif problem over shards, which must agree on the composition's scale and on the seed."""

import copy
from typing import Any

import numpy as np
from sklearn.base import clone

from sklearn_lssvm._kernels import Floats, Ints
from sklearn_lssvm.datasets import shuffle_sequences
from sklearn_lssvm.distributed._problem import Part, ShardedProblem, build_part
from sklearn_lssvm.distributed._shards import Shards
from sklearn_lssvm.problems.dna import Sequences
from sklearn_lssvm.problems.motif import MotifProblem
from sklearn_lssvm.problems.motif_contrast import Contrast, Split, enrichment
from sklearn_lssvm.problems.motif_features import Composition
from sklearn_lssvm.problems.motif_scan import Sites
from sklearn_lssvm.solver import Planes
from sklearn_lssvm.validation.sequences import BASES, letter_codes

_MOST_PROPOSALS = 4
_N_THRESHOLDS = 256


class ShardedMotifs(ShardedProblem):
    def __init__(self, shards: Shards, classifier: Any, metadata: dict[str, Any]) -> None:
        # The background sequences count once, so they join the first shard only.
        first = shards.where(number == shards.numbers[0] for number in shards.numbers)
        others = shards.where(number != shards.numbers[0] for number in shards.numbers)
        without_background = clone(classifier).set_params(latent__background=None)
        parts = first.derive(build_part, classifier, metadata)
        parts |= others.derive(build_part, without_background, metadata)

        moments = np.sum(parts.gather(_moments), axis=0)
        composition = Composition.fit(moments, classifier.latent.composition)
        super().__init__(parts.derive(_rescaled, composition))
        motif = self.draft.latent_
        self.features = motif._site_features()
        self._totals = np.array(self.each(_class_totals))  # (n_shards, 2): positives, negatives
        motif._composition_mean_, motif._composition_scale_ = composition
        frequencies = self.each(_base_frequencies)
        motif.background_frequencies_ = np.average(frequencies, 0, self._totals[:, 1])

    def start(self, rng: np.random.Generator, attempt: int) -> Planes:
        """Let the shards with the most positives propose motifs, and all shards judge them."""
        positives, is_seeded = self._totals[:, 0], self.draft.latent_.init == "seed"
        largest = np.argsort(-positives, kind="stable")[: _MOST_PROPOSALS if is_seeded else 1]
        proposers = self.parts.where(
            k in largest and weight > 0 for k, weight in enumerate(positives)
        )
        proposals = proposers.gather(_propose, int(rng.integers(2**63)), attempt)
        best = max(
            proposals, key=lambda matrices: self._split(MotifProblem.sites_of, matrices)[1].sum()
        )
        return self.summed(MotifProblem.start_from, best)

    def site_counts(self, weights: Floats) -> tuple[Floats, Ints]:
        thresholds, _ = self._split(MotifProblem.best_sites, weights)
        counts, n_sites = zip(*self.each(_count_above, weights, thresholds), strict=True)
        return np.sum(counts, axis=0), np.sum(n_sites, axis=0)

    def _split(self, find_sites: Any, weights: Any) -> tuple[Floats, Floats]:
        """Return each motif's best threshold on a grid, and the enrichment of the sites above."""
        ranges = np.array(self.each(_score_ranges, find_sites, weights))
        grids = np.linspace(ranges[:, 0].min(axis=0), ranges[:, 1].max(axis=0), _N_THRESHOLDS).T
        above = np.sum(self.each(_weights_above, find_sites, weights, grids), axis=0)
        values = enrichment(*(above / self._totals.sum(axis=0)[:, None, None]))
        return grids[np.arange(len(grids)), values.argmax(axis=1)], values.max(axis=1)


def _frequencies(part: Part) -> Any:
    contrast = part.problem.contrast
    return contrast.sequences.word_frequencies(
        part.draft.latent_.composition, contrast.both_strands
    )


def _moments(part: Part) -> Floats:
    return Composition.moments(_frequencies(part), part.problem.sample_weight)


def _rescaled(part: Part, composition: Composition) -> Part:
    problem = copy.copy(part.problem)
    problem.table = composition.rows(_frequencies(part), problem.table.intercept)
    return part._replace(problem=problem)


def _class_totals(problem: MotifProblem) -> Floats:
    return np.bincount(~problem.contrast.positive, problem.sample_weight, 2).astype(float)


def _base_frequencies(problem: MotifProblem) -> Floats:
    return problem.contrast.base_frequencies()


def _propose(part: Part, seed: int, attempt: int) -> list[Floats]:
    problem, rng = copy.copy(part.problem), np.random.default_rng(seed)
    if problem.sample.positive.all():
        problem.sample = _against_shuffles(problem.sample, rng)
    return problem.start_matrices(rng, attempt)


def _against_shuffles(positives: Contrast, rng: np.random.Generator) -> Contrast:
    """Give a shard without negatives something to contrast its positives with."""
    letters = np.frombuffer(f"{BASES}N".encode(), np.uint8)[positives.sequences.codes()]
    texts = [part.tobytes().decode() for part in np.split(letters, positives.sequences.ptr[1:-1])]
    return positives._replace(
        sequences=Sequences.pack(*letter_codes([*texts, *shuffle_sequences(texts, rng)], "X")),
        positive=np.repeat([True, False], len(texts)),
        sample_weight=np.tile(positives.sample_weight, 2),
    )


def _score_ranges(problem: MotifProblem, find_sites: Any, weights: Any) -> Floats:
    scores = np.array([sites.score for sites in find_sites(problem, weights)])
    return np.array([scores.min(axis=1), scores.max(axis=1)])


def _passed(problem: MotifProblem, sites: Sites, threshold: float) -> Any:
    return (sites.score >= threshold) & (sites.position >= 0) & (problem.sample_weight > 0)


def _weights_above(problem: MotifProblem, find_sites: Any, weights: Any, grids: Floats) -> Floats:
    """Return the weight of the sites at or above each threshold, (2 classes, n_motifs, n)."""
    in_bins = np.zeros((2, *grids.shape))
    for motif, (sites, grid) in enumerate(zip(find_sites(problem, weights), grids, strict=True)):
        bins = np.searchsorted(grid, sites.score, "right") - 1
        counted = problem.sample_weight * (sites.position >= 0)
        np.add.at(in_bins[:, motif], (1 - problem.contrast.positive, bins), counted)
    return in_bins[..., ::-1].cumsum(axis=2)[..., ::-1]


def _count_above(problem: MotifProblem, weights: Floats, thresholds: Floats) -> tuple[Floats, Ints]:
    pairs = zip(problem.best_sites(weights), thresholds, strict=True)
    return problem.count([Split(s, _passed(problem, s, cut), cut, np.nan) for s, cut in pairs])
